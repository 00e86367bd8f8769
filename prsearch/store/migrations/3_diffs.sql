-- The names on the changed lines of a clone's commits. A row outlasts its commit's records, which
-- are replaced whenever the readers change, so that no diff is read twice.
CREATE TABLE diffs (
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    slot INTEGER NOT NULL, -- that of the commit's records
    sha TEXT NOT NULL,
    data BLOB,             -- null if the clone lacked an object of it
    PRIMARY KEY (file, slot)
);
