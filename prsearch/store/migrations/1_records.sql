-- One row.
CREATE TABLE state (
    identity TEXT NOT NULL,             -- random; it begins every revision of this store
    published TEXT NOT NULL DEFAULT '', -- the revision that the index is known to have reached
    attempted TEXT NOT NULL DEFAULT '', -- the one that it may have reached since
    pulls INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    path BLOB UNIQUE, -- bytes, since a path need not be Unicode; null for a forge
    repo TEXT,
    pulls INTEGER NOT NULL DEFAULT 0,
    refreshed TEXT,
    error TEXT
);

-- What is read as one piece: a file, a clone, or one payload of a forge.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES sources,
    location BLOB NOT NULL UNIQUE,
    stamp TEXT NOT NULL DEFAULT '', -- while it stays the same, so do the records
    cursor TEXT,
    problems BLOB
);
CREATE INDEX files_by_source ON files (source);
CREATE INDEX files_with_problems ON files (source) WHERE problems IS NOT NULL;

CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files,
    source INTEGER NOT NULL, -- the file's, repeated so that one index says who knows a pull request
    digest BLOB NOT NULL,
    own TEXT NOT NULL,  -- the id that the record gives itself
    pull TEXT NOT NULL, -- the same, unless it is nameless and has joined another
    nameless INTEGER NOT NULL,
    likeness INTEGER,
    slot INTEGER NOT NULL,
    data BLOB NOT NULL
);
CREATE INDEX records_by_file ON records (file, slot, digest);
CREATE INDEX records_by_pull ON records (pull, source);
CREATE INDEX records_by_likeness ON records (likeness, nameless);

-- A record undoes the records whose `names` hold one of its `undoes` keys.
CREATE TABLE names (
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    key INTEGER NOT NULL,
    PRIMARY KEY (record, key)
) WITHOUT ROWID;
CREATE INDEX names_by_key ON names (key);

CREATE TABLE undoes (
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    key INTEGER NOT NULL,
    PRIMARY KEY (record, key)
) WITHOUT ROWID;
CREATE INDEX undoes_by_key ON undoes (key);

-- The pull requests that the index has yet to learn about, in the order of their last change.
CREATE TABLE pending (
    turn INTEGER PRIMARY KEY AUTOINCREMENT,
    pull TEXT NOT NULL UNIQUE,
    existed INTEGER NOT NULL
);

-- How far the sync of each repository has come.
CREATE TABLE mirror_cursors (
    source TEXT NOT NULL PRIMARY KEY REFERENCES sources (name) ON DELETE CASCADE,
    cursor BLOB NOT NULL
);

-- What a forge sent, so that new readers apply without a new sync.
CREATE TABLE mirror_pulls (
    source TEXT NOT NULL REFERENCES sources (name) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    updated REAL NOT NULL, -- as it was last listed
    fetched REAL,          -- the payload holds all that happened before; null for a summary
    wanted INTEGER,        -- null when it is current, -1 when it lacks a part, else the failed fetches
    payload BLOB NOT NULL,
    PRIMARY KEY (source, number)
);
CREATE INDEX mirror_wanted ON mirror_pulls (source, wanted, updated DESC) WHERE wanted IS NOT NULL;
CREATE INDEX mirror_fetched ON mirror_pulls (source, fetched);

INSERT INTO state (identity) VALUES (lower(hex(randomblob(8))));
