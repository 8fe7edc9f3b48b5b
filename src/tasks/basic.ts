import { defineTask } from "./define.ts";

export const general = defineTask({ name: "general" });

export const choice = defineTask({ name: "choice", answer: "choice" });
