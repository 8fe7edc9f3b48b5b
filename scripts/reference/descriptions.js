// What the schemas cannot say of themselves. The reference is refused when a name is missing here, or is left over.

/** The settings that have no flag, and so no help text. */
export const KEYS = {
  methods: "your own methods, as `defineMethod` returns them, for specs to name",
  models: "more models with their settings, under names that flags and specs can use",
  apiKey: "the model's key, in place of its variable",
  reasoningMarkers: "the two strings around reasoning text, in place of `<think>` and `</think>`",
  providerOptions: "more fields for the body of each request",
  acceptance: "the rule by which answers are accepted, as `tune` wrote it",
  mcpServers: "[MCP servers](tools.md#mcp-servers), by name",
  server: "[the server's settings](server.md#operating-it)",
};

const temperature = "The model's by default. 0 is greedy";
const sampled = "What each sample runs";

const CHAIN = {
  temperature,
  examples: "How many of the task's worked examples to show. All by default",
  logprobs: "Ask for the reply's log-probability, by which a tuned recipe scores it",
};

const CORRECTION = {
  correct: "[Repair what scores badly](forest-of-thought.md#self-correction). On by default only in a forest",
  correctBelow:
    "The score under which a step is repaired. By default 0.7 for a whole reply's probability, and otherwise 0.5",
  repair: "Use the task's rule of repair. On by default",
  logprobs: "Score by log-probabilities. `false` goes straight to a model's mark",
  remember: "Show the corrector the causes of earlier failures. On by default",
  scorer: "The model that marks. Naming one turns log-probabilities off",
  corrector: "The model that repairs. The tree's by default",
};

const RETRIEVAL = { method: "What finds the answer", neighbours: "How many passages it is shown" };

const AGENT = {
  tools: "Tools beside the task's and the run's",
  steps: "The most steps. The environment's by default, or 12",
  protocol:
    "[How actions are written](react.md#protocols). `native` by default, but `text` in an environment or on the embedded model",
  set: "Which of the environment's sets of worked examples to show",
  examples: "How many worked examples to show. The whole set by default",
  observation: "The most characters of one observation. 8,000 by default, or fewer in a small context",
  multiply: "Let a vote or a forest run tools that may change the world",
  temperature,
};
const conclude = "Answer from what was seen when the steps or the budget run out";
const thoughts =
  "`dense` thinks before every action, `sparse` when the model chooses, and `monologue` is the paper's ablation. The environment's by default, or `dense`";
const HYBRID = { ...AGENT, thoughts, samples: "How many chains vote" };

