import type { TaskType } from "./task-type.ts";

/** The outline of a worked example. */
export interface Errand {
  readonly task: string;
  readonly item: string;
  /** The receptacles that are searched, in order, and what each holds. The item is in the last. */
  readonly search: Readonly<Record<string, readonly string[]>>;
  /** Where the item goes, or where the lamp stands. */
  readonly target: string;
}

function errand(task: string, item: string, search: Errand["search"], target: string): Errand {
  return { task, item, search, target };
}

/** The rooms are made up, and small, since a model reads two of them at every step. */
export const ERRANDS: Readonly<Record<TaskType, readonly Errand[]>> = {
  pick: [
    errand("put a candle in shelf", "candle", { cabinet: ["cloth"], countertop: ["candle", "soapbar"] }, "shelf"),
    errand("put some newspaper on ottoman", "newspaper", { sofa: ["pillow"], drawer: ["newspaper"] }, "ottoman"),
    errand("put a statue in cabinet", "statue", { dresser: ["box", "statue"] }, "cabinet"),
  ],
  clean: [
    errand("put a clean fork in shelf", "fork", { countertop: ["bread"], drawer: ["fork", "spoon"] }, "shelf"),
    errand("clean some ladle and put it in drawer", "ladle", { diningtable: ["cup", "ladle"] }, "drawer"),
    errand("put a clean kettle in cart", "kettle", { cabinet: ["bowl"], stoveburner: ["kettle"] }, "cart"),
  ],
  heat: [
    errand("put a hot bread in shelf", "bread", { cabinet: ["pan"], countertop: ["bread", "knife"] }, "shelf"),
    errand("heat some potato and put it in sidetable", "potato", { fridge: ["egg", "potato"] }, "sidetable"),
    errand("put a hot plate in drawer", "plate", { shelf: ["vase"], diningtable: ["plate"] }, "drawer"),
  ],
  cool: [
    errand("put a cool pot in shelf", "pot", { cabinet: ["mug"], stoveburner: ["pot"] }, "shelf"),
    errand("cool some winebottle and put it in cabinet", "winebottle", { diningtable: ["winebottle"] }, "cabinet"),
    errand("put a cool apple in sidetable", "apple", { shelf: ["cup"], countertop: ["apple", "fork"] }, "sidetable"),
  ],
  look: [
    errand("look at watch under the desklamp", "watch", { shelf: ["vase"], drawer: ["pen", "watch"] }, "sidetable"),
    errand("examine the pillow with the desklamp", "pillow", { bed: ["laptop", "pillow"] }, "dresser"),
    errand("look at statue under the desklamp", "statue", { cabinet: ["box"], shelf: ["statue"] }, "desk"),
  ],
  "pick-two": [
    errand("put two candle in cabinet", "candle", { countertop: ["candle", "candle", "cloth"] }, "cabinet"),
    errand("find two pen and put them in shelf", "pen", { desk: ["mug"], drawer: ["pen", "pen"] }, "shelf"),
    errand("put two watch in dresser", "watch", { sidetable: ["vase", "watch", "watch"] }, "dresser"),
  ],
};

/** The receptacle in which each treatment is given. */
export const APPLIANCES: Readonly<Partial<Record<TaskType, string>>> = {
  clean: "sinkbasin",
  heat: "microwave",
  cool: "fridge",
};

export const WITH_DOORS = ["cabinet", "drawer", "fridge", "microwave"];
export const LAMP = "desklamp";
