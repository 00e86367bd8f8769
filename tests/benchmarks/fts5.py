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
    """
    INDEXES = """
        CREATE INDEX by_author ON pulls (author);
        CREATE INDEX by_label ON labels (label);
        INSERT INTO texts (texts) VALUES ('optimize');
        ANALYZE;
    """
    # The text is matched once, into a table that gives the total, the top ten and the facets.
    SEARCH = """
        WITH found AS MATERIALIZED (SELECT key, author, outcome, {order} AS place {source})
        SELECT 'total', NULL, count(*) FROM found
        UNION ALL SELECT * FROM (SELECT 'hit', key, place FROM found ORDER BY place LIMIT 10)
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
        self.database.executescript(self.SCHEMA.format(options=options))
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
        order = "-date" if q.by_date else f"bm25(texts, {_WEIGHTS})"
        run = self.database.execute
        rows = run(self.SEARCH.format(order=order, source=source), values).fetchall()
        if snippets and q.has_text:
            shown = f"SELECT title, {SNIPPET} FROM texts WHERE texts MATCH :text AND rowid = :key"
        else:
            shown = "SELECT title, body, comments FROM texts WHERE rowid = :key"
        for kind, key, _ in rows:
            if kind == "hit":
                run(shown, values | {"key": key}).fetchall()
        return rows[0][2]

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
