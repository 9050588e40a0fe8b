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
    cells      ${BYTES}
);
CREATE INDEX sweeps_by_org ON sweeps (org, bytes);
