import { h } from "./dom.ts";
import type { Choice } from "./options.ts";

type Choices = Record<string, Choice>;
type Data = Record<string, unknown>;

/** What is chosen before anyone has chosen. */
export const firstValues = (choices: Choices = {}): Data =>
  Object.fromEntries(Object.entries(choices).map(([field, { values }]) => [field, values[0]]));

/** A menu for each field. `onChange` gets the whole of the data, as `setOptions` and `setPlayer` want it. */
export function choiceMenus(choices: Choices = {}, onChange: (data: Data) => void) {
  let shown: Data = {};
  const menus = Object.entries(choices).map(([field, { label, values, format = String }]) => {
    const select = h("select", "", ...values.map((value) => h("option", "", format(value))));
    select.onchange = () => onChange({ ...shown, [field]: values[select.selectedIndex] });
    return { field, values, select, element: h("label", "", label, select) };
  });

  return {
    elements: menus.map(({ element }) => element),
    update(data: unknown, enabled: boolean): void {
      shown = { ...(data as Data) };
      for (const { field, values, select } of menus) {
        select.selectedIndex = values.findIndex((value) => JSON.stringify(value) === JSON.stringify(shown[field]));
        select.disabled = !enabled;
      }
    },
  };
}
