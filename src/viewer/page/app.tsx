import { Component, type ReactNode } from "react";
import { messageOf } from "../../core/errors.ts";
import { Ask } from "./ask.tsx";
import { useRun, useTitle } from "./hooks.ts";
import { Icon } from "./icon.tsx";
import { Job } from "./jobs/job.tsx";
import { NewBatch } from "./jobs/new-batch.tsx";
import { useKeptScroll } from "./kept.ts";
import { Empty, Loading, Notice } from "./parts.tsx";
import { hrefOf, type Route, useRoute } from "./route.ts";
import { RunList } from "./run-list.tsx";
import { Solve } from "./solve.tsx";
import { snapshot } from "./source.ts";
import { ThemeSwitch } from "./theme.tsx";

export function App() {
  const route = useRoute();
  return (
    <>
      <header className="bar">
        <a className="brand" href={hrefOf({})}>
          <Icon name="coppice" />
          Coppice
        </a>
        {!snapshot && <a href={hrefOf({})}>Runs</a>}
        {route.run && <code className="clip crumb">{route.run}</code>}
        <span className="spacer" />
        <ThemeSwitch />
        {!snapshot && (
          <a className="button" href={hrefOf({ file: "1" })}>
            Answer a file
          </a>
        )}
        {!snapshot && (
          <a className="button primary" href={hrefOf({ ask: "1" })}>
            Ask a question
          </a>
        )}
      </header>
      <main>
        <Boundary key={route.run}>{route.run ? <Run id={route.run} route={route} /> : <Home route={route} />}</Boundary>
      </main>
    </>
  );
}

function Home({ route }: { route: Route }) {
  useTitle(route.ask ? "Ask a question" : route.file ? "Answer a file" : "Runs");
  return (
    <div ref={useKeptScroll("home")} className="sheet">
      {route.ask ? <Ask key={route.from} from={route.from} /> : route.file ? <NewBatch /> : <RunList route={route} />}
    </div>
  );
}

function Run({ id, route }: { id: string; route: Route }) {
  const { data: run, error } = useRun(id);
  useTitle(run?.question ?? id);
  if (!run) return error ? <Failure title="This run cannot be shown" message={error} /> : <Loading />;
  return (
    <>
      {error && <Notice tone="bad">{error}</Notice>}
      {run.kind === "solve" ? <Solve run={run} route={route} /> : <Job job={run} route={route} />}
    </>
  );
}

function Failure({ title, message }: { title: string; message: string }) {
  return (
    <Empty title={title}>
      <p role="alert">{message}</p>
      {!snapshot && <a href={hrefOf({})}>See all runs</a>}
    </Empty>
  );
}

/** React has no other way to catch an error than a class. Without it, the page would go blank. */
class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    return error ? <Failure title="The page could not be drawn" message={messageOf(error)} /> : this.props.children;
  }
}
