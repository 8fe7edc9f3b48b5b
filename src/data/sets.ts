import { ALFWORLD_SET } from "./alfworld-set.ts";

export interface PublicSet {
  readonly name: string;
  readonly about: string;
  readonly licence: string;
  readonly credit: string;
  /** The first is the one that the set's name stands for. */
  readonly files: readonly [SetFile, ...SetFile[]];
  /** With this, the name stands for all of the files, each at its path under this address. */
  readonly folder?: string;
}

export interface SetFile {
  /** Pinned to a commit. */
  readonly url: string;
  readonly sha256: string;
}

const RAW = "https://raw.githubusercontent.com";
/** Files kept in Git LFS are served from here; the other host has only their pointers. */
const LFS = "https://media.githubusercontent.com/media";

const GSM8K = `${RAW}/openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/grade_school_math/data`;
const PRM800K = `${LFS}/openai/prm800k/7ecc794703b2877f63226f2477a49b34f9b25163/prm800k`;
const QWEN = `${RAW}/QwenLM/Qwen2.5-Math/a45202bd16f1ec06f433442dc1152d0074773465/evaluation/data`;
const TOT = `${RAW}/princeton-nlp/tree-of-thought-llm/ab400345c5ea39d28ea6d7d3be0e417b11113c87/src/tot/data`;
const GOT = `${RAW}/spcl/graph-of-thoughts/3d9d9dbd8937d47a4441f681b8b40e3c5b054f16/examples`;
const REACT = `${RAW}/ysymyth/ReAct/6bdb3a1fd38b8188fc7ba4102969fe483df8fdc9/data`;
const MEVE = `${RAW}/nakulbh/Meve-framework/a83b659f7790e00217073720506d453bec192a35/data`;

const BY_TOT = { licence: "MIT", credit: "Yao et al. 2023, Tree of Thoughts" };
const BY_GOT = { licence: "BSD-style, ETH Zurich", credit: "Besta et al. 2024, Graph of Thoughts" };

