import type { Edit } from "../../core/edits.ts";
import { toolsCalledAfter } from "../../viewer/tool-calls.ts";
import { prepareEdit } from "../prepare-edit.ts";
import { readTyped } from "../read-problem.ts";
import { withStore } from "../setup.ts";
import { type RunFlags, watch } from "../watch-run.ts";

export default function editCommand(id: string, flags: RunFlags, thought: string, given: string): Promise<number> {
  return withStore(flags, async (store) => {
    const text = given === "-" ? await readTyped(flags.interactive) : given;
    const options = await prepareEdit(store, id, thought, text, flags);
    const edit = options.edit as Edit;
    const graph = store.graph(edit.runId);
    const tools = (await toolsCalledAfter(store, edit.runId, edit.thought)).join(", ");
    if (tools) {
      process.stderr.write(
        `Warning: after that thought, run ${edit.runId} called ${tools}. That is not undone. An equal call is not made again, but a different one is made.\n`,
      );
    }
    const settled = new Set([...graph.thoughts, ...graph.deadEnds].map((node) => node.id));
    return watch(options, flags, settled);
  });
}
