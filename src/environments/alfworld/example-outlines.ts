import type { TaskType } from "./task-type.ts";

/** The outline of a worked example. */
export interface Outline {
  readonly task: string;
  readonly item: string;
  /** The receptacles that are searched, in order, and what each holds. The item is in the last. */
  readonly search: Readonly<Record<string, readonly string[]>>;
  /** Where the item goes, or where the lamp stands. */
  readonly target: string;
}

function outline(task: string, item: string, search: Outline["search"], target: string): Outline {
  return { task, item, search, target };
}

/** The rooms are made up, and small, since a model reads two of them at every step. */
export const OUTLINES: Readonly<Record<TaskType, readonly Outline[]>> = {
  pick: [
    outline("put a candle in shelf", "candle", { cabinet: ["cloth"], countertop: ["candle", "soapbar"] }, "shelf"),
    outline("put some newspaper on ottoman", "newspaper", { sofa: ["pillow"], drawer: ["newspaper"] }, "ottoman"),
    outline("put a statue in cabinet", "statue", { dresser: ["box", "statue"] }, "cabinet"),
  ],
  clean: [
    outline("put a clean fork in shelf", "fork", { countertop: ["bread"], drawer: ["fork", "spoon"] }, "shelf"),
    outline(
      "clean some ladle and put it in drawer",
      "ladle",
      { shelf: ["bowl"], diningtable: ["cup", "ladle"] },
      "drawer",
    ),
    outline("put a clean kettle in cart", "kettle", { cabinet: ["bowl"], stoveburner: ["kettle"] }, "cart"),
  ],
  heat: [
    outline("put a hot bread in shelf", "bread", { cabinet: ["pan"], countertop: ["bread", "knife"] }, "shelf"),
    outline("heat some potato and put it in sidetable", "potato", { fridge: ["egg", "potato"] }, "sidetable"),
    outline("put a hot plate in drawer", "plate", { shelf: ["vase"], diningtable: ["plate"] }, "drawer"),
  ],
  cool: [
    outline("put a cool pot in shelf", "pot", { cabinet: ["mug"], stoveburner: ["pot"] }, "shelf"),
    outline(
      "cool some winebottle and put it in cabinet",
      "winebottle",
      { shelf: ["fork"], diningtable: ["winebottle"] },
      "cabinet",
    ),
    outline("put a cool apple in sidetable", "apple", { shelf: ["cup"], countertop: ["apple", "fork"] }, "sidetable"),
  ],
  look: [
    outline("look at watch under the desklamp", "watch", { shelf: ["vase"], drawer: ["pen", "watch"] }, "sidetable"),
    outline("examine the pillow with the desklamp", "pillow", { bed: ["laptop", "pillow"] }, "dresser"),
    outline("look at statue under the desklamp", "statue", { cabinet: ["box"], shelf: ["statue"] }, "desk"),
  ],
  "pick-two": [
    outline("put two candle in cabinet", "candle", { countertop: ["candle", "candle", "cloth"] }, "cabinet"),
    outline("find two pen and put them in shelf", "pen", { desk: ["mug"], drawer: ["pen", "pen"] }, "shelf"),
    outline("put two watch in dresser", "watch", { sidetable: ["vase", "watch", "watch"] }, "dresser"),
  ],
};

/** The receptacle in which each treatment is given. */
export const APPLIANCES: Readonly<Partial<Record<TaskType, string>>> = {
  clean: "sinkbasin",
  heat: "microwave",
  cool: "fridge",
};

export const OPENABLE = ["cabinet", "drawer", "fridge", "microwave"];
export const LAMP = "desklamp";
