"""Build each contender in a process of its own, then give them all each question in turn.

Taking turns lets a machine whose speed wanders slow them all alike.
"""

import pickle
import sys
import time
from itertools import chain, product
from pathlib import Path

import numpy as np

import prsearch
from tests.benchmarks import questions
from tests.benchmarks.processes import keep_to_one_core, measure, megabytes_in
from tests.benchmarks.questions import EVERYDAY, SENTENCE
from tests.benchmarks.tables import print_table

# Stock Whoosh takes seconds over some questions, so it gets only the first few of each kind.
SLOW, SLOW_PER_KIND = "whoosh", 5
TASKS = ("count", "whole")
FURTHER_TASKS = {EVERYDAY: ("close", "page"), SENTENCE: ("close",)}
USES = ("first use", "warm")


def compare(work, data, names, cluster_config, check):
    """Print the tables, and return each contender's measurements."""
    with prsearch.open_index(data) as index:
        step = max(1, index.count("") // 3000)
        asked = questions.draw([p for n, p in enumerate(index.scan("")) if n % step == 0])
    (work / "questions").write_bytes(pickle.dumps(asked))
    child = [sys.executable, "-m", __name__, work, data, cluster_config or ""]
    # With nothing to compare a build with, the product's own index will do.
    builds = {name: measure(*child, "build", name) for name in names if names != ["prsearch"]}
    measure(*child, "ask", *names)
    results = pickle.loads((work / "answers").read_bytes())
    for name, build in builds.items():
        results[name]["build"] = float(build.output), build.megabytes, megabytes_in(work / name)
    _print(asked, results)
    if check:
        _check_totals(data, asked, results)
    return results


def everyday(times):
    return times[EVERYDAY]


def heavy(times, per_kind=None):
    return [t for kind, each in times.items() if kind != EVERYDAY for t in each[:per_kind]]


def percentile(times, rank=50):
    return float(np.percentile(times, rank))


def _print(asked, results):
    for task in TASKS:
        names = [name for name in results if (task, "warm") in results[name]]
        warm, first = ([results[name][task, use] for name in names] for use in reversed(USES))
        rows = [[kind, *(_spread(times[kind]) for times in warm)] for kind in asked]
        rows.insert(1, [f"{EVERYDAY}, first use", *(_spread(everyday(times)) for times in first)])
        rows.append(["all the heavy kinds", *(_spread(heavy(times)) for times in warm)])
        print_table([f"{task}: median / p95 / slowest, ms", *names], rows)
    builds = [[name, *map(round, r["build"])] for name, r in results.items() if "build" in r]
    if builds:
        print_table(["engine", "build on one core, s", "peak MB", "size MB"], builds)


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


def _ask(contenders, asked):
    results = {name: {} for name in contenders}
    for use, (kind, some) in product(USES, asked.items()):
        tasks = TASKS + FURTHER_TASKS.get(kind, ())
        # One task at a time, or the next would find the question's data in the processor's cache.
        for task, (number, question), name in product(tasks, enumerate(some), contenders):
            ask = getattr(contenders[name], task, None)
            if ask and (name != SLOW or number < SLOW_PER_KIND):
                # Processor time leaves out other programs, but would leave out a cluster too.
                clock = time.perf_counter if name == "opensearch" else time.process_time
                started = clock()
                total = ask(question)
                spent = 1000 * (clock() - started)
                results[name].setdefault((task, use), {}).setdefault(kind, []).append(spent)
                results[name].setdefault((task, "totals"), {})[question] = total
    return results


def _child(work, data, cluster_config, step, *names):
    keep_to_one_core()
    work, is_alone = Path(work), step == "ask" and names == ("prsearch",)
    contenders = {
        name: _contender(name, Path(data) if is_alone else work / name, cluster_config)
        for name in names
    }
    if step == "build":
        print(_build(*contenders.values(), data))
    else:
        asked = pickle.loads((work / "questions").read_bytes())
        (work / "answers").write_bytes(pickle.dumps(_ask(contenders, asked)))


if __name__ == "__main__":
    _child(*sys.argv[1:])
