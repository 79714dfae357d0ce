import { twinAt } from "./mirror.ts";
import type { Shape } from "./recording.ts";

const MAX_COMPILATIONS = 500;

/** By their class and keys. They outlive the tree of shapes, so none is compiled twice. */
export const compiled = /* @__PURE__ */ new Map<string, Shape>();
let mayCompile = true;

/**
 * Unrolls a shape's loops, so that the engine sees one key at each access and makes it a plain load or store.
 * The keys are passed as arguments and never enter the source.
 */
export function compile(shape: Shape, id: string): void {
  const { keys } = shape;
  if (!mayCompile || compiled.size >= MAX_COMPILATIONS) return;
  const eachKey = (code: string) => keys.map((_, index) => code.replaceAll("#", `${index}`)).join("");
  // In the source, r is the recording, i an entry's index, o its object, p its first slot and n the slots' numbers.
  // V8 removes `hasOwnProperty` from a `for...in`, but only in this form.
  const eachEntry = (code: string) =>
    "for(const q=r.entries;i<r.entryCount;i++){const e=q[i],o=e.container;if(e.shape!==shape)break;let c=0,v;" +
    "for(const k in o){if(!Object.prototype.hasOwnProperty.call(o,k))break;if(k!==keys[c++])return i}" +
    `if(c!==${keys.length})break;${code}}return i`;
  const save = eachKey('v=o[k#];if(typeof v=="number"&&v===v)n[p+#]=v;else r.setOther(p+#,v);');
  // `Math.max` is `asStored`, inlined. Writing a reference costs more than comparing it, since the collector is told.
  const load = eachKey(
    "v=n[p+#];if(v===v)o[k#]=Math.max(v);else if(v=r.others[p+#],typeof v!='object'||o[k#]!==v)o[k#]=v;",
  );
  const mirror = eachKey("v=n[p+#];if(v===v)o[k#]=Math.max(v);else o[k#]=twinAt(r,p+#);");
  // The serial number stops engines from sharing what they learn between shapes whose source is the same.
  // Writing without comparing is faster, but throws on a frozen object: the shape then goes back to its gentler loop.
  const source = `"use strict";${compiled.size};const gentle=shape.load;return{
save(r,i){${eachEntry(`const p=r.reserve(e,${keys.length}),n=r.numbers;${save}`)}},
load(r,i){try{${eachEntry(`const p=e.start,n=r.numbers;${load}`)}}catch{return(shape.load=gentle)(r,i)}},
mirror(r,{twin:o,start:p}){const n=r.numbers;let v;${mirror}}}`;
  try {
    Object.assign(shape, new Function(`shape,keys,twinAt,${eachKey("k#,")}`, source)(shape, keys, twinAt, ...keys));
    compiled.set(id, shape);
  } catch {
    // Workers, and pages with a strict Content Security Policy, forbid it.
    mayCompile = false;
  }
}
