export { choice, general } from "./basic.ts";
export { math } from "./math.ts";
