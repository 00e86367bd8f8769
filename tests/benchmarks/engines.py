"""Build and question each contender, each step in a process of its own."""

import pickle
import sys
import time
from itertools import chain
from pathlib import Path

import numpy as np

import prsearch
from tests.benchmarks import questions
from tests.benchmarks.processes import keep_to_one_core, measure, megabytes_in
from tests.benchmarks.tables import print_table

# Stock Whoosh takes seconds over some questions, so it gets only the first few of each kind.
SLOW, SLOW_PER_KIND = "whoosh", 5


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
        measure(*child, "ask")
        results[name] |= pickle.loads((work / f"{name}.answers").read_bytes())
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
    for task in ("count", "whole"):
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
    for name in results.keys() & {"prsearch", "opensearch"}:
        if wrong := [str(q) for q in everything if results[name]["totals"][q] != wanted[q]]:
            raise SystemExit(f"{name} disagrees with the brute-force count on {wrong}")
        print(f"\n{name}: all {len(everything)} totals agree with a brute-force count.")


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
    with prsearch.open_index(data) as index:
        started = time.perf_counter()
        sum(1 for _ in index.scan(""))
        scanned = time.perf_counter()
        contender.build(index.scan(""))
        return time.perf_counter() - scanned - (scanned - started)


def _ask(contender, asked, per_kind):
    answers = {"totals": {}}
    for task in filter(lambda task: hasattr(contender, task), ("count", "whole")):
        for use in ("first use", "warm"):
            times = answers[task, use] = {kind: [] for kind in asked}
            for kind, some in asked.items():
                for question in some[:per_kind]:
                    started = time.perf_counter()
                    answers["totals"][question] = getattr(contender, task)(question)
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
        answers = _ask(contender, asked, SLOW_PER_KIND if name == SLOW else None)
        (work / f"{name}.answers").write_bytes(pickle.dumps(answers))


if __name__ == "__main__":
    _child(*sys.argv[1:])
