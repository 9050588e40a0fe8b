-- Codes, refresh tokens and client secrets are kept as their SHA-256. Lists are joined by '+'.
CREATE TABLE oauth_clients (
    -- Generated at registration, or else the URL of the client's metadata document.
    id          TEXT PRIMARY KEY,
    -- The checked metadata, as JSON.
    metadata    TEXT NOT NULL,
    secret_hash TEXT NOT NULL,
    created_at  BIGINT NOT NULL
);

-- Each organisation decides for itself about a client.
CREATE TABLE oauth_reviews (
    org       TEXT NOT NULL REFERENCES organisations (name),
    client_id TEXT NOT NULL REFERENCES oauth_clients (id),
    state     TEXT NOT NULL,
    PRIMARY KEY (client_id, org)
);

-- A grant is one consent. Every token that follows from it ends with it.
CREATE TABLE oauth_grants (
    id         TEXT PRIMARY KEY,
    org        TEXT NOT NULL REFERENCES organisations (name),
    user_id    TEXT NOT NULL REFERENCES users (id),
    client_id  TEXT NOT NULL REFERENCES oauth_clients (id),
    -- The client's name at the time, for the audit trail.
    name       TEXT NOT NULL,
    scopes     TEXT NOT NULL,
    workspaces TEXT NOT NULL,
    accounts   TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    renewed_at BIGINT NOT NULL DEFAULT 0,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX oauth_grants_by_org ON oauth_grants (org, expires_at);
CREATE INDEX oauth_grants_by_client ON oauth_grants (client_id);

-- A code or a refresh token: each is exchanged once. Only a code has a redirect_uri and a challenge.
CREATE TABLE oauth_tickets (
    hash         TEXT PRIMARY KEY,
    grant_id     TEXT NOT NULL REFERENCES oauth_grants (id),
    redirect_uri TEXT NOT NULL DEFAULT '',
    challenge    TEXT NOT NULL DEFAULT '',
    expires_at   BIGINT NOT NULL,
    used_at      BIGINT NOT NULL DEFAULT 0
);

-- The client assertions that have been accepted and have not yet expired.
CREATE TABLE oauth_assertions (
    hash       TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

-- The newest key signs access tokens. Its private half is encrypted with the install's secret.
CREATE TABLE oauth_keys (
    id         TEXT PRIMARY KEY,
    wrapped    ${BYTES} NOT NULL,
    created_at BIGINT NOT NULL
);

-- An organisation has a row while its remote kill switch is engaged.
CREATE TABLE oauth_halts (
    org TEXT PRIMARY KEY REFERENCES organisations (name),
    at  BIGINT NOT NULL
);

${WATCH oauth_grants}
${WATCH oauth_reviews}
