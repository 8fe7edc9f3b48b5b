import { Option } from "commander";
import { flagOf, readSetting } from "../config/settings.ts";

/**
 * With no `value` it is a switch, and with one in square brackets the value may be left out. With `many` it repeats, and
 * its values arrive under that name.
 */
interface Flag {
  readonly value?: string;
  readonly help: string;
  readonly expects?: string;
  readonly read?: (text: string) => unknown;
  readonly many?: string;
}

export type FlagSet = Readonly<Record<string, Flag>>;

/** It is not trimmed, since the name of a file or a column may end in a space. */
export const text = { expects: "some text", read: (value: string) => (value.trim() ? value : undefined) };

/** What a flag's parser is given when its value is left out. It reaches the command as "", which cannot be typed. */
const LEFT_OUT = "all";

export function optionFor(name: string, { value, help, expects = "", read, many }: Flag): Option {
  const isOptional = value?.startsWith("[");
  const option = new Option(value ? `${flagOf(name)} ${isOptional ? value : `<${value}>`}` : flagOf(name), help);
  if (!read) return option;
  if (isOptional) option.preset(LEFT_OUT);
  return option.argParser<unknown>((typed: string, earlier = []) => {
    const parsed = isOptional && typed === LEFT_OUT ? "" : readSetting({ expects, read }, typed, flagOf(name));
    return many ? [...(earlier as unknown[]), parsed] : parsed;
  });
}
