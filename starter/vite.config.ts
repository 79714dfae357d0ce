import { cloudflare } from "@cloudflare/vite-plugin";
import { rollroom } from "rollroom/vite";
import { defineConfig } from "vite";

export default defineConfig({
  // Relative paths, so that the built page also works in a folder of another site.
  base: "./",
  // Rooms are not kept between runs, since the rules may have changed meanwhile.
  plugins: [rollroom(), cloudflare({ persistState: false })],
});
