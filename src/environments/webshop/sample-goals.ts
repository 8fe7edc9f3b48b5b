/** Goals for the built-in catalogue, in the format of WebShop's human goals. They are model-written. */
export const SAMPLE_GOALS = [
  {
    asin: "C0BOT07919",
    instruction: "i need a leak proof stainless steel water bottle in olive, 32 oz",
    instruction_attributes: ["leak proof", "stainless steel"],
    instruction_options: ["olive", "32 oz"],
  },
  {
    asin: "C0SOC31676",
    instruction: "find me medium merino wool socks for hiking, in green",
    instruction_attributes: ["merino wool"],
    instruction_options: ["green", "medium"],
  },
  {
    asin: "C0JAC55433",
    instruction: "i want a light waterproof jacket for the rain. make it yellow and large",
    instruction_attributes: ["waterproof", "light weight"],
    instruction_options: ["yellow", "large"],
  },
  {
    asin: "C0TEA79190",
    instruction: "i would like 50 bags of peppermint tea that is caffeine free",
    instruction_attributes: ["caffeine free"],
    instruction_options: ["peppermint", "50 bags"],
  },
  {
    asin: "C0BAR02956",
    instruction: "get me gluten free snack bars, the apple and cinnamon ones",
    instruction_attributes: ["gluten free"],
    instruction_options: ["apple | cinnamon"],
  },
  {
    asin: "C0HEA18794",
    instruction: "i am looking for silver noise cancelling headphones",
    instruction_attributes: ["noise cancelling"],
    instruction_options: ["silver"],
  },
  {
    asin: "C0CAB42551",
    instruction: "i need a red fast charging cable that is 10 feet long",
    instruction_attributes: ["fast charging"],
    instruction_options: ["red", "10 feet"],
  },
  {
    asin: "C0SHA58389",
    instruction: "my hair is dry. i want an unscented, sulfate free shampoo in the 16 fl oz size",
    instruction_attributes: ["sulfate free", "dry hair"],
    instruction_options: ["unscented", "16 fl oz"],
  },
  {
    asin: "C0LAM74227",
    instruction: "find a white desk lamp that is dimmable and has a usb port",
    instruction_attributes: ["dimmable", "usb port"],
    instruction_options: ["white"],
  },
  {
    asin: "C0HEA34632",
    instruction: "i want wired headphones with stereo sound for my studio",
    instruction_attributes: ["stereo sound"],
    instruction_options: [],
  },
];
