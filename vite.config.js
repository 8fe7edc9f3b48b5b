// Runs after tsc, and builds two things: the viewer's page, and the bundles that replace tsc's entry points.
import { readFileSync } from "node:fs";
import { defineConfig } from "vite";

/** The page travels as one file, so it carries the licences of what is bundled. React's covers react-dom too. */
const D3 = ["zoom", "selection", "drag", "dispatch", "interpolate", "color", "transition", "timer", "ease"];
const licences = ["react", "diff", "@fontsource-variable/inter", ...D3.map((name) => `d3-${name}`)].map(
  (name) => `${name}\n\n${readFileSync(new URL(`node_modules/${name}/LICENSE`, import.meta.url), "utf8")}`,
);

/** One script and one style sheet, which src/viewer/document.ts puts inline. */
const page = {
  define: { "process.env.NODE_ENV": JSON.stringify("production") },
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
};

const { bin, exports, dependencies, peerDependencies } = JSON.parse(
  readFileSync(new URL("package.json", import.meta.url), "utf8"),
);
const entries = [bin.coppice, ...Object.values(exports)].flatMap((file) => /dist\/(.*)\.js$/.exec(file)?.[1] ?? []);

/**
 * Any other package that the source imports is a development package, and is bundled: those that every run loads, and those
 * of which we use a small part. zod is bundled too, and stays a dependency for its types and for users' files to borrow.
 */
const external = Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => name !== "zod");

/** Each chunk takes a module and all that it imports, less what an earlier chunk took. */
const CHUNKS = {
  settings: /src.config.settings\.ts$/,
  engine: /src.config.(solve|recipe)\.ts$/,
  store: /src.store.index\.ts$/,
  undici: /src.http.proxy\.ts$/,
  remote: /src.models.openai.model\.ts$/,
};

/**
 * Node takes longer to find and link 600 modules than to run them. The command and the library are bundled together, so
 * that a user's task or config file that imports "coppice" meets the same classes and loaded models as the command.
 */
const node = {
  consumer: "server",
  resolve: { noExternal: true, external },
  build: {
    outDir: "dist",
    emptyOutDir: false,
    target: "node20",
    license: { fileName: "chunks/LICENSES.md" },
    rolldownOptions: {
      input: Object.fromEntries(entries.map((name) => [name, `src/${name}.ts`])),
      checks: { ineffectiveDynamicImport: false },
      preserveEntrySignatures: "allow-extension",
      output: {
        // As deep as the modules that find files from import.meta.url.
        chunkFileNames: "chunks/[name].js",
        comments: false,
        codeSplitting: { groups: Object.entries(CHUNKS).map(([name, test]) => ({ name, test })) },
      },
    },
  },
};

export default defineConfig({
  logLevel: "warn",
  oxc: { jsx: { runtime: "automatic", development: false } },
  builder: {},
  environments: { client: page, ssr: node },
});
