// Reads the built declarations as text, since TypeScript 7 has no compiler API.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const NAMED = /^(import|export)(?: type)? \{([^}]*)\} from "(\.[^"]+)\.[jt]s"/gm;
const DECLARED =
  /^(?:export )?(?:declare )?(?:interface|type|function|const|class) (\w+)[\s\S]*?(?=^[a-z]|$(?![\s\S]))/gm;

function read(file) {
  const text = readFileSync(file, "utf8").replaceAll(/\/\*[\s\S]*?\*\//g, "");
  const declared = new Map();
  for (const [declaration, name] of text.matchAll(DECLARED))
    declared.set(name, (declared.get(name) ?? "") + declaration);
  const exported = [...text.matchAll(/^export (?:declare )?(?:interface|type|function|const|class) (\w+)/gm)].map(
    ([, name]) => name,
  );
  const elsewhere = new Map();
  for (const [, how, list, path] of text.matchAll(NAMED)) {
    for (const name of list.replaceAll("type ", "").match(/\w+/g)) {
      elsewhere.set(name, join(dirname(file), `${path}.d.ts`));
      if (how === "export") exported.push(name);
    }
  }
  return { declared, exported, elsewhere };
}

/** The names that an entry point exports, types included. */
export const exportsOf = (file) => read(file).exported;

/** The fields and literal values of every type that these entry points reach, whatever the types are called. */
export function membersOf(entries) {
  const members = new Set();
  const seen = new Set();
  const files = new Map();
  function visit(file, name) {
    if (seen.has(`${file} ${name}`)) return;
    seen.add(`${file} ${name}`);
    if (!files.has(file)) files.set(file, read(file));
    const { declared, elsewhere } = files.get(file);
    if (elsewhere.has(name)) return visit(elsewhere.get(name), name);
    const text = declared.get(name) ?? "";
    for (const [, path, other] of text.matchAll(/import\("(\.[^"]+)\.[jt]s"\)\.(\w+)/g)) {
      visit(join(dirname(file), `${path}.d.ts`), other);
    }
    for (const [, keys] of text.matchAll(/^(?:export )?interface [^{]*?Pick<[\w<>]+,([^>]*)>/gm)) {
      for (const [, key] of keys.matchAll(/"(\w+)"/g)) members.add(key);
    }
    const own = text.replaceAll(/import\("[^"]+"\)\.|(?:Pick|Omit|Exclude)<([\w<>]+),[^>]*>|\["\w+"\]/g, "$1 ");
    // A method's options are listed from its definition.
    if (!own.includes("MethodFactory<")) {
      for (const [, field] of own.matchAll(/^ +(?:readonly )?(\w+)\??[:(<]/gm)) members.add(field);
      for (const [value] of own.matchAll(/"[\w-]+"/g)) members.add(value);
    }
    for (const [other] of own.matchAll(/\b[A-Z]\w+/g)) visit(file, other);
  }
  for (const file of entries) for (const name of exportsOf(file)) visit(file, name);
  return [...members];
}
