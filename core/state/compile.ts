import { constants } from "./constant.ts";
import type { Shape } from "./pool.ts";

/** The mark of a pool's first object. The next has one less, and so on. V8 stores all of them as small integers. */
const MARK = -1e9;
const MAX_KEYS_IN_VARIABLES = 12;

/**
 * Gives a shape methods whose loops over its keys are unrolled, so that the engine sees one key at each access and
 * makes it a plain load or store. The keys are passed as arguments and never enter the source. It throws where
 * generating code is forbidden.
 *
 * A save must know which objects it has met already, and entering a new object in a `Map` costs several times what
 * copying it does. So, as a copying collector would, `claim` leaves a mark in the object that leads to its twin. The
 * mark takes the place of the number at `markedKey`, which `release` puts back before the save returns. An object that
 * may be frozen, or has no number there, or one as low as a mark, goes into the `Map`.
 *
 * No marks are needed while a pool meets the very objects of its last capture, in their order, since those are known
 * to differ. At the first surprise, `markAll` catches up.
 *
 * In the source, p is the pool, o an original, t its twin and i their index. k0, k1 and so on are the keys.
 */
export function compile(shape: Shape, serial: number, markedKey: number): void {
  const eachKey = (code: (key: string, site: number) => string) =>
    shape.keys.map((_, site) => code(`k${site}`, site)).join("");
  const marked = `o[k${markedKey}]`;
  const isLink = 'typeof v=="object"&&v!==null';
  const copy = (key: string) => `v=${key === `k${markedKey}` ? "m" : `o[${key}]`};
if(typeof v=="number")t[${key}]=v;else if(${isLink})p.hasLinks=true;
else t[${key}]=typeof v=="string"||typeof v=="boolean"?v:p.owner.checked(v);`;
  const markCheck = `if(typeof m=="number"&&(i=${MARK}-m)>=0&&i<p.count&&p.originals[i]===o)return p.twins[i];`;
  const classCheck = "if(Object.getPrototypeOf(o)!==prototype)return;";
  const mark = `typeof m=="number"&&m>${MARK}&&(${marked}=${MARK}-i,${marked}===${MARK}-i)`;
  const add = "i>p.finished&&i<p.twins.length?(p.count=i+1,p.twins[i]):p.add(o)";
  const markAll = `p.expected=0;for(let i=0;i<p.count;i++){const o=p.originals[i],m=${marked};
if(!(${mark}))p.owner.unmarked.entryOf(o).twin=p.twins[i]}`;
  // Many keys take long to check, so a large object, which is often referred to, is first looked at for a mark.
  // Otherwise the class is checked just after a field is read, which has told V8 the answer.
  const claim = `let v,t,m,i;${shape.keys.length > MAX_KEYS_IN_VARIABLES ? `${classCheck}m=${marked};${markCheck}` : ""}
if(p.expectsConstants&&constants.has(o))return o;
if(Array.isArray(o)||ArrayBuffer.isView(o))return;${keyCheck(shape, "return")}
m=${marked};${classCheck}
if((i=p.count)<p.expected&&p.originals[i]===o)t=${add};
else{if(p.owner.expectsConstants&&constants.has(o))return o;
if(p.expected>0)markAll(p),m=${marked};${markCheck}
if(i=p.count,(!p.expectsLocks||Object.isExtensible(o))&&${mark})p.originals[i]=o,(t=${add})[k${markedKey}]=m;
else if((t=p.addUnmarked(o))===o)return o}
${eachKey(copy)}return t`;
  const run = `const{links}=q;let v,t,at=q.linkAt;
for(;i<items.length&&(v=items[i],${isLink})&&(t=claim(p,v));i++){links[at++]=v;if(twin[i]!==t)twin[i]=t;q.linkAt=at}return i`;
  // These two do what `toTwin` and `toOriginal` do, but each site has a call of its own for the engine to learn from.
  const link = (key: string, site: number) => `if(v=o[${key}],${isLink}){links[at++]=v;g=guesses[${site}];
v=g?.shape.claim(g,v)??p.owner.claim(v,p,${site});if(t[${key}]!==v)t[${key}]=v}`;
  // A reference that has not changed is not written, or V8 would discard the game's code that counts on it. A write is
  // what finds a frozen object, so one that may get none is asked.
  const load = (key: string, site: number) => `v=t[${key}];if(typeof v=="number")o[${key}]=Math.max(v);
else if(${isLink}){${site === markedKey ? "p.requireUnlocked(i);" : ""}v=links[at++];if(o[${key}]!==v)o[${key}]=v}else o[${key}]=v;`;
  // Nothing follows the loop. V8 may compile a long one before it has ended once, and would then give up at each end.
  const eachObject = (from: string, code: string) => `const{originals,twins,links,guesses}=p;let v,g,at=p.linkAt;
for(let i=${from};i<p.count;i++){const o=originals[i],t=twins[i];${code};p.linkAt=at}`;
  const refill = "{p.refill(i);at=p.linkAt;continue}";
  // The serial number stops engines from sharing what they learn between shapes whose source is the same.
  // Only `restore` is strict. If it throws on a frozen object, the shape goes back to the loop that compares first.
  const source = `${serial};const{keys,prototype,restore}=shape;function markAll(p){${markAll}}function claim(p,o){${claim}}
return{claim,claimRun(p,items,i,twin,q){${run}},
finish(p){if(p.hasLinks){${eachObject("p.finished", eachKey(link))}}},
release(p){if(p.expected>0)return;${eachObject("0", `if(${marked}===${MARK}-i)${marked}=Math.max(t[k${markedKey}])`)}},
restore(p){"use strict";try{${eachObject("0", keyCheck(shape, refill) + eachKey(load))}}catch{(shape.restore=restore)(p)}}}`;
  const parameters = `shape,constants,${eachKey((key) => `${key},`)}`;
  Object.assign(shape, new Function(parameters, source)(shape, constants, ...shape.keys));
}

/** Source that runs `otherwise` unless the object has exactly the shape's keys, in their order. */
function keyCheck({ keys: { length }, prototype }: Shape, otherwise: string): string {
  const inherited = "if(!Object.prototype.hasOwnProperty.call(o,k))break;";
  let [variables, expected, shift, always] = ["", "keys[seen]", "", ""];
  // A class that was written without the keyword has enumerable members, which could be mistaken for own keys.
  for (const _ in prototype) always = inherited;
  if (length <= MAX_KEYS_IN_VARIABLES) {
    // The keys that are still to come move up through variables, which is faster than reading an array.
    // After the last key the first is expected again, so that any extra key fails the comparison.
    expected = "x0";
    for (let at = 0; at < length; at++) {
      variables += `,x${at}=k${at}`;
      shift += at + 1 < length ? `x${at}=x${at + 1};` : `x${at}=k0;`;
    }
  }
  const loop = `for(const k in o){${always}if(k!==${expected}){${inherited}seen=-1;break}seen++;${shift}}`;
  return `let seen=0${variables};${loop}if(seen!==${length})${otherwise};`;
}