/** Each method's page, and the meaning of each of its options. */
export const METHODS = {
  io: ["methods.md#one-call", CHAIN],
  cot: ["methods.md#one-call", CHAIN],
  program: ["methods.md#one-call", { temperature }],
  "self-consistency": [
    "methods.md#self-consistency",
    {
      method: sampled,
      samples: "The most to draw",
      stop: "The stopping rule: `auto`, unless one of the next three options selects its own",
      margin: "For `lead`: the votes by which the leader must be ahead. 3 by default",
      threshold: "For `beta`: the probability that the leader is truly ahead. 0.95 by default",
      window: "For `window`: how many fresh samples must agree. 5 by default",
      check: "Leave out answers that fail the task's check, when some pass it",
      repair: "Show each sample to the task's rule of repair. On by default where there is one",
    },
  ],
  "best-of": [
    "methods.md#checks-and-second-opinions",
    { method: sampled, samples: "The most to draw", judge: "The model that marks when there is no check" },
  ],
  escalate: [
    "methods.md#checks-and-second-opinions",
    {
      model: "The stronger model",
      method: "What runs first",
      agreement: "The least share of the samples that is accepted. A single call has none, and is accepted",
      fallback: "What runs on doubt. `cot` by default, or `method` again if that is an agent",
    },
  ],
  agree: [
    "methods.md#checks-and-second-opinions",
    {
      methods: "What each opinion runs. The last goes for any further models",
      models: "The models of the second and later opinions. The first is always the run's",
    },
  ],
  tot: [
    "tree-of-thoughts.md",
    {
      search: "`bfs` (the default) keeps a beam of states. `dfs` follows one branch, and backtracks",
      step: "`sample` (the default) draws one step a reply, `propose` lists several, and `refine` corrects whole answers",
      evaluate: "`value` (the default) judges each state alone, and `vote` compares states",
      depth: "The most steps on a path. 3 by default",
      branches: "The most children of one state. 3 by default",
      proposals: "Lists drawn for one state under `propose`. 1 by default",
      opinions: "Replies drawn for one judgement. 1 by default, or 3 for votes",
      threshold: "A state valued under this is pruned. 0.001 by default, or 0 for votes",
      beam: "For `bfs`: how many states of a layer are expanded. 2 by default",
      select: "For `bfs`: `greedy` by default, while `sample` draws the beam in proportion to value",
      visits: "For `dfs`: the most states to visit, pruned ones included. 12 by default",
      order: "For `dfs`: children are tried by `value` (the default), or as they were `proposed`",
      merge: "Evaluate and expand equal states once. On by default",
      verify: "Check each move with the task's `move`. On by default",
      stop: "`solved` by default. `none` searches on after an answer that is good enough",
      draft: "Spend one call on a plain answer, so that a stopped search has one. On unless the task has `finish`",
      reason: "Reason before writing a whole answer. On by default",
      finisher: "[Let code play the last move](forest-of-thought.md#the-finisher). Off by default",
      judge: "The model that values, votes and rates",
      ...CORRECTION,
    },
  ],
  got: [
    "graph-of-thoughts.md",
    {
      graph: "A graph of operations of your own",
      plan: "A saved plan",
      preset: "Draw all that the paper's graph draws",
      split: "`code` or `model` says who cuts the input of one of the paper's tasks. The others divide any input there",
      parts: "How many parts one of the paper's tasks is cut into, or `sentences` for `keywords`",
      samples: "A cap on the samples of each operation, in a declared graph or a task's",
      pieceTokens: "The most tokens in a piece of a divided input. By default, what the context allows",
      quote: "Notes are sentences copied from the input. By default, only where a small model's notes fail their check",
      direct: "A plan only challenges a direct answer. `false` takes the plan's answer",
      depth: "Levels of plans. 1 never expands a sub-problem",
      refinements: "The most rounds of refinement. By default 3 with a check, else 1, or 0 for a plan under `direct`",
      method: "What solves each piece or sub-problem. One call by default",
    },
  ],
  mctsr: [
    "forest-of-thought.md#mctsr",
    {
      rollouts: "Each takes 4 calls, or 2 under a check",
      branches: "A node with this many children is expanded again only while none is as good as it is",
      explore: "The weight of exploration",
      judge: "The model that gives rewards",
      ...CORRECTION,
    },
  ],
  fot: [
    "forest-of-thought.md",
    {
      tree: "What each tree runs. A list is dealt out in turn",
      models: "The trees' model. A list is dealt out in turn",
      size: "The most trees. 4 by default, or 8 for the default forest on sums",
      wave: "Trees that start together. By default, as few as could settle it",
      stop: "`none` grows every tree, by default in one wave",
      sparse: "Expand only the best nodes of each layer",
      beam: "How many nodes of a layer are expanded. The task's beam by default, or 2",
      augment: "Show each tree passages. On by default with a knowledge base",
      neighbours: "Passages for each tree",
      ...CORRECTION,
      decide: "[How the answer is chosen](forest-of-thought.md#the-decision)",
      expert: "The model that chooses, or that marks for `decide=score`",
      finisher: "[Let code play the last move](forest-of-thought.md#the-finisher)",
    },
  ],
  augment: ["forest-of-thought.md#input-augmentation", RETRIEVAL],
  cite: ["documents.md#sources", RETRIEVAL],
  nearest: [
    "classify.md#the-method-nearest",
    {
      method: "What is asked on doubt",
      sure: "No call is made when the rows give one label this probability. 0 never calls the model, and 1 always does",
    },
  ],
  act: ["react.md", { ...AGENT, conclude }],
  react: ["react.md", { ...AGENT, conclude, thoughts }],
  "react-then-sc": ["react.md", HYBRID],
  "sc-then-react": ["react.md", HYBRID],
};