export const PUBLIC_SETS: readonly PublicSet[] = [
  {
    name: "gsm8k",
    about: "1,319 grade-school word problems",
    licence: "MIT",
    credit: "Cobbe et al. 2021, OpenAI",
    files: [{ url: `${GSM8K}/test.jsonl`, sha256: "3730d312f6e3440559ace48831e51066acaca737f6eabec99bccb9e4b3c39d14" }],
  },
  {
    name: "math500",
    about: "500 competition maths problems",
    licence: "MIT",
    credit: "Hendrycks et al. 2021; rows chosen by Lightman et al. 2023",
    files: [
      {
        url: `${PRM800K}/math_splits/test.jsonl`,
        sha256: "35dc41080a3680858b27fa7e0533d2d547825316fc5dafe5d316f4ccc5a06132",
      },
    ],
  },
  {
    name: "aime2024",
    about: "The 30 problems of AIME 2024",
    licence: "MIT for the file",
    credit: "Problems by the Mathematical Association of America; file by the Qwen team",
    files: [
      { url: `${QWEN}/aime24/test.jsonl`, sha256: "af2b8bd2aa911b6333ad0df32f3ca05c7ae8ed10f1731f4372c8ae26990bf7ac" },
    ],
  },
  {
    name: "game24",
    about: "1,362 Game of 24 puzzles",
    ...BY_TOT,
    files: [{ url: `${TOT}/24/24.csv`, sha256: "b9f12b3e36d987a3c714c4cef17d89a137d7c59da26532fcfb93b4821d8111b5" }],
  },
  {
    name: "crosswords",
    about: "The paper's 20 mini crosswords, and all 156",
    ...BY_TOT,
    files: [
      {
        url: `${TOT}/crosswords/mini0505_0_100_5.json`,
        sha256: "ed0d5c5110b8864a2b8629a615762d0068150ea29a82f6c2e455c9676e01b0c6",
      },
      {
        url: `${TOT}/crosswords/mini0505.json`,
        sha256: "50590d5886fac5e0971f483df93668a8f3c638d8312a490655b869a93d569154",
      },
    ],
  },
  {
    name: "writing",
    about: "100 prompts of four sentences",
    ...BY_TOT,
    files: [
      {
        url: `${TOT}/text/data_100_random_text.txt`,
        sha256: "830b2fce4b217c13e9211e9ccf698ea5fa65a7980168180c9b2dfa661bdc4098",
      },
    ],
  },
  {
    name: "sorting-32",
    about: "100 lists of 32 digits",
    ...BY_GOT,
    files: [
      {
        url: `${GOT}/sorting/sorting_032.csv`,
        sha256: "5a9136993314252b3eeb58b5425c47dbcdfff99aea0c627b659a28285cf2265e",
      },
    ],
  },
  {
    name: "sorting-64",
    about: "100 lists of 64 digits",
    ...BY_GOT,
    files: [
      {
        url: `${GOT}/sorting/sorting_064.csv`,
        sha256: "600e4b6272eb7e82db7837076cba949f0505e1021c5207fff18f48f7bea71609",
      },
    ],
  },
  {
    name: "sorting-128",
    about: "100 lists of 128 digits",
    ...BY_GOT,
    files: [
      {
        url: `${GOT}/sorting/sorting_128.csv`,
        sha256: "51c0572dc4263938441e891d227143ab76a13fab10474d91e399df135af56082",
      },
    ],
  },
  {
    name: "intersection-32",
    about: "100 pairs of sets of 32 numbers",
    ...BY_GOT,
    files: [
      {
        url: `${GOT}/set_intersection/set_intersection_032.csv`,
        sha256: "5bad14479cd6c121e5bbb4561cfeca948952932a3b5e79ae7ec229213eaa5f48",
      },
    ],
  },
  {
    name: "intersection-64",
    about: "100 pairs of sets of 64 numbers",
    ...BY_GOT,
    files: [
      {
        url: `${GOT}/set_intersection/set_intersection_064.csv`,
        sha256: "287c8d1e102a5a6b4737588b0913bea78b5fc680b86f230eaafc0c921b45a35e",
      },
    ],
  },
  {
    name: "intersection-128",
    about: "100 pairs of sets of 128 numbers",
    ...BY_GOT,
    files: [
      {
        url: `${GOT}/set_intersection/set_intersection_128.csv`,
        sha256: "75d18abe106d303b56e09e56bc00c88040f3daf49541ca177117ab32b56b6076",
      },
    ],
  },
  {
    name: "keywords",
    about: "100 passages in which to count countries",
    ...BY_GOT,
    files: [
      {
        url: `${GOT}/keyword_counting/countries.csv`,
        sha256: "d1be929b6170f1e81edcdfbed4fc8e6879be0242494de0254a716e02a5361b85",
      },
    ],
  },
  {
    name: "merge",
    about: "100 groups of four agreements to merge",
    ...BY_GOT,
    files: [
      {
        url: `${GOT}/doc_merge/documents.csv`,
        sha256: "5274e8674fb265e3122d113d926a9d8d6645dccecec45b112cfaade8b9fab0b0",
      },
    ],
  },
  {
    name: "hotpotqa",
    about: "7,405 questions that take two pages of Wikipedia (use --task hotpotqa)",
    licence: "CC BY-SA 4.0",
    credit: "Yang et al. 2018, HotpotQA; file by Yao et al. 2023, ReAct",
    files: [
      {
        url: `${REACT}/hotpot_dev_v1_simplified.json`,
        sha256: "05001dcdeb2b2b2243a88f23daaf8de9237494cd387e13bc25854d3e031101d3",
      },
    ],
  },
  // Not "hotpotqa-100": pull.ts would take that for a size of the family "hotpotqa".
  {
    name: "hotpotqa-contexts",
    about: "The first 100 HotpotQA questions, with 991 pages that serve as an offline corpus",
    licence: "CC BY-SA 4.0",
    credit: "Yang et al. 2018, HotpotQA; text by Wikipedia's editors; copy in nakulbh/Meve-framework",
    files: [
      {
        url: `${MEVE}/hotpot_dev_distractor_v1.json`,
        sha256: "32ed3ffab548f1d57ba65365bd581d17b428980fa7be881ab0c45f79d9fe6827",
      },
    ],
  },
  {
    name: "fever",
    about: "9,999 claims to check against Wikipedia",
    licence: "CC BY-SA",
    credit: "Thorne et al. 2018, FEVER; file by way of Yao et al. 2023, ReAct",
    files: [
      { url: `${REACT}/paper_dev.jsonl`, sha256: "41158707810008747946bf23471e82df53e77a513524b9e3ec1c2e674ef5ef8c" },
    ],
  },
  ALFWORLD_SET,
  {
    name: "webshop",
    about: "WebShop's first 100 test sessions, for its original server",
    licence: "Apache-2.0",
    credit: "Yao et al. 2022, WebShop, and its crowd workers; file by Zhao et al. 2024, ExpeL",
    files: [
      {
        url: `${RAW}/LeapLabTHU/ExpeL/e9fa78bde2633e43d09ec9328157e60c4de7607f/data/webshop/webshop.fixed100.json`,
        sha256: "5a46d7690fcc0cd8b5f3a3e28165ee7c8a3053e62c8a8e43534d057f71c60887",
      },
    ],
  },
];
