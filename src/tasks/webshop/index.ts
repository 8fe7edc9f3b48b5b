import { CoppiceError } from "../../core/errors.ts";
import { refuseUnknown } from "../../core/suggest.ts";
import type { Task } from "../../core/task.ts";
import { nativeEnvironment, serverEnvironment } from "../../environments/webshop/index.ts";
import type { Purchase } from "../../environments/webshop/shop.ts";
import { quote } from "../../files/problem.ts";
import { purchase } from "./answer.ts";

export interface WebShopOptions {
  /** The address of an original WebShop server. There is no default. */
  readonly url?: string;
  /** Seconds to wait for one page of the server. The default is 120. */
  readonly timeoutSeconds?: number | string;
  /** A file of products in WebShop's format, for the native shop. The default is a small built-in catalogue. */
  readonly catalogue?: string;
  /** The catalogue's file of attributes. */
  readonly attributes?: string;
}

const OPTIONS = ["url", "timeoutSeconds", "catalogue", "attributes"];
const TIMEOUT_SECONDS = 120;
const LONGEST_TIMEOUT_SECONDS = 300;

/** Buy what an instruction asks for, on the original WebShop server or in a native shop. */
export function webshop(options: WebShopOptions = {}): Task<Purchase> {
  refuseUnknown("option of webshop", Object.keys(options), OPTIONS);
  return { name: "webshop", answer: purchase, environment: environmentOf(options) };
}

function environmentOf({ url, timeoutSeconds: timeout, catalogue, attributes }: WebShopOptions) {
  if (url !== undefined) {
    if (catalogue !== undefined || attributes !== undefined) {
      throw refusal("takes a server's url or a catalogue with its attributes, not both. Leave one out.");
    }
    return serverEnvironment({ url: addressOf(url), timeoutSeconds: secondsOf(timeout ?? TIMEOUT_SECONDS) });
  }
  if (timeout !== undefined) throw refusal("has a timeout only for a server. Add url=ADDRESS, or leave it out.");
  if (attributes !== undefined && catalogue === undefined) {
    throw refusal("has attributes but no products for them. Add catalogue=FILE.");
  }
  if ([catalogue, attributes].some((path) => path !== undefined && typeof path !== "string")) {
    throw refusal("takes its catalogue and attributes as paths of files.");
  }
  return nativeEnvironment(catalogue, attributes);
}

function addressOf(url: string): string {
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (address?.username || address?.password) throw refusal("takes a url with no user name or password in it.");
  if (!address || !/^https?:$/.test(address.protocol) || address.search || address.hash) {
    throw refusal(`needs a url such as http://localhost:3000, not ${quote(url)}.`);
  }
  return address.origin + address.pathname.replace(/\/+$/, "");
}

/** Node's fetch gives up by itself after the longest. */
function secondsOf(timeout: number | string): number {
  const seconds = Number(timeout);
  if (seconds > 0 && seconds <= LONGEST_TIMEOUT_SECONDS) return seconds;
  throw refusal(`needs a timeout above 0 and up to ${LONGEST_TIMEOUT_SECONDS} seconds, not ${quote(timeout)}.`);
}

function refusal(why: string): CoppiceError {
  return new CoppiceError("input", `The task webshop ${why}`);
}
