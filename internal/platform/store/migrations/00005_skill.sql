-- When each provider may next be called, by any process.
CREATE TABLE provider_turns (
    account      TEXT PRIMARY KEY,
    due          BIGINT NOT NULL,
    paused_until BIGINT NOT NULL
);

-- Published skills belong to the organisation. The workspace is the one they were published from.
CREATE TABLE skills (
    org          TEXT NOT NULL REFERENCES organisations (name),
    id           TEXT NOT NULL,
    version      INTEGER NOT NULL,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    manifest     ${BYTES} NOT NULL,
    created_at   BIGINT NOT NULL,
    PRIMARY KEY (org, id, version)
);

-- A deprecation may also be of a built-in skill.
CREATE TABLE skill_deprecations (
    org          TEXT NOT NULL REFERENCES organisations (name),
    id           TEXT NOT NULL,
    version      INTEGER NOT NULL,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    successor    TEXT NOT NULL,
    reason       TEXT NOT NULL,
    PRIMARY KEY (org, id, version)
);

-- It rises with each change to the two tables above, so that every process knows when to read them again.
CREATE TABLE skill_revisions (
    org      TEXT PRIMARY KEY REFERENCES organisations (name),
    revision BIGINT NOT NULL
);

CREATE TABLE skill_results (
    id           TEXT PRIMARY KEY,
    org          TEXT NOT NULL,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    -- The hash of the skill, its input and the as_of, and until when this result answers them.
    question     TEXT NOT NULL,
    fresh_until  BIGINT NOT NULL,
    through      TEXT NOT NULL,
    bytes        BIGINT NOT NULL,
    -- The rows are in the blob of this hash, unless they are small enough to be here.
    hash         TEXT NOT NULL,
    summary      ${BYTES} NOT NULL,
    content      ${BYTES}
);
CREATE INDEX skill_results_by_question ON skill_results (workspace_id, question, fresh_until);
CREATE INDEX skill_results_by_org ON skill_results (org, bytes);
