/** What is false or undefined is left out. */
export type Child = Node | string | false | undefined;

/** Makes an element, with its properties or just its class. Strings become text, never markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.append(...(children.filter(Boolean) as Node[]));
  return Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
}

export const button = (label: string, onclick: () => unknown, className = ""): HTMLButtonElement =>
  h("button", { type: "button", className, onclick }, label);

/** A form that calls `onSubmit`, for Enter or for its first plain button, and goes nowhere. */
export function submitting(className: string, content: Child[], onSubmit: () => void): HTMLFormElement {
  const form = h("form", className, ...content);
  form.onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return form;
}

/** For text that is set again and again: an unchanged one costs no layout, and is not read aloud twice. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Gives a list these rows. One that looks the same as before stays, and with it the focus and a screen reader's place. */
export function setRows(list: HTMLElement, rows: HTMLElement[]): void {
  for (const [index, row] of rows.entries()) {
    const old = list.children[index];
    if (!old) list.append(row);
    else if (!old.isEqualNode(row)) old.replaceWith(row);
  }
  while (list.children.length > rows.length) list.lastChild?.remove();
}

/** Adds an element whose styles neither leak out nor are reached by the page's. */
export function addShadow(parent: Element, className: string, css: string): ShadowRoot {
  const root = parent.appendChild(h("div", className)).attachShadow({ mode: "open" });
  // Unlike a style element, a constructed sheet passes a strict Content Security Policy.
  root.adoptedStyleSheets = [new CSSStyleSheet()];
  root.adoptedStyleSheets[0].replaceSync(css);
  return root;
}
