import type { AnyNode, CallExpression, Function as FunctionNode } from "acorn";
import { full, recursive } from "acorn-walk";
import { describeHazard, TIMERS, UNSHARED } from "../sync-test/hazards.ts";

const POWER = "** rounds differently on each engine. Use math.pow from rollroom, or multiply.";
const LOCALE = "depends on the player's language and browser. Compare with < and >, and format only when drawing.";
const COLLECTOR = "depends on when the garbage collector runs. Keep ids in the state instead.";
const NO_TIE =
  "This comparator never returns 0, so each engine orders equal items its own way. Subtract, as in a.x - b.x.";
const SHUFFLE = "Each engine calls a comparator in its own order, so a random one desyncs. Use ctx.random.shuffle.";
const PAGE = "The page, its pictures and its sounds are not there for the rules. Use them in render, or on ctx.emit.";
const LISTENER = "A listener hears only this player. Describe the controls in input, and read them in step.";
const VARIABLE = "A variable of the module is not rolled back. If the rules change it, move it into the state.";

const PAGE_GLOBALS = ["document", "window", "navigator", "location", "localStorage", "Image", "Audio", "AudioContext"];
const GLOBAL_OBJECTS = ["globalThis", "window", "self"];
const COMPARISONS = ["<", "<=", ">", ">=", "==", "===", "!=", "!=="];

/** What is wrong with one node of a game's syntax tree, if anything. */
export function hazardsOf(node: AnyNode): (string | undefined)[] {
  switch (node.type) {
    case "BinaryExpression":
      return node.operator === "**" && !isExactPower(node.left, node.right) ? [POWER] : [];
    case "AssignmentExpression":
      return node.operator === "**=" ? [POWER] : [];
    case "MemberExpression":
      return [memberHazard(nameOf(node.object), keyOf(node.property, node.computed))];
    case "VariableDeclarator": {
      const properties = node.id.type === "ObjectPattern" ? node.id.properties : [];
      const owner = node.init ? nameOf(node.init) : undefined;
      return properties.map((it) =>
        it.type === "Property" ? memberHazard(owner, keyOf(it.key, it.computed)) : undefined,
      );
    }
    case "NewExpression": {
      const name = nameOf(node.callee);
      if (name === "WeakRef" || name === "FinalizationRegistry") return [`${name} ${COLLECTOR}`];
      return name === "Date" && node.arguments.length === 0 ? [describeHazard(name)] : [];
    }
    case "CallExpression":
      return [nameOf(node.callee) === "Date" ? describeHazard("Date") : comparatorHazard(node)];
    default:
      return [];
  }
}

/** A timer may be used while the game loads, and in a promise that such code awaits. */
export function timerHazard(node: AnyNode, ancestors: readonly AnyNode[]): string | undefined {
  const name = node.type === "CallExpression" ? nameOf(node.callee) : undefined;
  if (!name || !TIMERS.includes(name)) return undefined;
  const isLoading = ancestors.some(
    (outer, index) =>
      loaderName(outer, ancestors[index - 1]) || (outer.type === "NewExpression" && nameOf(outer.callee) === "Promise"),
  );
  return isLoading ? undefined : describeHazard(name);
}

/** What a script that was written for a page must give up, if it is to become rules. */
export function portingWorkOf(node: AnyNode, ancestors: readonly AnyNode[]): string | undefined {
  if (node.type === "Identifier" && PAGE_GLOBALS.includes(node.name)) return PAGE;
  if (node.type === "CallExpression") {
    const { callee } = node;
    const name = callee.type === "MemberExpression" ? keyOf(callee.property, callee.computed) : nameOf(callee);
    return name === "addEventListener" ? LISTENER : undefined;
  }
  const isOfModule = ancestors
    .slice(0, -1)
    .every(({ type }) => type === "Program" || type === "ExportNamedDeclaration");
  return node.type === "VariableDeclaration" && node.kind !== "const" && isOfModule ? VARIABLE : undefined;
}

