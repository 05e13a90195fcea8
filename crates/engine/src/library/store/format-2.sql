-- Storage format 2 adds links, private files, and a record of the patches that were written.

-- A link's blob is the target that it says.
ALTER TABLE tree_files ADD COLUMN link INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tree_files ADD COLUMN private INTEGER NOT NULL DEFAULT 0;

CREATE TABLE patches (hash TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
