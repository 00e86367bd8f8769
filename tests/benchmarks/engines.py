"""Build and question each contender, each step in a process of its own."""

import pickle
import sys
import time
from itertools import chain, product
from pathlib import Path

import numpy as np

import prsearch
from tests.benchmarks import questions
from tests.benchmarks.processes import keep_to_one_core, measure, megabytes_in
from tests.benchmarks.tables import print_table

# Stock Whoosh takes seconds over some questions, so it gets only the first few of each kind.
SLOW, SLOW_PER_KIND = "whoosh", 5
TASKS = ("count", "whole")


def compare(work, data, names, cluster_config, check):
    """Print the tables, and return each contender's measurements."""
    with prsearch.open_index(data) as index:
        step = max(1, index.count("") // 3000)
        asked = questions.draw([p for n, p in enumerate(index.scan("")) if n % step == 0])
    (work / "questions").write_bytes(pickle.dumps(asked))
    results = {}
    for name in names:
        # With nothing to compare a build with, the product's own index will do.
        folder = work / name if names != ["prsearch"] else data
        child = [sys.executable, "-m", __name__, name, folder, work, data, cluster_config or ""]
        results[name] = {}
        if folder != data:
            build = measure(*child, "build")
            results[name]["build"] = float(build.output), build.megabytes, megabytes_in(folder)
        for task in TASKS:
            measure(*child, task)
            results[name] |= pickle.loads((work / "answers").read_bytes())
    _print(asked, results)
    if check:
        _check_totals(data, asked, results)
    return results


def percentile(times, rank=50, per_kind=None):
    return float(np.percentile([t for each in times.values() for t in each[:per_kind]], rank))


def _print(asked, results):
    builds = [[name, *map(round, r["build"])] for name, r in results.items() if "build" in r]
    if builds:
        print_table(["engine", "build on one core, s", "peak MB", "size MB"], builds)
    for task in TASKS:
        names = [name for name in results if (task, "warm") in results[name]]
        rows = [
            [kind, *(_spread({kind: results[n][task, "warm"][kind]}) for n in names)]
            for kind in asked
        ]
        rows += [
            [f"all, {use}", *(_spread(results[n][task, use]) for n in names)]
            for use in ("warm", "first use")
        ]
        print_table([f"{task}: median / p95 / slowest, ms", *names], rows)


def _spread(times):
    figures = (percentile(times, rank) for rank in (50, 95, 100))
    return " / ".join(f"{figure:.{1 if figure < 20 else 0}f}" for figure in figures)


def _check_totals(data, asked, results):
    """Only ours must agree: the others cut words in their own ways."""
    everything = set(chain.from_iterable(asked.values()))
    with prsearch.open_index(data) as index:
        wanted = questions.count_by_brute_force(index.scan(""), everything)
    rows = []
    for name, task in product(results, TASKS):
        if totals := results[name].get((task, "totals")):
            wrong = [str(q) for q, total in totals.items() if total != wanted[q]]
            if wrong and name in ("prsearch", "opensearch"):
                raise SystemExit(f"{name} disagrees with the brute-force count on {wrong}")
            share = sum(totals.values()) / sum(wanted[q] for q in totals)
            rows.append([f"{name}, {task}", len(totals), len(wrong), f"{share:.0%}"])
    print_table(["against a brute-force count", "totals", "that differ", "matches found"], rows)


def _contender(name, folder, cluster_config):
    from tests.benchmarks import contenders

    folder.mkdir(exist_ok=True)
    if name == "opensearch":
        return contenders.Prsearch(folder, Path(cluster_config))
    kinds = {
        "prsearch": contenders.Prsearch,
        "whoosh": contenders.StockWhoosh,
        "fts5": contenders.Fts5,
        "tantivy": contenders.Tantivy,
    }
    return kinds[name](folder)


def _build(contender, data):
    """The seconds that the engine takes, without those spent fetching its input."""
    fetching = 0

    def timed(pulls):
        nonlocal fetching
        asked = time.perf_counter()
        for pull in pulls:
            fetching += time.perf_counter() - asked
            yield pull
            asked = time.perf_counter()

    with prsearch.open_index(data) as index:
        pulls = index.scan("")
        started = time.perf_counter()
        contender.build(timed(pulls))
        return time.perf_counter() - started - fetching


def _ask(contender, task, asked, per_kind):
    if not hasattr(contender, task):
        return {}
    answers = {(task, "totals"): {}}
    for use in ("first use", "warm"):
        times = answers[task, use] = {kind: [] for kind in asked}
        for kind, some in asked.items():
            for question in some[:per_kind]:
                started = time.perf_counter()
                answers[task, "totals"][question] = getattr(contender, task)(question)
                times[kind].append(1000 * (time.perf_counter() - started))
    return answers


def _child(name, folder, work, data, cluster_config, step):
    keep_to_one_core()
    work = Path(work)
    contender = _contender(name, Path(folder), cluster_config)
    if step == "build":
        print(_build(contender, data))
    else:
        asked = pickle.loads((work / "questions").read_bytes())
        answers = _ask(contender, step, asked, SLOW_PER_KIND if name == SLOW else None)
        (work / "answers").write_bytes(pickle.dumps(answers))


if __name__ == "__main__":
    _child(*sys.argv[1:])
