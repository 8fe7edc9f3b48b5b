import { isRecord } from "../../core/json.ts";

type Part = Record<string, unknown>;
export type JsonType = "null" | "boolean" | "string" | "number" | "array" | "object";

/** What a JSON Schema says of one place in a value, through its references and the branches of its unions. */
export class Shape {
  readonly #root: unknown;
  readonly #parts: Part[] = [];
  readonly #children = new Map<string | number, Shape>();

  readonly #hasSets: boolean;

  constructor(root: unknown, schemas: readonly unknown[] = [root], hasSets = true) {
    this.#hasSets = hasSets;
    this.#root = root;
    const seen = new Set<unknown>(schemas);
    for (const schema of seen) {
      if (!isRecord(schema)) continue;
      const branches = [schema.anyOf, schema.oneOf, schema.allOf].flat().filter(isRecord);
      if (typeof schema.$ref === "string") branches.push(this.#resolve(schema.$ref));
      if (branches.length === 0 || "type" in schema || "properties" in schema) this.#parts.push(schema);
      for (const branch of branches) seen.add(branch);
    }
  }

  /** The shape of an object's field, or of a list's item. */
  at(key: string | number): Shape {
    const isShared = typeof key === "number" ? !this.#parts.some((part) => part.prefixItems) : !this.declares(key);
    const slot = isShared ? (typeof key === "number" ? -1 : -2) : key;
    const child = this.#children.get(slot) ?? new Shape(this.#root, this.#parts.map(schemaAt(key)), this.#hasSets);
    this.#children.set(slot, child);
    return child;
  }

  /** The same shape, in which every list has an order. */
  get ordered(): Shape {
    return new Shape(this.#root, this.#parts, false);
  }

  /** The fields that the schema names. */
  get fields(): string[] {
    return [...new Set(this.#parts.flatMap(({ properties }) => Object.keys(Object(properties))))];
  }

  /** The default of each field. A union of objects has none, since its branches may differ. */
  get defaults(): Part {
    const [only, ...others] = this.#parts.filter(({ properties }) => properties);
    const fields = others.length > 0 ? [] : Object.entries<Part | null>(Object(only?.properties));
    return Object.fromEntries(fields.map(([name, field]) => [name, field?.default]));
  }

  declares(field: string): boolean {
    return this.#parts.some(({ properties }) => Object.hasOwn(Object(properties), field));
  }

  /** Whether an object may have fields of any name, as a record does. */
  get isOpen(): boolean {
    return this.#parts.some(({ properties, additionalProperties }) => !properties || additionalProperties);
  }

  /** True where the schema says nothing. */
  allows(type: JsonType): boolean {
    const allowedBy = (part: Part) => {
      const listed = "const" in part ? [part.const] : part.enum;
      if (Array.isArray(listed)) return listed.some((value) => (value === null ? "null" : typeof value) === type);
      const types = [part.type ?? type].flat().map((name) => (name === "integer" ? "number" : name));
      return types.includes(type) || (type === "null" && part.nullable === true);
    };
    return this.#parts.length === 0 || this.#parts.some(allowedBy);
  }

  /** Whether the value is one of a fixed list. */
  get isLabel(): boolean {
    const parts = this.#parts.filter(({ type }) => type !== "null");
    return parts.length > 0 && parts.every((part) => "enum" in part || "const" in part);
  }

  /** That list, where it is of strings. */
  get labels(): string[] | undefined {
    const listed = this.#parts.flatMap((part) => part.enum ?? part.const).filter((value) => typeof value === "string");
    return this.isLabel && listed.length > 0 ? listed : undefined;
  }

  /** Whether this is a list of labels, whose order means nothing. */
  get isSet(): boolean {
    return this.#hasSets && !this.#parts.some((part) => part.prefixItems) && this.at(0).isLabel;
  }

  #resolve(reference: string): Part {
    const names = reference.split("/").slice(1);
    const target = names.reduce((part, name) => Object(part)[name.replaceAll("~1", "/")], this.#root);
    return reference.startsWith("#") && isRecord(target) ? target : {};
  }
}

function schemaAt(key: string | number): (part: Part) => unknown {
  return ({ prefixItems, items, properties, additionalProperties }) => {
    if (typeof key === "number") return Object(prefixItems)[key] ?? items;
    return Object.hasOwn(Object(properties), key) ? Object(properties)[key] : additionalProperties;
  };
}
