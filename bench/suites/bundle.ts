import { bundleOf } from "../bundle-of.ts";
import { atMost, type Suite } from "../row.ts";

export const bundle: Suite = async () => {
  const sizeOf = async (names: string, external?: string[]) => (await bundleOf(names, external)).gzippedBytes / 1000;
  const row = async (names: string) => ({
    name: `\`import { ${names} }\`, minified and gzipped`,
    value: await sizeOf(names),
    unit: "kB",
  });
  const ticks = await row("connect, defineGame");
  const share = async (external: string) => ticks.value - (await sizeOf("connect, defineGame", [external]));
  return [
    atMost(24, ticks),
    { name: "Of which partysocket", value: await share("partysocket"), unit: "kB" },
    { name: "Of which saving, hashing and encoding states", value: await share("./core/state/*"), unit: "kB" },
    atMost(20, await row("connect, defineTurnGame")),
    await row("connectLocal, defineGame"),
  ];
};
