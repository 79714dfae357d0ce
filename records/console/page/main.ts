import { get, useSecret } from "./api.ts";
import { type Child, h, problem } from "./dom.ts";
import { faultsScreen, matchesScreen, nowScreen } from "./matches.ts";
import { playersScreen } from "./players.ts";
import { trendsScreen } from "./trends.ts";

const SCREENS: { name: string; draw(subject?: string): Promise<Child[]> }[] = [
  { name: "Now", draw: nowScreen },
  { name: "Trends", draw: trendsScreen },
  { name: "Matches", draw: matchesScreen },
  { name: "Faults", draw: faultsScreen },
  { name: "Players", draw: playersScreen },
];

const links = SCREENS.map(({ name }) => h("a", { href: `#${name.toLowerCase()}` }, name));
const nav = h("nav");
const main = h("main", "stack");
document.body.append(h("header", "", h("h1", "", "Rollroom console"), nav), main);

let shown = 0;

/** The fragment says which screen to show. Nothing is polled, so an open console costs nothing. */
async function show(): Promise<void> {
  const [path, subject] = location.hash.slice(1).split("/");
  const screen = SCREENS.find(({ name }) => name.toLowerCase() === path) ?? SCREENS[0];
  for (const link of links) link.ariaCurrent = link.text === screen.name ? "page" : null;
  const number = ++shown;
  main.ariaBusy = "true";
  const content = await (async () => screen.draw(subject && decodeURIComponent(subject)))().catch((error) => [
    problem(error),
  ]);
  if (number !== shown) return;
  main.ariaBusy = "false";
  main.replaceChildren(...(content.filter(Boolean) as Node[]));
}

function askForSecret(): Promise<void> {
  const field = h("input", { type: "password", autocomplete: "current-password", required: true });
  const refusal = h("div");
  const form = h(
    "form",
    "stack sign-in",
    h("label", "stack", "The console's secret", field),
    h("button", "", "Open"),
    refusal,
  );
  main.append(form);
  field.focus();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      useSecret(field.value);
      get("bans").then(
        () => resolve(),
        (error) => refusal.replaceChildren(problem(error)),
      );
    };
  });
}

if (document.body.dataset.access === "locked") await askForSecret();
nav.append(...links);
// A click on the present screen's link changes no fragment, and loads the screen again.
for (const link of links) link.addEventListener("click", () => link.hash === location.hash && show());
addEventListener("hashchange", show);
show();
