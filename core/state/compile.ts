import { twinAt } from "./mirror.ts";
import type { Shape } from "./recording.ts";

const MAX_COMPILATIONS = 500;
const MAX_KEYS_IN_VARIABLES = 12;

/** By their class and keys. They outlive the tree of shapes, so none is compiled twice. */
export const compiled = /* @__PURE__ */ new Map<string, Shape>();
let mayCompile = true;

/**
 * Unrolls a shape's loops, so that the engine sees one key at each access and makes it a plain load or store.
 * The keys are passed as arguments and never enter the source.
 */
export function compile(shape: Shape, id: string, inherits: boolean): void {
  const { keys, fields, slots } = shape;
  if (!mayCompile || compiled.size >= MAX_COMPILATIONS) return;
  const eachKey = (code: string) => keys.map((_, index) => code.replaceAll("#", `${index}`)).join("");
  // In the source, r is the recording, i an entry's index, o its object, p its first slot and n the slots' numbers.
  // k0, k1 and so on are the keys in the order of their slots.
  const eachEntry = (code: string) =>
    "for(const q=r.entries;i<r.entryCount;i++){const e=q[i],o=e.container;if(e.shape!==shape)break;" +
    `${keyCheck(slots, inherits)}let v;${code}}return i`;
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
    Object.assign(shape, new Function(`shape,keys,twinAt,${eachKey("k#,")}`, source)(shape, keys, twinAt, ...fields));
    compiled.set(id, shape);
  } catch {
    // Workers, and pages with a strict Content Security Policy, forbid it.
    mayCompile = false;
  }
}

/**
 * Source that returns unless the object has exactly the shape's keys. It is over half of the cost of a save.
 * `inherits` says that the class has enumerable members, any of which could be mistaken for an own key.
 */
function keyCheck(slots: readonly number[], inherits: boolean): string {
  const count = slots.length;
  const inherited = "if(!Object.prototype.hasOwnProperty.call(o,k))break;";
  let [variables, expected, shift] = ["", "keys[c]", ""];
  if (count > 0 && count <= MAX_KEYS_IN_VARIABLES) {
    // The keys that are still to come move up through variables, which is faster than reading an array.
    // The last is followed by one of them again, which no object can have twice.
    expected = "x0";
    for (let at = 0; at < count; at++) {
      variables += `,x${at}=k${slots[at]}`;
      shift += at + 1 < count ? `x${at}=x${at + 1};` : `x${at}=k0;`;
    }
  }
  const loop = `for(const k in o){${inherits ? inherited : ""}if(k!==${expected}){${inherited}return i}c++;${shift}}`;
  return `let c=0${variables};${loop}if(c!==${count})break;`;
}
