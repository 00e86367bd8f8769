"""prsearch beside stock Whoosh, SQLite FTS5 and Tantivy. docs/performance.md gives the method.

make bench ARGS="pytorch.log.xz=pytorch/pytorch export.jsonl"
make bench ARGS="--generate 100000 --engines prsearch,fts5 --commands"
"""

import argparse
import pickle
import sys
import tempfile
import time
from itertools import chain
from pathlib import Path
from statistics import median

import prsearch
from tests.benchmarks import commands, corpus, engines
from tests.benchmarks.engines import SLOW_PER_KIND, percentile
from tests.benchmarks.processes import PRSEARCH, measure, megabytes_in, quickest
from tests.benchmarks.tables import print_table


def options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("sources", nargs="*", metavar="PATH[=OWNER/NAME]", help="the corpus; else one is generated")
    add("--generate", type=int, default=20_000, metavar="N", help="the size of a generated corpus")
    add("--engines", default="prsearch,whoosh,fts5,tantivy", help="the contenders")
    add("--cluster", metavar="CONFIG", help="add OpenSearch, as this config.toml names it")
    add("--no-check", dest="check", action="store_false", help="skip the brute-force count")
    add("--fts5-script", action="store_true", help="time fts5.py on the first source")
    add("--commands", action="store_true", help="also time updates, start-up and serving")
    add("--keep", type=Path, metavar="NEW_FOLDER", help="work here, and keep the indexes")
    return parser.parse_args()


def engine_ratios(results):
    """The other's time over ours, so that above 1 prsearch is the quicker."""
    ours = results["prsearch"]
    for name, theirs in results.items():
        if theirs is ours:
            continue
        yield f"build, {name} / prsearch", theirs["build"][0] / ours["build"][0]
        per_kind = SLOW_PER_KIND if name == engines.SLOW else None
        for task, rank in (("count", 50), ("whole", 50), ("whole", 95)):
            if (task, "warm") in theirs:
                their, our = (percentile(r[task, "warm"], rank, per_kind) for r in (theirs, ours))
                yield f"{task} p{rank}, {name} / prsearch", their / our
        slowest = max(ours["count", "warm"], key=lambda kind: median(ours["count", "warm"][kind]))
        their, our = (median(r["count", "warm"][slowest][:per_kind]) for r in (theirs, ours))
        yield f"our slowest kind ({slowest}), {name} / prsearch", their / our


def command_figures(work, data, first_run):
    queries = [str(q) for q in chain(*pickle.loads((work / "questions").read_bytes()).values())]
    unchanged = quickest(*PRSEARCH, "index", "--index", data, runs=3)
    yield "unchanged run, % of the first", 100 * unchanged / first_run
    rebuild = measure(*PRSEARCH, "rebuild", "--index", data)
    yield "rebuild, s", rebuild.seconds
    yield "rebuild, peak MB", rebuild.megabytes
    change = commands.one_change(work, data)
    yield "one changed pull request, s", change
    yield "one changed pull request, % of a rebuild", 100 * change / rebuild.seconds
    search, imports = commands.start_up(data, queries[len(queries) // 4])
    yield "`prsearch search`, s", search
    yield "`prsearch search` / the imports alone", search / imports
    yield "`similar` / a search, median", similar_ratio(data, queries)
    names = ("requests during a rebuild", "of which failed", "server, peak private MB")
    yield from zip(names, commands.serve_during_rebuild(data, queries), strict=True)


def similar_ratio(data, queries):
    def seconds(function, argument):
        started = time.perf_counter()
        function(argument)
        return time.perf_counter() - started

    with prsearch.open_index(data) as index:
        titles = [hit.pull.title for query in queries for hit in index.search(query, limit=1).hits]
        searching = median(seconds(index.search, query) for query in queries)
        return median(seconds(index.similar, title) for title in titles) / searching


def main():
    chosen = options()
    with tempfile.TemporaryDirectory() as scratch:
        work = chosen.keep or Path(scratch)
        work.mkdir(exist_ok=not chosen.keep)
        data = work / "data"
        sources = [source.partition("=")[::2] for source in chosen.sources]
        sources = sources or [(corpus.generate(work / "generated.jsonl", chosen.generate), "")]
        costs = commands.index_all(data, sources)
        seconds = sum(cost.seconds for cost in costs)
        print(costs[-1].output.strip(), f"({seconds:.0f} s)", flush=True)
        figures = [
            ("`prsearch index` from nothing, s", seconds),
            ("its peak MB, in all processes", max(cost.megabytes for cost in costs)),
            ("the data folder, MB", megabytes_in(data)),
        ]
        if chosen.fts5_script:
            script = measure(sys.executable, "-m", "tests.benchmarks.fts5", sources[0][0], work)
            figures.append(("`prsearch index` / the FTS5 script", seconds / script.seconds))
        names = chosen.engines.split(",") + (["opensearch"] if chosen.cluster else [])
        figures += engine_ratios(engines.compare(work, data, names, chosen.cluster, chosen.check))
        if chosen.commands:
            figures += command_figures(work, data, seconds)
    print_table(["figure", "value"], [(name, f"{value:,.2f}") for name, value in figures])


if __name__ == "__main__":
    main()
