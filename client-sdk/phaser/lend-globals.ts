// Phaser looks at the browser as it loads, unless it finds the globals of a Web Worker. `phaser.ts` takes these back.
const STAND_INS = { importScripts() {}, navigator: { userAgent: "" } };

export const lent =
  typeof document === "undefined" ? Object.entries(STAND_INS).filter(([name]) => !(name in globalThis)) : [];

Object.assign(globalThis, Object.fromEntries(lent));
