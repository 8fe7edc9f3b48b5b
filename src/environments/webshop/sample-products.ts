/** A small catalogue of invented products, for trying the shop with no files. */

interface SampleProduct {
  readonly name: string;
  readonly pricing: string;
  readonly about: string;
  readonly attributes: readonly string[];
  readonly options?: Readonly<Record<string, readonly string[]>>;
}

/** By the query that finds them, and their category. */
const SHELVES: readonly { query: string; category: string; wares: Readonly<Record<string, SampleProduct>> }[] = [
  {
    query: "water bottles",
    category: "Home › Kitchen › Drinkware",
    wares: {
      C0BOT07919: {
        name: "Tarn Insulated Steel Water Bottle",
        pricing: "$21.50",
        about: "Double walls keep drinks cold for a day. The lid is leak proof.",
        attributes: ["leak proof", "stainless steel", "bpa free"],
        options: { Color: ["Black", "Navy", "Olive"], Size: ["18 oz", "32 oz"] },
      },
      C0BOT15838: {
        name: "Rill Clear Plastic Water Bottle with Straw",
        pricing: "$9.00",
        about: "A light bottle for the desk. Dishwasher safe.",
        attributes: ["bpa free", "dishwasher safe"],
        options: { Color: ["Blue", "Pink"] },
      },
      C0BOT23757: {
        name: "Summit Titanium Water Bottle",
        pricing: "$89.00",
        about: "Our lightest bottle, with a leak proof screw cap.",
        attributes: ["leak proof", "light weight"],
        options: { Size: ["18 oz", "32 oz"] },
      },
    },
  },
  {
    query: "socks",
    category: "Clothing › Outdoor › Socks",
    wares: {
      C0SOC31676: {
        name: "Fellside Merino Wool Hiking Socks",
        pricing: "$14.00 - $19.00",
        about: "Cushioned at heel and toe. Machine wash cold.",
        attributes: ["merino wool", "machine wash", "moisture wicking"],
        options: { Color: ["Charcoal", "Green", "Rust"], Size: ["Small", "Medium", "Large"] },
      },
      C0SOC39595: {
        name: "Everyday Cotton Ankle Socks, 6 Pairs",
        pricing: "$11.99",
        about: "Thin socks for trainers. Machine wash warm.",
        attributes: ["machine wash"],
        options: { Color: ["Black", "White"], Size: ["Medium", "Large"] },
      },
      C0SOC47514: {
        name: "Pacer Compression Running Socks",
        pricing: "$24.00",
        about: "Knee high and moisture wicking, for long runs.",
        attributes: ["moisture wicking", "knee high"],
        options: { Color: ["Black", "Orange"], Size: ["Small", "Medium", "Large"] },
      },
    },
  },
  {
    query: "rain jackets",
    category: "Clothing › Outdoor › Jackets",
    wares: {
      C0JAC55433: {
        name: "Drizzle Packable Rain Jacket with Hood",
        pricing: "$46.00",
        about: "Taped seams. It folds into its own pocket.",
        attributes: ["waterproof", "light weight"],
        options: { Color: ["Yellow", "Navy", "Red"], Size: ["Small", "Medium", "Large"] },
      },
      C0JAC63352: {
        name: "Harbour Fleece Lined Rain Jacket",
        pricing: "$118.00",
        about: "A heavy waterproof coat for winter decks.",
        attributes: ["waterproof", "fleece lined"],
        options: { Color: ["Yellow", "Black"], Size: ["Medium", "Large"] },
      },
      C0JAC71271: {
        name: "Breeze Running Wind Jacket",
        pricing: "$32.00",
        about: "Stops wind, but not rain.",
        attributes: ["light weight"],
        options: { Color: ["Yellow", "Grey"], Size: ["Small", "Medium"] },
      },
    },
  },
  {
    query: "tea",
    category: "Grocery › Drinks › Tea",
    wares: {
      C0TEA79190: {
        name: "Stillroom Herbal Tea Bags",
        pricing: "$6.50 - $9.50",
        about: "Whole flowers and leaves, with no caffeine.",
        attributes: ["caffeine free", "certified organic"],
        options: { Flavor: ["Chamomile", "Peppermint", "Rooibos"], Size: ["20 bags", "50 bags"] },
      },
      C0TEA87109: {
        name: "Early Shift Black Tea Bags",
        pricing: "$5.25",
        about: "A strong breakfast blend from Assam.",
        attributes: ["fair trade"],
        options: { Size: ["40 bags", "80 bags"] },
      },
      C0TEA95028: {
        name: "Terrace Loose Leaf Green Tea",
        pricing: "$13.00",
        about: "Picked in spring and sold in a resealable tin.",
        attributes: ["certified organic", "loose leaf"],
        options: { Flavor: ["Jasmine", "Sencha"] },
      },
    },
  },
  {
    query: "snack bars",
    category: "Grocery › Snacks › Bars",
    wares: {
      C0BAR02956: {
        name: "Waymark Oat Snack Bars, Box of 12",
        pricing: "$15.00",
        about: "Baked in a bakery that handles no wheat or nuts.",
        attributes: ["gluten free", "nut free"],
        options: { Flavor: ["Apple/Cinnamon", "Blueberry", "Cocoa"] },
      },
      C0BAR10875: {
        name: "Ironside Protein Snack Bars, Box of 12",
        pricing: "$27.00",
        about: "Twenty grams of whey protein, with almonds.",
        attributes: ["high protein", "low sugar"],
        options: { Flavor: ["Cocoa", "Peanut", "Vanilla"] },
      },
    },
  },
  {
    query: "headphones",
    category: "Electronics › Audio › Headphones",
    wares: {
      C0HEA18794: {
        name: "Hush Wireless Over Ear Headphones",
        pricing: "$74.00",
        about: "Noise cancelling, with forty hours on one charge.",
        attributes: ["noise cancelling", "wireless bluetooth"],
        options: { Color: ["Black", "Silver"] },
      },
      C0HEA26713: {
        name: "Pebble Wireless Sport Earbuds, In Ear Headphones",
        pricing: "$29.00",
        about: "Water resistant buds with a charging case.",
        attributes: ["wireless bluetooth", "water resistant"],
        options: { Color: ["Black", "Teal", "White"] },
      },
      C0HEA34632: {
        name: "Booth Wired Studio Headphones",
        pricing: "$55.00",
        about: "A flat response, and a coiled cable.",
        attributes: ["stereo sound"],
      },
    },
  },
  {
    query: "usb cables",
    category: "Electronics › Accessories › Cables",
    wares: {
      C0CAB42551: {
        name: "Tether Braided USB C Cable",
        pricing: "$7.00 - $12.00",
        about: "Fast charging at up to 100 watts.",
        attributes: ["fast charging", "heavy duty"],
        options: { Color: ["Grey", "Red"], Length: ["3 feet", "10 feet"] },
      },
      C0CAB50470: {
        name: "Basic Micro USB Cable",
        pricing: "$3.50",
        about: "For older phones and readers.",
        attributes: [],
        options: { Length: ["3 feet", "6 feet"] },
      },
    },
  },
  {
    query: "shampoo",
    category: "Beauty › Care › Hair",
    wares: {
      C0SHA58389: {
        name: "Meadow Argan Shampoo for Dry Hair",
        pricing: "$12.75",
        about: "Cleans gently, with no sulfates.",
        attributes: ["sulfate free", "dry hair", "cruelty free"],
        options: { Scent: ["Coconut", "Unscented"], Size: ["8 fl oz", "16 fl oz"] },
      },
      C0SHA66308: {
        name: "Clearwater Tea Tree Shampoo for Oily Hair",
        pricing: "$8.40",
        about: "A deep wash for every second day.",
        attributes: ["oily hair", "tea tree"],
        options: { Size: ["8 fl oz", "16 fl oz"] },
      },
    },
  },
  {
    query: "desk lamps",
    category: "Home › Furnishing › Lamps",
    wares: {
      C0LAM74227: {
        name: "Heron Dimmable LED Desk Lamp",
        pricing: "$34.00",
        about: "Five levels of light, and a USB port in the base.",
        attributes: ["dimmable", "usb port"],
        options: { Color: ["Black", "White"] },
      },
      C0LAM82146: {
        name: "Foundry Brass Desk Lamp",
        pricing: "$96.00",
        about: "Solid brass with a glass shade. The bulb is not included.",
        attributes: ["mid century"],
      },
    },
  },
];

const PRODUCTS_BY_QUERY = SHELVES.flatMap(({ wares, ...shelf }) =>
  Object.entries(wares).map(([asin, ware]) => ({ asin, ...shelf, ...ware })),
);

/** In the format of WebShop's product file. */
export const SAMPLE_PRODUCTS = PRODUCTS_BY_QUERY.map(
  ({ asin, name, pricing, about, attributes, options = {}, query, category }) => ({
    asin,
    name,
    pricing,
    full_description: about,
    small_description: attributes.length > 0 ? [attributes.join(", ")] : [],
    customization_options: Object.fromEntries(
      Object.entries(options).map(([group, values]) => [group, values.map((value) => ({ value }))]),
    ),
    query,
    product_category: category,
  }),
);

/** In the format of WebShop's attribute file. */
export const SAMPLE_ATTRIBUTES = Object.fromEntries(
  PRODUCTS_BY_QUERY.map(({ asin, attributes }) => [asin, { attributes }]),
);
