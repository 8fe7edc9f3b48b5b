import type { SolveView } from "../api.ts";
import { Compare } from "./compare.tsx";
import { Graph } from "./graph/graph.tsx";
import { Inspector } from "./inspector.tsx";
import { Tabs } from "./parts.tsx";
import { amend, hrefOf, type Route } from "./route.ts";
import { RunHeader } from "./run-header.tsx";
import { snapshot } from "./source.ts";
import { Timeline } from "./timeline.tsx";
import { Transcript } from "./transcript.tsx";

/** One run: its header, one of its views, and the thought that is selected. */
export function Solve({ run, route }: { run: SolveView; route: Route }) {
  const edit = snapshot ? undefined : run.edit;
  const names = {
    graph: "Graph",
    ...(run.episodes.length > 0 && { transcript: "Transcript" }),
    timeline: "Timeline",
    ...(edit && { compare: "Side by side" }),
  };
  const tab = route.tab && Object.hasOwn(names, route.tab) ? route.tab : "graph";
  const tabs = Object.entries(names).map(([id, name]) => ({
    name,
    href: hrefOf({ ...route, tab: id }),
    current: id === tab,
  }));
  const card = run.cards.find(({ id }) => id === route.thought);
  const view = { run, selected: card?.id, onSelect: (thought?: string) => amend({ ...route, thought }) };
  return (
    <>
      <RunHeader run={run} />
      <Tabs tabs={tabs} />
      <div className="panes">
        {tab === "graph" && <Graph {...view} />}
        {tab === "transcript" && <Transcript {...view} />}
        {tab === "timeline" && <Timeline {...view} />}
        {tab === "compare" && edit && <Compare run={run} edit={edit} />}
        {tab !== "compare" && card && <Inspector key={card.id} run={run} card={card} onSelect={view.onSelect} />}
      </div>
    </>
  );
}
