import { expect, test } from "vitest";
import { bundleOf } from "../../bench/bundle-of.ts";

const OPTIONAL = ["client-sdk/session/ticks/", "client-sdk/session/turns/", "room/"];

test.each([
  ["connect, defineGame", ["client-sdk/session/ticks/"]],
  ["connect, quickMatch, defineTurnGame", ["client-sdk/session/turns/"]],
  ["connectLocal, defineTurnGame", ["client-sdk/session/turns/", "room/"]],
])("a page that imports %s carries only %j", async (names, expected) => {
  const paths = (await bundleOf(names)).files;
  expect(OPTIONAL.filter((folder) => paths.some((path) => path.startsWith(folder)))).toEqual(expected);
});

test("a session carries no engine unless its game's driver brings one", async () => {
  const paths = (await bundleOf("connect")).files;
  expect(paths).toContain("client-sdk/session/session.ts");
  expect(paths.filter((path) => /^client-sdk\/(engine|session\/log)\/|^core\/world/.test(path))).toEqual([]);
});

test("a page that plays online carries no cipher, and with remoteGame nothing that runs rules", async () => {
  const pathsOf = async (names) => (await bundleOf(names)).files.join();
  expect(await pathsOf("connectLocal")).toContain("@noble/ciphers");
  expect(await pathsOf("connect, defineGame, defineTurnGame")).not.toContain("@noble/ciphers");
  expect(await pathsOf("connect, remoteGame")).not.toMatch(/core\/world|core\/state|engine/);
});
