import { defineTask } from "../define.ts";

export const alfworld = defineTask({ name: "alfworld" });
