import { isUtf8 } from "node:buffer";
import {
  asyncBufferFromFile,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
  type SchemaTree,
} from "hyparquet";
import { compressors as codecs, decompressLz4Raw } from "hyparquet-compressors";
import { messageOf } from "../core/errors.ts";
import type { Json, JsonObject } from "../core/json.ts";
import { parseExact } from "../files/json.ts";
import { problem } from "../files/problem.ts";
import type { Table } from "./types.ts";

const compressors = {
  ...codecs,
  // The library's decoder fails on an empty page, which a column of nulls has.
  LZ4_RAW: (input: Uint8Array, length: number) => (length === 0 ? new Uint8Array() : decompressLz4Raw(input, length)),
};

const NANOS_IN = { MILLIS: 1_000_000n, MICROS: 1000n, NANOS: 1n };

/** The library's own parsers give a `Date`, which has a time of day and stops at milliseconds. */
const parsers = {
  dateFromDays: (days: number) => new Date(days * 86_400_000).toJSON()?.split("T")[0],
  timestampFromMicroseconds: (micros: bigint) => timestamp(micros * NANOS_IN.MICROS),
  timestampFromNanoseconds: timestamp,
  jsonFromBytes: (bytes: Uint8Array) => bytes && parseExact(Buffer.from(bytes).toString()),
};

/** Holds one row group in memory at a time. */
export async function openParquet(path: string): Promise<Table> {
  const broken = (error: unknown): never => {
    throw problem(path, `this Parquet file cannot be read (${messageOf(error)}). Check that it is complete.`);
  };
  const { file, metadata, schema } = await readFooter(path).catch(broken);
  return {
    columns: schema.children.map(({ element }) => element.name),
    place: ({ line }) => `${path}, row ${line}`,
    async *records() {
      let line = 0;
      for (const group of metadata.row_groups) {
        const range = { rowStart: line, rowEnd: line + Number(group.num_rows) };
        const rows = await parquetReadObjects({ file, metadata, compressors, parsers, utf8: false, ...range }).catch(
          broken,
        );
        for (const row of rows) yield { line: ++line, fields: objectToJson(row, schema) };
      }
    },
  };
}

async function readFooter(path: string) {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  // The library would round a decimal to a double, so it is given the bare integers to read.
  const bare = metadata.schema.map((element) =>
    element.converted_type === "DECIMAL" ? { ...element, converted_type: undefined } : element,
  );
  return { file, metadata: { ...metadata, schema: bare }, schema: parquetSchema(metadata) };
}

function objectToJson(object: object, node: SchemaTree | undefined): JsonObject {
  const isMap = node?.element.converted_type === "MAP";
  const nodeOf = (key: string) =>
    isMap ? node.children[0]?.children[1] : node?.children.find(({ element }) => element.name === key);
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, toJson(value, nodeOf(key))]));
}

/** `node` is the value's place in the file's schema, which says what a number or a run of bytes stands for. */
function toJson(value: unknown, node: SchemaTree | undefined): Json {
  if (value === null || value === undefined || Number.isNaN(value)) return null;
  if (Array.isArray(value)) {
    const repeated = node?.element.converted_type === "LIST" ? node.children[0] : node;
    return value.map((item) =>
      toJson(item, repeated !== node && repeated?.children.length === 1 ? repeated.children[0] : repeated),
    );
  }
  if (typeof value === "string" || typeof value === "boolean") return value;
  const { type, converted_type, logical_type, scale = 0 } = node?.element ?? {};
  if (converted_type === "DECIMAL") return decimal(value as Uint8Array | bigint | number, scale);
  if (logical_type?.type === "TIME") {
    return (
      timestamp(BigInt(value as bigint) * NANOS_IN[logical_type.unit])
        ?.slice(11)
        .replace(/(\.000)?Z/, "") ?? null
    );
  }
  if (typeof value === "bigint") return decimal(value, 0);
  if (typeof value === "number")
    return !Number.isFinite(value) ? String(value) : type === "FLOAT" ? float32(value) : value;
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Uint8Array) return Buffer.from(value).toString(isUtf8(value) ? "utf8" : "base64");
  return objectToJson(value, node);
}

/** A number where a double holds it, and otherwise its digits as text. */
function decimal(unscaled: Uint8Array | bigint | number, scale: number): Json {
  const whole =
    unscaled instanceof Uint8Array
      ? BigInt.asIntN(unscaled.length * 8, BigInt(`0x0${Buffer.from(unscaled).toString("hex")}`))
      : BigInt(unscaled);
  const digits = String(whole < 0n ? -whole : whole).padStart(scale + 1, "0");
  const point = digits.length - scale;
  const text = `${whole < 0n ? "-" : ""}${digits.slice(0, point)}.${digits.slice(point)}`.replace(/\.?0*$/, "");
  const isExact = Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER && String(Number(text)) === text;
  return isExact ? Number(text) : text;
}

/** The shortest number that is stored as this one: 0.1, and not 0.10000000149011612. */
function float32(value: number): number {
  const roundings = Array.from({ length: 9 }, (_, at) => Number(value.toPrecision(at + 1)));
  return roundings.find((rounded) => Math.fround(rounded) === value) ?? value;
}

function timestamp(nanos: bigint): string | undefined {
  const rest = ((nanos % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const finer = String(rest)
    .padStart(6, "0")
    .replace(/(000)+$/, "");
  return new Date(Number((nanos - rest) / 1_000_000n)).toJSON()?.replace("Z", `${finer}Z`);
}
