export function hasKeys(record: object, keys: readonly string[]): boolean {
  let count = 0;
  for (const key in record) if (key !== keys[count++]) return false;
  return count === keys.length;
}
