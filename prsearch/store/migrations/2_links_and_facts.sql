-- The versions of the code that made the keys and links. They are made again when it differs.
ALTER TABLE state ADD COLUMN versions TEXT NOT NULL DEFAULT '';
-- The key under which e-mail addresses are hashed.
ALTER TABLE state ADD COLUMN secret BLOB;
UPDATE state SET secret = randomblob(16);

ALTER TABLE sources ADD COLUMN unfinished TEXT;

ALTER TABLE records RENAME COLUMN likeness TO fingerprint;
DROP INDEX records_by_likeness;
CREATE INDEX records_by_fingerprint ON records (fingerprint, nameless);

-- A record links to the records whose `names` hold the key.
CREATE TABLE links (
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    kind TEXT NOT NULL,
    key INTEGER NOT NULL,
    PRIMARY KEY (record, kind, key)
) WITHOUT ROWID;
CREATE INDEX links_by_key ON links (key);
INSERT INTO links SELECT record, 'reverts', key FROM undoes;
DROP TABLE undoes;

-- What each pull request tells one of its repository's tables, and what the table tells it.
CREATE TABLE facts (
    repo TEXT NOT NULL,
    topic TEXT NOT NULL, -- the table's name
    pull TEXT NOT NULL,
    given BLOB NOT NULL,
    learned BLOB,
    PRIMARY KEY (repo, topic, pull)
) WITHOUT ROWID;
CREATE INDEX facts_by_pull ON facts (pull);
