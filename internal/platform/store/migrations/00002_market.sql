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
    PRIMARY KEY (workspace_id, symbol, bar_interval)
);

-- Every series that a workspace has held. It outlives a replacement or a
-- deletion, because old runs name the blob.
CREATE TABLE series_versions (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    hash         TEXT NOT NULL,
    org          TEXT NOT NULL,
    bytes        BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, hash)
);
