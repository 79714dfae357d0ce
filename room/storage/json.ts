export const encodeJson = (value: unknown): Uint8Array => new TextEncoder().encode(JSON.stringify(value));

export const decodeJson = <T>(bytes: Uint8Array | undefined): T | undefined =>
  bytes && JSON.parse(new TextDecoder().decode(bytes));
