-- The people who sign in to the console. A removed one keeps a row, so that the audit trail can name them.
CREATE TABLE users (
    id            TEXT PRIMARY KEY,
    org           TEXT NOT NULL REFERENCES organisations (name),
    name          TEXT NOT NULL,
    role          TEXT NOT NULL,
    -- Argon2id, in the PHC format. Empty until the person has followed their invitation.
    password_hash TEXT NOT NULL DEFAULT '',
    -- The TOTP secret, encrypted with the install's secret.
    totp_secret   ${BYTES},
    -- The period of the last code accepted. No code of that period or an earlier one works again.
    totp_step     BIGINT NOT NULL DEFAULT 0,
    created_at    BIGINT NOT NULL,
    removed_at    BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX users_by_name ON users (name) WHERE removed_at = 0;
${WATCH users}

-- Every secret below is random, and is kept as its SHA-256.
CREATE TABLE invitations (
    hash       TEXT PRIMARY KEY,
    org        TEXT NOT NULL REFERENCES organisations (name),
    -- Empty in the link that creates an organisation's first admin.
    user_id    TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE recovery_codes (
    user_id TEXT NOT NULL REFERENCES users (id),
    hash    TEXT NOT NULL,
    PRIMARY KEY (user_id, hash)
);

CREATE TABLE sign_ins (
    hash       TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id),
    expires_at BIGINT NOT NULL
);
CREATE INDEX sign_ins_by_user ON sign_ins (user_id);

-- Failed attempts, by who made them and at what.
CREATE TABLE attempts (
    subject  TEXT PRIMARY KEY,
    failures INTEGER NOT NULL,
    last_at  BIGINT NOT NULL
);

-- A session's totals are read from the index alone.
DROP INDEX audit_by_session;
CREATE INDEX audit_by_session ON audit_events (org, session_id, id, status_code, duration_us) WHERE session_id <> '';

-- The documents that a stored reply draws on, joined by spaces. A repeat's event quotes them too.
ALTER TABLE idempotency ADD COLUMN quotes TEXT NOT NULL DEFAULT '';
