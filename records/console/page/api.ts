/** It is kept only in memory: the game's pages have the same origin, and could read it from storage. */
let secret = "";

export function useSecret(given: string): void {
  secret = given;
}

type Input = Record<string, string | undefined>;

async function request(path: string, init?: RequestInit): Promise<Response> {
  const headers = { Authorization: `Bearer ${encodeURIComponent(secret)}` };
  const response = await fetch(`${location.pathname}/${path}`, { ...init, headers });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.message ?? `The server answered ${response.status}.`);
}

function withQuery(path: string, input: Input): string {
  const given = Object.entries(input).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return `${path}?${new URLSearchParams(given)}`;
}

export async function get<Answer>(path: string, input: Input = {}): Promise<Answer> {
  return (await request(withQuery(path, input))).json();
}

/** A long action is done in parts, each of which says where the next begins. */
export async function act(path: string, input: Input): Promise<void> {
  const answer = await (await request(path, { method: "POST", body: JSON.stringify(input) })).json();
  if (answer?.next) await act(path, { ...input, after: answer.next });
}

/** A plain link could not carry the secret. */
export async function download(path: string, input: Input, name: string): Promise<void> {
  const href = URL.createObjectURL(await (await request(withQuery(path, input))).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
