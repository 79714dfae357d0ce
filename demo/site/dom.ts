type Child = Node | string | false | undefined;
type Attributes = Partial<Record<`data-${string}` | `aria-${string}`, string | number | boolean>>;
type Props<Element> = Partial<Omit<Element, "innerHTML" | "outerHTML">> & Attributes;

/** Makes an element. A string child is always text and never markup, so a player's name is safe in it. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  props: Props<HTMLElementTagNameMap[Tag]> | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  fill(element, ...children);
  for (const [name, value] of Object.entries(typeof props === "string" ? { className: props } : props)) {
    if (name.includes("-")) element.setAttribute(name, String(value));
    else Object.assign(element, { [name]: value });
  }
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/** Leaves the same text alone, so that a screen reader does not repeat it. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return h("button", { type: "button", className, onclick }, label);
}

export interface Choice<Value> {
  value: Value;
  label: string;
}

export function select<Value>(choices: Choice<Value>[], onChoose: (value: Value) => void): HTMLSelectElement {
  const element = h("select", {}, ...choices.map(({ value, label }) => new Option(label, String(value))));
  element.onchange = () => onChoose(choices[element.selectedIndex].value);
  return element;
}

export function field(label: string, control: HTMLElement): HTMLLabelElement {
  return h("label", "field", h("span", {}, label), control);
}
