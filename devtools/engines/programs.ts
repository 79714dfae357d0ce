import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Programs that hold a JavaScript engine: the variable that overrides the search, and what to search for. */
export const PROGRAMS = {
  chromium: {
    variable: "ROLLROOM_CHROMIUM",
    candidates: [
      "chromium",
      "chromium-browser",
      "google-chrome",
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
      "C:/Program Files/Google/Chrome/Application/chrome.exe",
    ],
  },
  jsc: {
    variable: "ROLLROOM_JSC",
    candidates: ["jsc", "/System/Library/Frameworks/JavaScriptCore.framework/Versions/Current/Helpers/jsc"],
  },
  gjs: { variable: "ROLLROOM_GJS", candidates: ["gjs"] },
};

export type ProgramName = keyof typeof PROGRAMS;

export function findProgram(name: ProgramName): string | undefined {
  const { variable, candidates } = PROGRAMS[name];
  const chosen = process.env[variable];
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return (chosen ? [chosen] : candidates)
    .flatMap((candidate) => (/[\\/]/.test(candidate) ? candidate : folders.map((folder) => join(folder, candidate))))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
