CREATE TABLE strategies (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    name         TEXT NOT NULL,
    -- The newest version.
    version      INTEGER NOT NULL,
    UNIQUE (workspace_id, name)
);
CREATE INDEX strategies_by_workspace ON strategies (workspace_id, id);

-- A version is never changed or removed.
CREATE TABLE strategy_versions (
    strategy_id  TEXT NOT NULL REFERENCES strategies (id),
    version      INTEGER NOT NULL,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    spec_hash    TEXT NOT NULL,
    -- What lists show without reading the spec: its kind of rules and its symbols.
    kind         TEXT NOT NULL,
    subject      TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    -- The canonical JSON, whose SHA-256 is spec_hash.
    spec         ${BYTES} NOT NULL,
    PRIMARY KEY (strategy_id, version),
    UNIQUE (workspace_id, spec_hash)
);
