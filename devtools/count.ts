/** A number with its noun, as in "1 frame" and "2 frames". */
export const count = (number: number, one: string, many = `${one}s`) => `${number} ${number === 1 ? one : many}`;
