import fc from "fast-check";
import { expect, test } from "vitest";
import { CopyReceiver, CopySender, unpackCopies } from "../../core/wire/copies.ts";

const message = fc.oneof(
  { weight: 6, arbitrary: fc.uint8Array({ maxLength: 4 }) },
  { weight: 1, arbitrary: fc.string({ maxLength: 2 }) },
  { weight: 1, arbitrary: fc.constant(new Uint8Array(2000)) },
);
const socket = fc.nat(3);
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ send: message }) },
  { weight: 6, arbitrary: fc.record({ deliver: socket }) },
  { weight: 1, arbitrary: fc.record({ toggle: socket }) },
);

test("what is read is what the first socket was sent, however the sockets overtake each other, come and go", () => {
  let readEarly = 0;
  fc.assert(
    fc.property(fc.array(step, { minLength: 60, maxLength: 200 }), (steps) => {
      const [sender, receiver] = [new CopySender(), new CopyReceiver(() => {})];
      const [sent, read] = [[], []];
      const queues = [[], [], [], []];
      for (const extra of [1, 2]) sender.add(extra);
      for (const { send, deliver, toggle } of steps) {
        if (send !== undefined) {
          sent.push(send);
          queues[0].push(send);
          sender.note(send);
          sender.flush((extra, bytes) => queues[extra].push(bytes));
        } else if (toggle) {
          sender[sender.sockets.includes(toggle) ? "remove" : "add"](toggle);
          queues[toggle] = [];
        } else if (queues[deliver]?.length) {
          const now = receiver[deliver ? "receiveCopies" : "receive"](queues[deliver].shift(), 0);
          if (deliver) readEarly += now.length;
          read.push(...now);
        }
      }
      for (const data of queues[0]) read.push(...receiver.receive(data, 0));
      expect(read).toEqual(sent);
    }),
    { seed: 1, numRuns: 60 },
  );
  expect(readEarly).toBeGreaterThan(100);
});

function copiesOf(messages, extras = ["a"]) {
  const sender = new CopySender();
  const sent = [];
  for (const extra of extras) sender.add(extra);
  for (const data of messages) {
    sender.note(data);
    sender.flush((extra, bytes) => sent.push({ extra, bytes }));
  }
  return sent;
}

test("the sockets take turns, and each carries all that it has missed", () => {
  const sent = copiesOf([Uint8Array.of(1), "text", Uint8Array.of(2), Uint8Array.of(3)], ["a", "b"]);
  const shown = sent.map(({ extra, bytes }) => `${extra} ${unpackCopies(bytes).join()}`);
  expect(shown).toEqual(["a 1", "b 1,2", "a 2,3"]);
});

test("copies cannot run ahead of the first socket without limit", () => {
  const receiver = new CopyReceiver(() => {});
  const copies = copiesOf(Array(2000).fill(Uint8Array.of(1)));
  expect(copies.flatMap(({ bytes }) => receiver.receiveCopies(bytes, 0))).toHaveLength(512);
});
