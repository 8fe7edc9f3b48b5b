// Builds the viewer's page into one script and one style sheet, which src/viewer/document.ts puts inline.
import { readFileSync } from "node:fs";
import { defineConfig } from "vite";

/** The page travels as one file, so it carries the licences of what is bundled. React's covers react-dom too. */
const D3 = ["zoom", "selection", "drag", "dispatch", "interpolate", "color", "transition", "timer", "ease"];
const licences = ["react", "diff", "@fontsource-variable/inter", ...D3.map((name) => `d3-${name}`)].map(
  (name) => `${name}\n\n${readFileSync(new URL(`node_modules/${name}/LICENSE`, import.meta.url), "utf8")}`,
);

export default defineConfig({
  logLevel: "warn",
  define: { "process.env.NODE_ENV": JSON.stringify("production") },
  oxc: { jsx: { runtime: "automatic", development: false } },
  build: {
    outDir: "dist/viewer/page",
    lib: {
      entry: "src/viewer/page/main.tsx",
      formats: ["iife"],
      name: "coppice",
      fileName: () => "viewer.js",
      cssFileName: "viewer",
    },
    rolldownOptions: { output: { postFooter: `/*\n${licences.join("\n")}*/` } },
  },
});
