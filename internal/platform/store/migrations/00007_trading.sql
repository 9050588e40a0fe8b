-- Every change to an account, its orders, fills and deployments is made under that account's lock.
CREATE TABLE accounts (
    id           TEXT PRIMARY KEY,
    org          TEXT NOT NULL REFERENCES organisations (name),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    name         TEXT NOT NULL,
    -- What an admin has set, in JSON, and the broker's credentials, encrypted.
    profile      TEXT NOT NULL,
    secrets      ${BYTES},
    -- Cash, positions and the day's totals, in JSON. They follow from the fills.
    balance      TEXT NOT NULL,
    -- When a worker must next look at it, or 0.
    due_at       BIGINT NOT NULL DEFAULT 0,
    UNIQUE (workspace_id, name)
);

-- The account that serves a caller who names none, where it is not the workspace's first.
CREATE TABLE default_accounts (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    owner        TEXT NOT NULL,
    account_id   TEXT NOT NULL REFERENCES accounts (id),
    PRIMARY KEY (workspace_id, owner)
);

-- An organisation's kill switch, in JSON.
CREATE TABLE trading_halts (
    org    TEXT PRIMARY KEY REFERENCES organisations (name),
    switch TEXT NOT NULL
);

-- The journal. An order is here before any broker hears of it.
CREATE TABLE orders (
    id            TEXT PRIMARY KEY,
    account_id    TEXT NOT NULL REFERENCES accounts (id),
    deployment_id TEXT NOT NULL,
    -- The first order of the call that made it, and on that one a hash of what was asked and by whom.
    batch         TEXT NOT NULL,
    print         TEXT NOT NULL,
    broker_id     TEXT NOT NULL,
    symbol        TEXT NOT NULL,
    status        TEXT NOT NULL,
    -- 1 until the order has ended.
    open          INTEGER NOT NULL,
    -- The whole order, in JSON.
    body          TEXT NOT NULL
);
CREATE INDEX orders_by_account ON orders (account_id, id);
CREATE INDEX orders_open ON orders (account_id, open, id) WHERE open = 1;
CREATE INDEX orders_by_print ON orders (print, id) WHERE print <> '';
CREATE INDEX orders_by_deployment ON orders (deployment_id, id) WHERE deployment_id <> '';
CREATE INDEX orders_by_broker_id ON orders (broker_id) WHERE broker_id <> '';

-- Each change to an account's cash or positions. Amounts are decimals, as text.
CREATE TABLE fills (
    account_id    TEXT NOT NULL REFERENCES accounts (id),
    id            TEXT NOT NULL,
    order_id      TEXT NOT NULL,
    deployment_id TEXT NOT NULL,
    kind          TEXT NOT NULL,
    symbol        TEXT NOT NULL,
    exchange      TEXT NOT NULL,
    product       TEXT NOT NULL,
    change        TEXT NOT NULL,
    price         TEXT NOT NULL,
    fee           TEXT NOT NULL,
    cash          TEXT NOT NULL,
    at            BIGINT NOT NULL,
    PRIMARY KEY (account_id, id)
);

-- What reconciliation has found and a person should see. Each subject is reported once.
CREATE TABLE incidents (
    id          TEXT PRIMARY KEY,
    account_id  TEXT NOT NULL REFERENCES accounts (id),
    kind        TEXT NOT NULL,
    subject     TEXT NOT NULL,
    message     TEXT NOT NULL,
    -- For an outside order, the side, quantity and symbol that an unknown order must have to be it.
    likeness    TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    resolved_at BIGINT NOT NULL DEFAULT 0,
    resolved_by TEXT NOT NULL DEFAULT '',
    note        TEXT NOT NULL DEFAULT '',
    UNIQUE (account_id, kind, subject)
);

CREATE TABLE approvals (
    id           TEXT PRIMARY KEY,
    org          TEXT NOT NULL,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    account_id   TEXT NOT NULL REFERENCES accounts (id),
    kind         TEXT NOT NULL,
    mode         TEXT NOT NULL,
    -- A pending one whose time has passed is expired, whatever this says.
    state        TEXT NOT NULL,
    summary      TEXT NOT NULL,
    reason       TEXT NOT NULL,
    strategy_id  TEXT NOT NULL,
    -- The last day of history that it reveals to whoever is not an approver.
    through      TEXT NOT NULL,
    requested_by TEXT NOT NULL,
    session_id   TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL,
    decided_by   TEXT NOT NULL DEFAULT '',
    decided_at   BIGINT NOT NULL DEFAULT 0,
    note         TEXT NOT NULL DEFAULT '',
    -- The deployment that it became.
    deployment_id TEXT NOT NULL DEFAULT '',
    -- Exactly what is approved, and the result over the holdout period, in JSON.
    subject      ${BYTES} NOT NULL,
    holdout      ${BYTES}
);
CREATE INDEX approvals_by_workspace ON approvals (workspace_id, id);

CREATE TABLE deployments (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    account_id   TEXT NOT NULL REFERENCES accounts (id),
    approval_id  TEXT NOT NULL UNIQUE REFERENCES approvals (id),
    strategy_id  TEXT NOT NULL,
    stopped      BOOLEAN NOT NULL DEFAULT FALSE,
    -- When a worker must next act for it, or 0.
    due_at       BIGINT NOT NULL DEFAULT 0,
    -- The engine's state and the work in hand, in JSON.
    progress     TEXT NOT NULL
);
CREATE INDEX deployments_by_workspace ON deployments (workspace_id, id);
CREATE INDEX deployments_due ON deployments (due_at) WHERE due_at > 0;

-- A deployment's equity at each bar that it has acted on.
CREATE TABLE deployment_bars (
    deployment_id TEXT NOT NULL REFERENCES deployments (id),
    at            BIGINT NOT NULL,
    date          TEXT NOT NULL,
    equity        DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (deployment_id, at)
);

-- When a process that keeps deployments going was last alive. It has one row.
CREATE TABLE trading_workers (
    id      INTEGER PRIMARY KEY,
    seen_at BIGINT NOT NULL
);

-- Notices that wait to be delivered.
CREATE TABLE notices (
    id       TEXT NOT NULL,
    channel  TEXT NOT NULL,
    body     ${BYTES} NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at   BIGINT NOT NULL,
    PRIMARY KEY (id, channel)
);
