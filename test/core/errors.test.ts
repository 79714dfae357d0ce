import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test("every error code is in the manual", () => {
  const codes = Array.from(read("core/errors.ts").matchAll(/^ {2}\| "(\w+)"/gm), ([, code]) => code);
  expect(codes).toContain("room_full");
  expect(codes.filter((code) => !read("docs/reference/errors.md").includes(`\`${code}\``))).toEqual([]);
});
