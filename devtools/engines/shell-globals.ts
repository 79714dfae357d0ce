// Runs before a program on jsc or gjs: the few web globals that Rollroom and WebAssembly loaders count on.

const scope = globalThis as Record<string, unknown>;
const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const ignore = () => {};

scope.self ??= globalThis;
scope.console ??= { log: ignore, info: ignore, debug: ignore, warn: ignore, error: ignore };
scope.performance ??= { now: () => Date.now() };

scope.atob ??= (text: string) => {
  let result = "";
  for (let index = 0, bits = 0; index < text.length && text[index] !== "="; index++) {
    bits = (bits << 6) | BASE64.indexOf(text[index]);
    if (index % 4 > 0) result += String.fromCharCode((bits >> (6 - 2 * (index % 4))) & 255);
  }
  return result;
};

scope.TextEncoder ??= class {
  encode(text = ""): Uint8Array {
    return Uint8Array.from(unescape(encodeURIComponent(text)), (byte) => byte.charCodeAt(0));
  }
};

scope.TextDecoder ??= class {
  decode(bytes = new Uint8Array()): string {
    return decodeURIComponent(escape(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")));
  }
};

// A shell may exit, or wait for ever, while a module compiles on another thread.
if (typeof WebAssembly === "object") {
  Object.assign(WebAssembly, {
    compile: async (bytes: BufferSource) => new WebAssembly.Module(bytes),
    async instantiate(source: BufferSource | WebAssembly.Module, imports?: WebAssembly.Imports) {
      if (source instanceof WebAssembly.Module) return new WebAssembly.Instance(source, imports);
      const module = new WebAssembly.Module(source);
      return { module, instance: new WebAssembly.Instance(module, imports) };
    },
  });
}
