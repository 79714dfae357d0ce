/** Reads a stored value, after writing it if one is given, or removing it for null. Blocked storage holds nothing. */
export function remembered(
  store: "localStorage" | "sessionStorage",
  name: string,
  value?: string | null,
): string | undefined {
  const item = `rollroom:${name}`;
  try {
    if (value === null) window[store].removeItem(item);
    else if (value !== undefined) window[store].setItem(item, value);
    return window[store].getItem(item) ?? undefined;
  } catch {
    return undefined;
  }
}
