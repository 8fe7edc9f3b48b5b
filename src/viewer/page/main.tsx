import { createRoot } from "react-dom/client";
import { App } from "./app.tsx";
import { takeDrops } from "./jobs/drop.ts";
import { snapshot } from "./source.ts";
import "./styles/base.css";
import "./styles/parts.css";
import "./styles/list.css";
import "./styles/run.css";
import "./styles/graph.css";
import "./styles/thought.css";
import "./styles/timeline.css";
import "./styles/jobs.css";

if (!snapshot) takeDrops();
createRoot(document.getElementById("page") as HTMLElement).render(<App />);
