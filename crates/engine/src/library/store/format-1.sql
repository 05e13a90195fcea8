-- Storage format 1, which docs/storage.md describes. A release never edits this file; it adds a migration.
-- Times are milliseconds since 1970. Large columns come last, so that reading the others skips them.

CREATE TABLE blobs (
    id    INTEGER PRIMARY KEY,
    hash  TEXT NOT NULL UNIQUE,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE trees (
    id   INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE tree_files (
    tree       INTEGER NOT NULL REFERENCES trees ON DELETE CASCADE,
    path       TEXT NOT NULL,
    blob       INTEGER NOT NULL REFERENCES blobs,
    executable INTEGER NOT NULL,
    PRIMARY KEY (tree, path)
) STRICT, WITHOUT ROWID;
CREATE INDEX tree_files_by_blob ON tree_files (blob);

CREATE TABLE projects (
    key           INTEGER PRIMARY KEY,
    id            TEXT NOT NULL UNIQUE,
    recency       INTEGER NOT NULL UNIQUE,
    name          TEXT NOT NULL,
    folded_name   TEXT NOT NULL,
    named_by_user INTEGER NOT NULL DEFAULT 0,
    kind          TEXT NOT NULL,
    language      TEXT,
    framework     TEXT,
    starred       INTEGER NOT NULL DEFAULT 0,
    head          INTEGER,
    verdict       TEXT NOT NULL DEFAULT 'stopped',
    created_at    INTEGER NOT NULL,
    updated_at    INTEGER NOT NULL,
    trashed_at    INTEGER,
    description   TEXT NOT NULL
) STRICT;
CREATE INDEX projects_by_name ON projects (folded_name);
CREATE INDEX projects_in_trash ON projects (recency) WHERE trashed_at IS NOT NULL;

CREATE TABLE tags (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    tag     TEXT NOT NULL COLLATE NOCASE,
    PRIMARY KEY (project, tag)
) STRICT, WITHOUT ROWID;

CREATE TABLE versions (
    project       INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    number        INTEGER NOT NULL,
    parent        INTEGER,
    origin        TEXT NOT NULL,
    tree          INTEGER NOT NULL REFERENCES trees,
    rendered      INTEGER REFERENCES trees,
    run           TEXT,
    model         TEXT,
    template_hash TEXT,
    format        INTEGER NOT NULL,
    created_at    INTEGER NOT NULL,
    standing      TEXT NOT NULL,
    spend         TEXT,
    note          TEXT NOT NULL,
    prompt        TEXT NOT NULL,
    plan          TEXT,
    assessment    TEXT NOT NULL,
    PRIMARY KEY (project, number)
) STRICT;
CREATE INDEX versions_by_tree ON versions (tree);
CREATE INDEX versions_by_rendered ON versions (rendered);

CREATE TABLE runs (
    key              INTEGER PRIMARY KEY,
    id               TEXT NOT NULL UNIQUE,
    project          INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    state            TEXT NOT NULL,
    claim            TEXT NOT NULL,
    cancel_requested INTEGER NOT NULL DEFAULT 0,
    base_version     INTEGER,
    version          INTEGER,
    templates        INTEGER NOT NULL REFERENCES trees,
    draft            INTEGER REFERENCES trees,
    elapsed_ms       INTEGER NOT NULL DEFAULT 0,
    started_at       INTEGER NOT NULL,
    spend            TEXT,
    error            TEXT,
    prompt           TEXT NOT NULL,
    plan             TEXT,
    request          TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_project ON runs (project);
CREATE INDEX runs_by_state ON runs (state);
CREATE INDEX runs_by_templates ON runs (templates);
CREATE INDEX runs_by_draft ON runs (draft);

CREATE TABLE steps (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    kind     TEXT NOT NULL,
    spend    TEXT,
    result   TEXT NOT NULL,
    PRIMARY KEY (run, position)
) STRICT;

CREATE TABLE events (
    run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    seq   INTEGER NOT NULL,
    event TEXT NOT NULL,
    PRIMARY KEY (run, seq)
) STRICT;

CREATE TABLE folders (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    path    TEXT NOT NULL,
    source  INTEGER NOT NULL,
    base    INTEGER REFERENCES trees,
    pending INTEGER REFERENCES trees,
    used_at INTEGER NOT NULL,
    UNIQUE (project, path)
) STRICT;
CREATE INDEX folders_by_path ON folders (path);
CREATE INDEX folders_by_base ON folders (base);
CREATE INDEX folders_by_pending ON folders (pending);

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE plans (key TEXT NOT NULL UNIQUE, plan TEXT NOT NULL) STRICT;

CREATE TABLE revision (value INTEGER NOT NULL) STRICT;
INSERT INTO revision VALUES (0);

-- A row's id is its project's recency, so matches come newest first and a page needs no sort.
-- It keeps its own copy of the words: the option that would save it makes the table unreadable before SQLite 3.43.
CREATE VIRTUAL TABLE search USING fts5 (name, rest, columnsize = 0, tokenize = 'ascii', prefix = '1 2 3');
