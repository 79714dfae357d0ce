import type { IncomingMessage } from "node:http";
import { SourceMap, type SourceMapPayload } from "node:module";
import { relative } from "node:path";
import type { Plugin, ViteDevServer } from "vite";
import { LOCATE_ROUTE, SERVER_ERROR_EVENT, type SourcePlace } from "../errors/source-place.ts";
import { FreshRooms } from "./fresh-rooms.ts";
import { serverErrors } from "./server-errors.ts";
import { wasmImports } from "./wasm-imports.ts";

const ERRORS_SCRIPT = "/@rollroom/errors.js";
const ERRORS_CODE = `import { showErrors } from "rollroom/devtools";
showErrors();
import.meta.hot.on("${SERVER_ERROR_EVENT}", (detail) => dispatchEvent(new CustomEvent("${SERVER_ERROR_EVENT}", { detail })));`;

/**
 * The edit loop, for a Vite server that also runs the Worker, with `@cloudflare/vite-plugin`. Saving a file that the
 * Worker imports, such as the rules, restarts the match in every tab. Errors show on the page. In a build too,
 * importing a `.wasm` file gives its `WebAssembly.Module`.
 */
export function rollroom(): Plugin[] {
  return [editLoop(), serverErrors(), wasmImports()];
}

function editLoop(): Plugin {
  const rooms = new FreshRooms();
  return {
    name: "rollroom",
    apply: "serve",
    // Ahead of Cloudflare's plugin, which is what takes the requests.
    enforce: "pre",
    // An entry point that Vite found only later would be bundled apart, and the page reloaded for it.
    config: () => ({ optimizeDeps: { include: ["rollroom", "rollroom/ui", "rollroom/devtools"] } }),

    resolveId: (id) => (id === ERRORS_SCRIPT ? id : undefined),
    load: (id) => (id === ERRORS_SCRIPT ? ERRORS_CODE : undefined),
    transformIndexHtml: () => [{ tag: "script", attrs: { type: "module", src: ERRORS_SCRIPT } }],

    configureServer(server) {
      const reroute = (request: IncomingMessage) => {
        request.url = rooms.route(request.url ?? "/");
      };
      server.httpServer?.prependListener("upgrade", reroute);
      server.httpServer?.prependListener("request", reroute);
      server.middlewares.use(LOCATE_ROUTE, (request, response) => {
        const place = locate(server, new URLSearchParams(request.url?.split("?")[1]));
        response.writeHead(place ? 200 : 404, { "Content-Type": "application/json" }).end(JSON.stringify(place));
      });
    },

    hotUpdate({ file, modules, server }) {
      const { client, ...workers } = server.environments;
      // Vite asks the client's environment first, so the rooms are fresh before any page is told to reload.
      if (this.environment !== client) return undefined;
      const isRules = Object.values(workers).some(({ moduleGraph }) => moduleGraph.getModulesByFile(file)?.size);
      if (isRules) rooms.rulesChanged();
      const isPublic = server.config.publicDir !== "" && file.startsWith(`${server.config.publicDir}/`);
      if (!isRules && !isPublic) return modules;
      for (const module of modules) client.moduleGraph.invalidateModule(module);
      client.hot.send({ type: "full-reload" });
      return [];
    },
  };
}

/** It answers only for modules that the page has been served, so it shows nothing that the page could not read. */
function locate({ environments, config }: ViteDevServer, query: URLSearchParams): SourcePlace | undefined {
  const module = environments.client.moduleGraph.urlToModuleMap.get(query.get("url") ?? "");
  if (!module?.file || !module.transformResult) return undefined;
  const { code } = module.transformResult;
  const map = module.transformResult.map as SourceMapPayload | null;
  const [line, column] = [query.get("line"), query.get("column")].map((count) => Number(count) - 1);
  const entry = map?.mappings ? new SourceMap(map).findEntry(line, column) : {};
  const index = "originalLine" in entry ? (entry.originalLine as number) : line;
  const text = (map?.sourcesContent?.[0] ?? code).split("\n")[index] ?? "";
  return { file: relative(config.root, module.file), line: index + 1, text };
}
