// Tabs ask each other which seats are in use. A flag in storage would outlive a tab that the phone has killed, and
// Web Locks are missing over plain http, which is how a game is tried on a phone.

const CHANNEL = "rollroom:roll-call";
const ANSWER_MS = 300;

/** Those of the tokens that an open page is playing with. */
export function tokensInUse(tokens: string[]): Promise<Set<string>> {
  const inUse = new Set<string>();
  if (tokens.length === 0) return Promise.resolve(inUse);
  const channel = new BroadcastChannel(CHANNEL);
  return new Promise((resolve) => {
    const timer = setTimeout(finish, ANSWER_MS);
    function finish() {
      clearTimeout(timer);
      channel.close();
      resolve(inUse);
    }
    channel.onmessage = ({ data }) => {
      if (tokens.includes(data.present)) inUse.add(data.present);
      if (tokens.every((token) => inUse.has(token))) finish();
    };
    channel.postMessage({ asked: tokens });
  });
}

/** Answers for a token until the returned function is called. */
export function answerFor(token: string): () => void {
  const channel = new BroadcastChannel(CHANNEL);
  channel.onmessage = ({ data }) => data.asked?.includes(token) && channel.postMessage({ present: token });
  return () => channel.close();
}
