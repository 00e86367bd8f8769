"""SQLite FTS5 as a contender, and as the script that a maintainer might write instead of prsearch.

python -m tests.benchmarks.fts5 GITHUB-METADATA-BACKUP.jsonl.xz FOLDER
"""

import json
import lzma
import sqlite3
import sys
from datetime import datetime
from pathlib import Path

WEIGHTS = {"title": 5.0, "body": 1.1, "comments": 0.4}
_WEIGHTS = ", ".join(map(str, WEIGHTS.values()))
SNIPPET = "snippet(texts, -1, '[', ']', '…', 32)"


class Fts5Index:
    SCHEMA = """
        CREATE TABLE pulls (key INTEGER PRIMARY KEY, id, author TEXT, outcome TEXT, date INTEGER);
        CREATE TABLE labels (key INTEGER, label TEXT, PRIMARY KEY (key, label)) WITHOUT ROWID;
        CREATE VIRTUAL TABLE texts USING fts5(
            title, body, comments, tokenize='porter unicode61' {options}
        );
        INSERT INTO texts (texts, rank) VALUES ('rank', 'bm25({weights})');
    """
    INDEXES = """
        CREATE INDEX by_author ON pulls (author);
        CREATE INDEX by_label ON labels (label);
        INSERT INTO texts (texts) VALUES ('optimize');
        ANALYZE;
    """
    # The text is matched once, and counted from a table of the matches.
    FACETS = """
        WITH found AS MATERIALIZED (SELECT key, author, outcome {source})
        SELECT 'total', NULL, count(*) FROM found
        UNION ALL SELECT * FROM (SELECT 'author', author, count(*) FROM found
                                 GROUP BY 2 ORDER BY 3 DESC LIMIT 10)
        UNION ALL SELECT 'outcome', outcome, count(*) FROM found GROUP BY 2
        UNION ALL SELECT * FROM (SELECT 'label', label, count(*) FROM found CROSS JOIN labels
                                 USING (key) GROUP BY 2 ORDER BY 3 DESC LIMIT 10)
    """

    def __init__(self, folder):
        self.database = sqlite3.connect(folder / "fts5.sqlite")
        self.database.executescript("PRAGMA mmap_size = 2000000000; PRAGMA temp_store = MEMORY")

    def load(self, rows, options=""):
        run = self.database.execute
        self.database.executescript(self.SCHEMA.format(options=options, weights=_WEIGHTS))
        for key, row in enumerate(rows):
            row["key"] = key
            run("INSERT INTO pulls VALUES (:key, :id, :author, :outcome, :date)", row)
            run(
                "INSERT INTO texts (rowid, title, body, comments) "
                "VALUES (:key, :title, :body, :comments)",
                row,
            )
            for label in set(row["label"]):
                run("INSERT INTO labels VALUES (?, ?)", [key, label])
        self.database.executescript(self.INDEXES)

    def count(self, q, snippets=False):
        text = [f'"{word}"' for word in (*q.words, " ".join(q.phrase)) if word]
        text += [f'"{q.prefix}"*'] if q.prefix else []
        conditions = {
            "texts MATCH :text": q.has_text,
            "author = :author": q.author,
            "key IN (SELECT key FROM labels WHERE label = :label)": q.label,
            "date BETWEEN {} AND {}".format(*q.seconds if q.year else (0, 0)): q.year,
        }
        tables = "texts CROSS JOIN pulls ON key = texts.rowid" if q.has_text else "pulls"
        source = f"FROM {tables} WHERE " + " AND ".join(sql for sql, on in conditions.items() if on)
        match = " ".join(text) + (f' NOT "{q.without}"' if q.without else "")
        values = {"text": match, "author": q.author, "label": q.label}
        shown = f"title, {SNIPPET}" if snippets and q.has_text else "title, body, comments"
        run = self.database.execute
        # `rank` scores every match before any filter, and another order makes a snippet of each.
        if q.by_date or q.year:
            order = "date DESC" if q.by_date else f"bm25(texts, {_WEIGHTS})"
            which = "texts MATCH :text AND rowid = :key" if SNIPPET in shown else "rowid = :key"
            for (key,) in run(f"SELECT key {source} ORDER BY {order} LIMIT 10", values):
                run(f"SELECT {shown} FROM texts WHERE {which}", values | {"key": key}).fetchall()
        else:
            run(f"SELECT {shown} {source} ORDER BY rank LIMIT 10", values).fetchall()
        return run(self.FACETS.format(source=source), values).fetchall()[0][2]

    def whole(self, question):
        return self.count(question, snippets=True)


def backup_rows(path):
    with lzma.open(path) as lines:
        for item in map(json.loads, lines):
            pull = item["pull"]
            yield {
                "id": pull["number"],
                "title": pull["title"],
                "body": pull.get("body"),
                "comments": "\n".join(
                    c.get("body") or "" for c in item["events"] + item["comments"]
                ),
                "author": (pull.get("user") or {}).get("login"),
                "label": [label["name"] for label in pull.get("labels") or []],
                "outcome": "merged" if pull.get("merged_at") else pull["state"],
                "date": datetime.fromisoformat(pull["created_at"]).timestamp(),
            }


if __name__ == "__main__":
    Fts5Index(Path(sys.argv[2])).load(backup_rows(sys.argv[1]))
