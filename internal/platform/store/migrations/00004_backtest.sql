-- What a finished backtest keeps beside its run's result. Its curves and files
-- follow from these orders and the series named, and are never stored.
CREATE TABLE backtests (
    run_id       TEXT PRIMARY KEY REFERENCES runs (id),
    org          TEXT NOT NULL,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    strategy_id  TEXT NOT NULL,
    version      INTEGER NOT NULL,
    -- The period asked for, and the last day of history that the result reveals.
    start_day    TEXT NOT NULL,
    end_day      TEXT NOT NULL,
    as_of        TEXT NOT NULL,
    through      TEXT NOT NULL,
    -- The size of the orders, for the quota on stored bytes.
    bytes        BIGINT NOT NULL,
    -- The run as get_strategy lists it, in JSON.
    brief        ${BYTES} NOT NULL,
    -- The series read, in JSON, and the orders. Where NULL, each is the blob named by its hash.
    inputs_hash  TEXT NOT NULL,
    orders_hash  TEXT NOT NULL,
    inputs       ${BYTES},
    orders       ${BYTES},
    -- The blob of the facts that it read, or empty.
    facts_hash   TEXT NOT NULL,
    FOREIGN KEY (strategy_id, version) REFERENCES strategy_versions (strategy_id, version)
);
CREATE INDEX backtests_by_strategy ON backtests (strategy_id, run_id, through);
CREATE INDEX backtests_by_org ON backtests (org, bytes);

-- The cells of a finished sweep. Where NULL, they are the blob named by their hash.
CREATE TABLE sweeps (
    run_id     TEXT PRIMARY KEY REFERENCES runs (id),
    org        TEXT NOT NULL,
    bytes      BIGINT NOT NULL,
    cells_hash TEXT NOT NULL,
    cells      ${BYTES},
    facts_hash TEXT NOT NULL
);
CREATE INDEX sweeps_by_org ON sweeps (org, bytes);

-- The variants tried on one set of series up to one day. In these four tables, a
-- list of numbers is sorted, and takes 8 little-endian bytes for each.
CREATE TABLE trial_pools (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    id           BIGINT NOT NULL,
    -- A hash of the series and the day.
    name         TEXT NOT NULL,
    through      TEXT NOT NULL,
    variants     BIGINT NOT NULL DEFAULT 0,
    -- How many have a Sharpe ratio, its mean, and the sum of squared distances from that.
    measured     BIGINT NOT NULL DEFAULT 0,
    mean         DOUBLE PRECISION NOT NULL DEFAULT 0,
    squares      DOUBLE PRECISION NOT NULL DEFAULT 0,
    -- The revision of trial_marks up to which neighbours lists the pools that share a mark.
    checked      BIGINT NOT NULL DEFAULT 0,
    neighbours   ${BYTES},
    -- How trial_keys is laid out, in JSON.
    segments     ${BYTES},
    PRIMARY KEY (workspace_id, id),
    UNIQUE (workspace_id, name)
);

-- The hashes of a pool's symbols, and of its series' families.
CREATE TABLE trial_marks (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    pool         BIGINT NOT NULL,
    -- It becomes the workspace's highest whenever marks are added.
    revision     BIGINT NOT NULL,
    marks        ${BYTES} NOT NULL,
    PRIMARY KEY (workspace_id, pool),
    UNIQUE (workspace_id, revision)
);

-- The hashes of a pool's variants.
CREATE TABLE trial_keys (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    pool         BIGINT NOT NULL,
    page         BIGINT NOT NULL,
    members      ${BYTES} NOT NULL,
    PRIMARY KEY (workspace_id, pool, page)
);

-- Each series that has been traded, with the prints by which an altered copy is known.
CREATE TABLE trial_series (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    hash         TEXT NOT NULL,
    families     ${BYTES} NOT NULL,
    prints       ${BYTES} NOT NULL,
    PRIMARY KEY (workspace_id, hash)
);
