/** Reads a stored value, after writing it if one is given. Where storage is blocked, nothing is remembered. */
export function remembered(store: "localStorage" | "sessionStorage", name: string, value?: string): string | undefined {
  try {
    if (value !== undefined) window[store].setItem(`rollroom:${name}`, value);
    return window[store].getItem(`rollroom:${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}
