-- The series that each symbol now stands for. Its bars are the blob named by hash.
CREATE TABLE series (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    symbol       TEXT NOT NULL,
    bar_interval TEXT NOT NULL,
    hash         TEXT NOT NULL,
    source       TEXT NOT NULL,
    adjustment   TEXT NOT NULL,
    -- Empty where it is not known.
    currency     TEXT NOT NULL,
    bars         BIGINT NOT NULL,
    -- The ISO 8601 times of the first and last bar.
    first_bar    TEXT NOT NULL,
    last_bar     TEXT NOT NULL,
    -- How and when it was fetched, as JSON. Empty for an import.
    fetched      TEXT NOT NULL,
    PRIMARY KEY (workspace_id, symbol, bar_interval)
);

-- Every series that a workspace holds: those above, and those that a run has
-- pinned, which outlive a replacement or a deletion.
CREATE TABLE series_versions (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    hash         TEXT NOT NULL,
    org          TEXT NOT NULL,
    bytes        BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    pinned       BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (workspace_id, hash)
);

-- Blobs that have lost a version. Each is removed, unless another version names it.
CREATE TABLE series_released (
    org  TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (org, hash)
);

${WATCH series}
