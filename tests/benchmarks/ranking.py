"""MRR@10 and recall of the search box and of `similar`, beside SQLite FTS5.

    python -m tests.benchmarks.ranking CASES.jsonl --index DIR [--config FILE] [--among QUERY]

A case is a line such as {"set": "fixes", "text": "...", "answers": [96], "itself": 94}, where the
numbers are pull requests' and "itself" is optional. Even lines are for tuning, odd ones held out.
"""

import argparse
import json
import re
import sqlite3
from collections import defaultdict
from pathlib import Path
from statistics import mean

import prsearch
from tests.benchmarks.tables import print_table

DEPTH = 10


def fts5_ranker(pulls):
    """Any word, BM25, on the same cleaned text."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE t USING fts5(title, body, comments, tokenize=porter)")
    database.executemany(
        "INSERT INTO t (rowid, title, body, comments) VALUES (?, ?, ?, ?)",
        ((p.number, p.title, p.body, "\n".join(c.body for c in p.comments)) for p in pulls),
    )

    def rank(text):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", text)) or '""'
        query = "SELECT rowid FROM t WHERE t MATCH ? ORDER BY bm25(t, 5, 2, 0.5) LIMIT ?"
        return [number for (number,) in database.execute(query, [words, DEPTH + 1])]

    return rank


def rankers(index, among, baselines):
    def similar(text):
        return [hit.pull.number for hit in index.similar(text, query=among, limit=DEPTH + 1).hits]

    def search(text):
        query = " ".join([*re.findall(r"\w+", text.lower()), among])
        return [hit.pull.number for hit in index.search(query, limit=DEPTH + 1).hits]

    def box(text):
        try:
            hits = index.search(f"{text} {among}", limit=DEPTH + 1, facets=False, close=True).hits
        except prsearch.QueryError:
            return []
        return [hit.pull.number for hit in hits]

    yield "search box", box
    yield f"similar, {index.similar('mode').mode}", similar
    if baselines:
        yield "search, all words", search
        yield "FTS5, any word", fts5_ranker(index.scan(among))


def reciprocal_rank(case, numbers):
    top = [number for number in numbers if number != case.get("itself")][:DEPTH]
    return next((1 / rank for rank, number in enumerate(top, 1) if number in case["answers"]), 0)


def evaluate(name, rank, cases):
    by_set = defaultdict(list)
    for line, case in enumerate(cases):
        by_set[case["set"]].append((line % 2, reciprocal_rank(case, rank(case["text"]))))
    for task, results in by_set.items():
        halves = [[score for half, score in results if half in kept] for kept in ([0, 1], [0], [1])]
        figures = [mean(scores or [0]) for scores in halves] + [mean(map(bool, halves[0]))]
        yield [name, task, *(f"{figure:.3f}" for figure in figures)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--index")
    parser.add_argument("--config")
    parser.add_argument("--among", default="", help="a filter, such as repo:owner/name")
    parser.add_argument("--no-baselines", dest="baselines", action="store_false")
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.cases.read_bytes().splitlines() if line.strip()]
    with prsearch.open_index(options.index, config=options.config) as index:
        rows = [
            row
            for name, rank in rankers(index, options.among, options.baselines)
            for row in evaluate(name, rank, cases)
        ]
    print_table(["ranker", "task", "MRR@10", "tuning half", "held-out half", "recall@10"], rows)


if __name__ == "__main__":
    main()