/** With `exactMath`, `Math` is safe in the rules. At import, and while the game loads, it is still the engine's. */
export function underExactMath(hazard: string | undefined, ancestors: readonly AnyNode[]): string | undefined {
  if (!hazard?.startsWith("Math.")) return hazard;
  const loader = ancestors.map((node, index) => loaderName(node, ancestors[index - 1])).find(Boolean);
  if (loader) return `${hazard} exactMath does not reach ${loader}.`;
  // A function that is called where it stands, or is handed straight to a call such as `map`, is taken to run there.
  const runsLater = ancestors.some((node, index) =>
    node.type === "PropertyDefinition"
      ? !node.static
      : node.type.includes("Function") && ancestors[index - 1].type !== "CallExpression",
  );
  return runsLater ? undefined : `${hazard} exactMath does not reach code that runs at import.`;
}

/** "content" or "setup", if the node is that property of a game's definition. */
function loaderName(node: AnyNode, parent: AnyNode | undefined): string | undefined {
  if (parent?.type !== "ObjectExpression") return undefined;
  const [own, ...all] = [node, ...parent.properties].map((it) => it.type === "Property" && keyOf(it.key, it.computed));
  return (own === "content" || own === "setup") && all.includes("step") ? own : undefined;
}

function memberHazard(owner: string | undefined, key = ""): string | undefined {
  if (owner === "Intl") return `Intl ${LOCALE}`;
  if (key === "localeCompare" || key.startsWith("toLocale")) return `${key} ${LOCALE}`;
  return UNSHARED.includes(`${owner}.${key}`) ? describeHazard(`${owner}.${key}`) : undefined;
}

/** `Math`, for both `Math` and `globalThis.Math`. */
function nameOf(node: AnyNode): string | undefined {
  if (node.type === "Identifier") return node.name;
  const isGlobal = node.type === "MemberExpression" && GLOBAL_OBJECTS.includes(nameOf(node.object) ?? "");
  return isGlobal ? keyOf(node.property, node.computed) : undefined;
}

function keyOf(key: AnyNode, computed: boolean): string | undefined {
  if (key.type === "Literal") return String(key.value);
  return key.type === "Identifier" && !computed ? key.name : undefined;
}

function literalOf(node: AnyNode): unknown {
  if (node.type === "UnaryExpression" && "+-".includes(node.operator)) return literalOf(node.argument);
  return node.type === "Literal" ? node.value : undefined;
}

/** BigInt is exact, and so are constants such as `2 ** 32`. */
function isExactPower(base: AnyNode, exponent: AnyNode): boolean {
  const [a, b] = [base, exponent].map(literalOf);
  return typeof a === "bigint" || typeof b === "bigint" || (a === 2 && Number.isInteger(b) && Number(b) <= 64);
}

function comparatorHazard({ callee, arguments: [comparator] }: CallExpression): string | undefined {
  const method = callee.type === "MemberExpression" ? keyOf(callee.property, callee.computed) : undefined;
  if (method !== "sort" && method !== "toSorted") return undefined;
  if (comparator?.type !== "ArrowFunctionExpression" && comparator?.type !== "FunctionExpression") return undefined;
  let drawsRandom = false;
  full(comparator.body, (node) => {
    if (node.type !== "MemberExpression") return;
    drawsRandom ||= nameOf(node.object) === "random" || keyOf(node.property, node.computed) === "random";
  });
  if (drawsRandom) return SHUFFLE;
  const results = resultsOf(comparator);
  return results.length > 0 && results.every(cannotTie) ? NO_TIE : undefined;
}

function resultsOf({ body }: FunctionNode): AnyNode[] {
  if (body.type !== "BlockStatement") return [body];
  const results: AnyNode[] = [];
  recursive(body, undefined, {
    Function() {},
    ReturnStatement({ argument }) {
      if (argument) results.push(argument);
    },
  });
  return results;
}

/** A boolean counts too: it cannot tell "before" from "equal". */
function cannotTie(result: AnyNode): boolean {
  if (result.type === "ConditionalExpression") return cannotTie(result.consequent) && cannotTie(result.alternate);
  if (result.type === "BinaryExpression") return COMPARISONS.includes(result.operator);
  return Boolean(literalOf(result));
}
