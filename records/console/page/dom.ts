import type { Page } from "../../shapes.ts";

export type Child = Node | string | false | undefined;

/** Makes an element, with its properties or just its class. Strings become text, never markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.append(...(children.filter(Boolean) as Node[]));
  return Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
}

export const problem = (error: unknown) => h("p", { className: "problem", role: "alert" }, (error as Error).message);

/** A button that is off while it works, and shows a failure beside itself. */
export function action(label: string, work: () => Promise<unknown>, className = ""): HTMLButtonElement {
  let shown: HTMLElement | undefined;
  const button = h("button", { type: "button", className }, label);
  button.onclick = async () => {
    shown?.remove();
    button.disabled = true;
    await work().catch((error) => {
      shown = problem(error);
      button.parentElement?.append(shown);
    });
    button.disabled = false;
  };
  return button;
}

/** Shows the first page, and a button for each next one. */
export function pagedList<Item>(
  first: Page<Item>,
  load: (after: string) => Promise<Page<Item>>,
  row: (item: Item) => HTMLElement,
  ifEmpty: string,
): HTMLElement {
  if (first.items.length === 0 && !first.next) return empty(ifEmpty);
  const list = h("ul", "list");
  let after = "";
  const more = action("Show more", async () => add(await load(after)));
  function add({ items, next }: Page<Item>): void {
    list.append(...items.map(row));
    after = next ?? "";
    more.hidden = !next;
  }
  add(first);
  return h("div", "stack", list, h("div", "row", more));
}

export const empty = (text: string) => h("p", "empty", text);

export const tile = (figure: string, label: string) => h("div", "tile", h("b", "", figure), h("span", "muted", label));

export const when = (time: number) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const userLink = (user: string, label: string) =>
  h("a", { href: `#players/${encodeURIComponent(user)}` }, h("bdi", "", label));

/** Shows the present screen again, with what has changed. */
export const refresh = () => dispatchEvent(new HashChangeEvent("hashchange"));
