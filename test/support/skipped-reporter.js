/** A Vitest reporter that ends the run with what was skipped, counted by the note that says how to get it. */
export function skippedReporter() {
  return {
    onTestRunEnd(modules) {
      const counts = new Map();
      for (const test of modules.flatMap((module) => [...module.children.allTests("skipped")])) {
        // A test that a filter left out has no note.
        const { note } = test.result();
        if (note) counts.set(note, (counts.get(note) ?? 0) + 1);
      }
      for (const [note, count] of counts) console.log(`Skipped ${count} ${count === 1 ? "test" : "tests"}: ${note}`);
    },
  };
}
