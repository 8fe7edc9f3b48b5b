import type { Trajectory } from "../../core/environment.ts";
import { isRecord } from "../../core/json.ts";
import type { ToolDefinition } from "../../core/model.ts";
import type { Episode, Exchange, History } from "./episode.ts";
import { untried } from "./stuck.ts";

const LONGEST_REMINDER = 500;

export const ACKNOWLEDGED = "OK.";
export const ACTION_CUE = 'Now give the action, on one line that starts with "Action:".';

/** The environment, as a native tool. */
export const ACT_TOOL: ToolDefinition = {
  name: "act",
  description: "Takes one action, written exactly as the instructions say, and returns what you observe.",
  parameters: { type: "object", properties: { action: { type: "string" } }, required: ["action"] },
};

const TURNS = {
  dense:
    'Each reply is two lines: "Thought:" with what you know and what to do next, then "Action:" with one action. The observation is then sent to you.',
  sparse:
    'Each reply is one line: "Action:" with one action, whose observation is then sent to you, or "Thought:" when you need to plan.',
  none: 'Each reply is one line: "Action:" with one action. The observation is then sent to you.',
};

const STEPS = [
  {
    thought: "I need to look up when the depot opens.",
    action: "some_tool[depot opening time]",
    observation: "The depot opens at 7.",
  },
  { thought: "It asks for a time. The depot opens at 7.", action: "finish[7]" },
];

/** An agent with only tools is shown the manner of an episode, or a small model muses on what it cannot know. */
function mannerOf({ thoughts }: Episode): string {
  const lines = STEPS.flatMap(({ thought, action, observation }) => [
    ...(thoughts === "dense" ? [`Thought: ${thought}`] : []),
    `Action: ${action}`,
    ...(observation ? [`Observation: ${observation}`] : []),
  ]);
  return `Be as brief as this example, and finish as soon as you have seen what you need.\n\nWhen does the depot open?\n${lines.join("\n")}`;
}

/** What the agent is told before the examples. `turns` says what a reply looks like. */
export function instructionsOf(episode: Episode, turns = TURNS[episode.thoughts]): string {
  const { cx, world, tools, answers, protocol, thoughts } = episode;
  const parts = [world?.instructions];
  if (protocol === "native") {
    parts.push(
      "Use the tools to find things out. Never guess what one would return, nor say that you cannot know before you have tried them.",
    );
    parts.push(thoughts === "none" ? "Write nothing beside a call." : "Before a call, say briefly why you make it.");
    if (answers) parts.push(`When you can answer, reply with no call. ${cx.task.answer.format}`);
  } else {
    const actions = [...tools.map(describe), ...(world ? [] : [finishFor(episode)])];
    if (actions.length > 0) parts.push(`You can ${world ? "also " : ""}take these actions:\n${actions.join("\n")}`);
    parts.push(turns);
    if (!world && protocol === "text") parts.push(mannerOf(episode));
  }
  return parts.filter(Boolean).join("\n\n");
}

/** The name of a tool's one text parameter, where it needs no other. Such a tool takes its input bare. */
export function soleParameter({ parameters: { properties, required } }: ToolDefinition): string | undefined {
  if (!isRecord(properties)) return undefined;
  const names = Array.isArray(required) && required.length > 0 ? required : Object.keys(properties);
  const schema = properties[String(names[0])];
  return names.length === 1 && isRecord(schema) && schema.type === "string" ? String(names[0]) : undefined;
}

/** A worked example as steps. A sparse thought is a step of its own. */
export function exchangesOf({ thoughts }: Episode, { steps }: Trajectory): Exchange[] {
  return steps.flatMap(({ thought, action, observation, status }): Exchange[] => {
    const observed = observation === undefined ? [] : [{ action, observation, status }];
    if (thoughts === "dense") return [{ move: { thought, action }, observed }];
    const before = thoughts === "sparse" && thought ? [{ move: { thought }, observed: [] }] : [];
    return [...before, { move: { action }, observed }];
  });
}

/** GBNF for a whole reply, where its actions have one. */
export function grammarOf({ world, tools, thoughts }: Episode, history: History): string | undefined {
  const { state, thought: actionOnly } = history;
  const open = world?.actions && untried(world.actions(state), history);
  const rules = open?.length
    ? `action ::= ${open.map((one) => JSON.stringify(one)).join(" | ")}`
    : world?.grammar?.(state);
  if (world && !rules) return undefined;
  const names = [...tools.map(({ name }) => name), ...(world ? [] : ["finish"])].map((name) => JSON.stringify(name));
  const calls = names.length > 0 ? [String.raw`(${names.join(" | ")}) "[" [^\n]* "]"`] : [];
  const action = `"Action: " (${[...(rules ? ["action"] : []), ...calls].join(" | ")})`;
  const thought = String.raw`"Thought: " [^\n ] [^\n]{0,400}`;
  const root = { dense: String.raw`${thought} "\n" ${action}`, sparse: `${thought} | ${action}`, none: action };
  return `root ::= ${root[actionOnly ? "none" : thoughts]}\n${rules ?? ""}`;
}

/** The question, said again after each observation. Without it, a small model answers with the last fact that it read. */
export function reminderFor(question: string): string | undefined {
  return question && question.length <= LONGEST_REMINDER ? `You were asked: ${question}` : undefined;
}

export function skippedNote(skipped: number): string {
  return `(Your first ${skipped} steps are left out.)`;
}

function describe(tool: ToolDefinition): string {
  const { name, description = "", parameters } = tool;
  const { $schema: _dialect, ...schema } = parameters;
  const count = isRecord(schema.properties) ? Object.keys(schema.properties).length : Infinity;
  const sole = count === 1 && soleParameter(tool);
  if (sole || count === 0) return `${name}[${sole || ""}]: ${description}`;
  return `${name}[JSON]: ${description} The JSON must match ${JSON.stringify(schema)}`;
}

function finishFor({ cx }: Episode): string {
  const { schema } = cx.task.answer;
  const form = schema ? ` It is JSON that matches ${JSON.stringify(schema)}` : "";
  return `finish[answer]: Gives your final answer.${form}`;
}
