CREATE TABLE documents (
    seq          ${SERIAL},
    id           TEXT NOT NULL UNIQUE,
    org          TEXT NOT NULL,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    -- What makes two ingests one document: the hash of the content, with a connector's mapping.
    content      TEXT NOT NULL,
    external_id  TEXT NOT NULL,
    -- Sorted, and joined by commas.
    principals   TEXT NOT NULL,
    bytes        BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    -- The generations that added, replaced and erased it, or 0. Until it is added it is still being written.
    added        BIGINT NOT NULL DEFAULT 0,
    replaced     BIGINT NOT NULL DEFAULT 0,
    erased       BIGINT NOT NULL DEFAULT 0,
    -- All else, as JSON. NULL once erased.
    detail       ${BYTES}
);
CREATE INDEX documents_by_content ON documents (workspace_id, content);
CREATE INDEX documents_by_external_id ON documents (workspace_id, external_id);
CREATE INDEX documents_by_org ON documents (org, erased, replaced, added, bytes);
CREATE INDEX documents_unfinished ON documents (created_at) WHERE added = 0;
CREATE INDEX documents_to_drop ON documents (erased) WHERE erased > 0 AND bytes > 0;

-- A document's facts, subjects and pages are numbered from its seq times 2^24.
CREATE TABLE facts (
    id           ${KEY},
    subject      BIGINT NOT NULL,
    term         TEXT NOT NULL,
    -- Sorts an attribute's facts: the whole entity's first, then by period, latest first, then by standing.
    place        BIGINT NOT NULL,
    period       TEXT NOT NULL,
    period_start TEXT NOT NULL,
    period_end   TEXT NOT NULL,
    -- In lower case, each between two bars.
    qualifiers   TEXT NOT NULL,
    available_on TEXT NOT NULL,
    -- All else, as JSON.
    detail       ${BYTES} NOT NULL
);
CREATE INDEX facts_by_address ON facts (subject, term, place, period);

${WORDS page_words}

-- Every change to a workspace's documents. Corrections, rulings and packs are kept nowhere else.
CREATE TABLE document_generations (
    seq          ${SERIAL},
    id           TEXT NOT NULL,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    at           BIGINT NOT NULL,
    caller       TEXT NOT NULL,
    kind         TEXT NOT NULL,
    detail       ${BYTES} NOT NULL
);
CREATE INDEX document_generations_by_workspace ON document_generations (workspace_id, seq);

CREATE TABLE fact_attestations (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    -- The ids of the documents that it cites, each between two commas.
    documents    TEXT NOT NULL,
    as_of        TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    sha256       TEXT NOT NULL,
    -- The signed file. NULL once a document that it cites is erased.
    signed       ${BYTES}
);
CREATE INDEX fact_attestations_by_workspace ON fact_attestations (workspace_id, id);
