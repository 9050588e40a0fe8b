-- Times are microseconds since 1970, and 0 means never. Days are ISO text, and '' means none.

CREATE TABLE generation (changes BIGINT NOT NULL);
INSERT INTO generation (changes) VALUES (1);

CREATE TABLE organisations (
    name       TEXT PRIMARY KEY,
    frozen     BOOLEAN NOT NULL DEFAULT FALSE,
    -- A JSON object from a quota's name to its limit. An absent quota is unlimited.
    quotas     TEXT NOT NULL DEFAULT '{}',
    created_at BIGINT NOT NULL
);

CREATE TABLE workspaces (
    id           TEXT PRIMARY KEY,
    org          TEXT NOT NULL REFERENCES organisations (name),
    name         TEXT NOT NULL,
    holdout_from TEXT NOT NULL DEFAULT '',
    created_at   BIGINT NOT NULL,
    UNIQUE (org, name)
);

CREATE TABLE api_keys (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    org        TEXT NOT NULL REFERENCES organisations (name),
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    -- Lists joined by '+'. An empty one means the key is not confined.
    workspaces TEXT NOT NULL,
    documents  TEXT NOT NULL,
    trade      BOOLEAN NOT NULL,
    platform   BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE signing_keys (
    purpose    TEXT PRIMARY KEY,
    public_key ${BYTES} NOT NULL,
    -- The private key, encrypted with the install's secret.
    wrapped    ${BYTES} NOT NULL
);

CREATE TABLE sessions (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    -- The credential and its principals.
    owner        TEXT NOT NULL,
    as_of        TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    used_at      BIGINT NOT NULL
);
CREATE INDEX sessions_by_owner ON sessions (workspace_id, owner, used_at);
CREATE INDEX sessions_by_workspace ON sessions (workspace_id, id);

${WATCH organisations}
${WATCH workspaces}
${WATCH api_keys}
${WATCH sessions}

CREATE TABLE prompts (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    session_id   TEXT NOT NULL REFERENCES sessions (id),
    owner        TEXT NOT NULL,
    prompt       TEXT NOT NULL,
    created_at   BIGINT NOT NULL
);
CREATE INDEX prompts_by_owner ON prompts (workspace_id, owner, id);
CREATE INDEX prompts_by_session ON prompts (session_id, id);

CREATE TABLE audit_events (
    seq           ${SERIAL},
    id            TEXT NOT NULL,
    -- Empty where a refusal came before the organisation or the workspace was known.
    org           TEXT NOT NULL,
    workspace_id  TEXT NOT NULL,
    at            BIGINT NOT NULL,
    verb          TEXT NOT NULL,
    path          TEXT NOT NULL,
    surface       TEXT NOT NULL,
    status_code   INTEGER NOT NULL,
    duration_us   BIGINT NOT NULL,
    request_id    TEXT NOT NULL,
    session_id    TEXT NOT NULL,
    caller_key_id TEXT NOT NULL,
    principals    TEXT NOT NULL,
    -- More than 1 where one event counts a flood of refusals at the door.
    repeats       BIGINT NOT NULL,
    -- Until then the call is still waiting for its run, and will complete this event.
    open_until    BIGINT NOT NULL,
    body_hash     ${BYTES} NOT NULL,
    -- The bodies. Both are NULL once erased.
    arguments     ${BYTES},
    result        ${BYTES}
);
CREATE UNIQUE INDEX audit_by_id ON audit_events (org, id);
CREATE INDEX audit_by_request ON audit_events (org, request_id, id);
CREATE INDEX audit_by_verb ON audit_events (org, verb, id);
CREATE INDEX audit_by_caller ON audit_events (org, caller_key_id, id);
CREATE INDEX audit_by_workspace ON audit_events (org, workspace_id, id);
CREATE INDEX audit_by_session ON audit_events (org, session_id, id) WHERE session_id <> '';

-- Each seal signs a run of events and the seal before it.
CREATE TABLE audit_seals (
    number      BIGINT PRIMARY KEY,
    through_seq BIGINT NOT NULL,
    sealed_at   BIGINT NOT NULL,
    hash        ${BYTES} NOT NULL,
    signature   ${BYTES} NOT NULL,
    entries     ${BYTES} NOT NULL
);

-- The size of an organisation's sealed bodies, and how far retention has erased them.
CREATE TABLE audit_bodies (
    org            TEXT PRIMARY KEY,
    bytes          BIGINT NOT NULL,
    erased_through TEXT NOT NULL DEFAULT ''
);

-- The documents that an event's bodies draw on. A row without an event marks a document that has been erased.
CREATE TABLE audit_quotes (
    document_id TEXT NOT NULL,
    event_id    TEXT NOT NULL,
    PRIMARY KEY (document_id, event_id)
);

CREATE TABLE idempotency (
    org            TEXT NOT NULL,
    owner          TEXT NOT NULL,
    key            TEXT NOT NULL,
    workspace_id   TEXT NOT NULL,
    arguments_hash TEXT NOT NULL,
    -- NULL once erased with a document that the call's event quoted.
    reply          ${BYTES},
    event_id       TEXT NOT NULL,
    created_at     BIGINT NOT NULL,
    PRIMARY KEY (org, owner, key)
);
CREATE INDEX idempotency_by_age ON idempotency (created_at);

CREATE TABLE uploads (
    id           TEXT PRIMARY KEY,
    org          TEXT NOT NULL,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    owner        TEXT NOT NULL,
    -- A JSON list of each file's name, size and hash.
    files        TEXT NOT NULL,
    bytes        BIGINT NOT NULL,
    created_at   BIGINT NOT NULL
);
CREATE INDEX uploads_by_age ON uploads (created_at);

CREATE TABLE runs (
    id           TEXT PRIMARY KEY,
    org          TEXT NOT NULL,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    owner        TEXT NOT NULL,
    session_id   TEXT NOT NULL,
    as_of        TEXT NOT NULL,
    kind         TEXT NOT NULL,
    subject      TEXT NOT NULL,
    state        TEXT NOT NULL,
    done         BIGINT NOT NULL DEFAULT 0,
    total        BIGINT NOT NULL DEFAULT 0,
    -- The last day of history that the result reveals.
    through      TEXT NOT NULL DEFAULT '',
    dataset_id   TEXT NOT NULL DEFAULT '',
    -- Only the process that holds this attempt's lease may finish the run.
    attempt      INTEGER NOT NULL,
    lease_until  BIGINT NOT NULL,
    -- How many of its leases have lapsed without being handed back.
    crashes      INTEGER NOT NULL DEFAULT 0,
    created_at   BIGINT NOT NULL,
    finished_at  BIGINT NOT NULL DEFAULT 0,
    error        ${BYTES},
    result       ${BYTES},
    -- Dropped when the run ends.
    input        ${BYTES}
);
CREATE INDEX runs_by_workspace ON runs (workspace_id, id);
CREATE INDEX runs_by_owner ON runs (workspace_id, owner, id);
CREATE INDEX runs_by_org ON runs (org, created_at);
CREATE INDEX runs_unfinished ON runs (org, lease_until) WHERE finished_at = 0;

CREATE TABLE run_events (
    run_id       TEXT NOT NULL REFERENCES runs (id),
    id           BIGINT NOT NULL,
    workspace_id TEXT NOT NULL,
    at           BIGINT NOT NULL,
    state        TEXT NOT NULL,
    done         BIGINT NOT NULL,
    total        BIGINT NOT NULL,
    PRIMARY KEY (run_id, id)
);
