export { choice, general } from "./basic.ts";
export { crossword } from "./crossword/index.ts";
export { game24 } from "./game24/index.ts";
export { math } from "./math.ts";
export { writing } from "./writing.ts";
