/** Styled through the CSSOM, so it needs no stylesheet and passes a strict Content Security Policy. */
export function addElement<Tag extends keyof HTMLElementTagNameMap>(
  parent: Element,
  tag: Tag,
  css: string,
  text = "",
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.style.cssText = css;
  element.textContent = text;
  return parent.appendChild(element);
}
