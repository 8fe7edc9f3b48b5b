/** "Copp" in ASCII. */
export const APPLICATION_ID = 0x436f7070;

/**
 * Step N takes a store from format N to N + 1, and `user_version` counts the steps taken. A released step never
 * changes: add another. docs/contributing.md describes the JSON inside the columns.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE store.runs (
    -- Never used twice, so that a late reply to a deleted run cannot land in another's journal.
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    parent TEXT,
    root TEXT,
    status TEXT NOT NULL,
    owner TEXT,
    started_at INTEGER NOT NULL,
    active_at INTEGER NOT NULL,
    caption TEXT NOT NULL,
    progress TEXT NOT NULL
  );
  CREATE INDEX store.runs_by_parent ON runs (parent, started_at);
  CREATE INDEX store.runs_by_root ON runs (root);

  -- Apart from runs, so that listing or updating a run never touches a long problem.
  CREATE TABLE store.details (number INTEGER PRIMARY KEY, header TEXT NOT NULL, outcome TEXT);

  -- An id is the run's number shifted left by 32 bits, plus a sequence number. With no index, an append is one page.
  CREATE TABLE store.journal (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
  CREATE TABLE store.events (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
  `,
  `
  -- The runs of jobs' rows that have changed the world, or are under way and may.
  CREATE TABLE store.row_runs (
    run TEXT PRIMARY KEY,
    text TEXT,
    copy INTEGER,
    file TEXT,
    row_id TEXT,
    held_by TEXT,
    was_finished INTEGER NOT NULL
  );
  CREATE INDEX store.row_runs_by_text ON row_runs (text);
  CREATE INDEX store.row_runs_by_place ON row_runs (file, row_id);
  CREATE INDEX store.row_runs_by_holder ON row_runs (held_by) WHERE held_by IS NOT NULL;
  INSERT INTO row_runs (run, was_finished)
    SELECT id, status IN ('answered', 'no-answer') FROM runs
    WHERE parent IS NOT NULL AND number IN (SELECT id >> 32 FROM journal WHERE instr(body, '"state":"started"'));
  DELETE FROM journal WHERE id >> 32 NOT IN (SELECT number FROM runs);

  CREATE TABLE store.batches (label TEXT PRIMARY KEY, job TEXT NOT NULL, body TEXT NOT NULL);

  CREATE TABLE store.job_tables (number INTEGER PRIMARY KEY, about TEXT NOT NULL, progress TEXT);
  -- Ids are as in the journal. Sorting and filtering read every row of a job, so long text is kept apart.
  CREATE TABLE store.job_rows (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    status TEXT NOT NULL,
    doubtful INTEGER NOT NULL,
    score REAL,
    correct INTEGER,
    run TEXT,
    label TEXT,
    answer TEXT NOT NULL,
    rest TEXT NOT NULL
  );
  CREATE TABLE store.job_inputs (id INTEGER PRIMARY KEY, question TEXT NOT NULL, rest TEXT NOT NULL);

  CREATE TABLE store.topics (form TEXT PRIMARY KEY, topic TEXT NOT NULL, traits TEXT NOT NULL);
  CREATE TABLE store.reviews (
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    answer TEXT NOT NULL,
    sampled INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (topic, key)
  ) WITHOUT ROWID;
  `,
];
