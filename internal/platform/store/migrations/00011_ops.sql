-- This database's own row, which a backup leaves out. The blob storage is marked with the id.
CREATE TABLE install (
    id           TEXT NOT NULL,
    -- When a process last set out to collect unnamed blobs.
    collected_at BIGINT NOT NULL
);
INSERT INTO install (id, collected_at) VALUES ('${RANDOM}', 0);

-- Who started an unfinished run, in JSON, so that another process works with the same reach.
ALTER TABLE runs ADD COLUMN caller ${BYTES};
-- The W3C traceparent of the call that started it, while traces are on.
ALTER TABLE runs ADD COLUMN trace TEXT NOT NULL DEFAULT '';
-- A run whose attempt is 0 waits for a worker.
CREATE INDEX runs_waiting ON runs (kind, org, id) WHERE attempt = 0 AND finished_at = 0;

-- An attempt at a run that other processes may take parts of.
CREATE TABLE run_shares (
    id         TEXT PRIMARY KEY,
    run_id     TEXT NOT NULL,
    attempt    INTEGER NOT NULL,
    org        TEXT NOT NULL,
    kind       TEXT NOT NULL,
    parts      INTEGER NOT NULL,
    -- How many of the parts have been taken.
    taken      INTEGER NOT NULL,
    offered_at BIGINT NOT NULL,
    input      ${BYTES} NOT NULL
);

-- A part that another process has done. Its output is the blob of this hash.
CREATE TABLE run_parts (
    share_id TEXT NOT NULL REFERENCES run_shares (id) ON DELETE CASCADE,
    number   INTEGER NOT NULL,
    hash     TEXT NOT NULL,
    PRIMARY KEY (share_id, number)
);

CREATE INDEX series_versions_by_org ON series_versions (org, hash, bytes);
