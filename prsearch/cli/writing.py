"""What the commands that write have in common: the lock, the summary and the embeddings."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from prsearch import semantic
from prsearch.cli.output import say
from prsearch.cli.progress import showing_progress
from prsearch.config import Config
from prsearch.indexing import Indexer
from prsearch.indexing.indexer import SHORT_WAIT
from prsearch.model import Report
from prsearch.text.counting import counted

MAX_PROBLEMS_SHOWN = 100


@contextmanager
def writing(config: Config) -> Iterator[Indexer]:
    """The data folder's writer, with its progress shown."""
    with showing_progress() as progress, Indexer(config, progress, SHORT_WAIT) as indexer:
        yield indexer


def conclude(config: Config, report: Report, *, lead: str = "") -> None:
    """Print the summary, embed what is new, and end with status 1 if anything failed."""
    for problem in report.problems[:MAX_PROBLEMS_SHOWN]:
        say(f"Error: {problem}", err=True)
    if (more := len(report.problems) - MAX_PROBLEMS_SHOWN) > 0:
        say(f"... and {more:,} more, which `prsearch status --json` lists", err=True)
    for notice in report.notices:
        say(f"Note: {notice}", err=True)
    say(lead + _summary(report))
    embed(config)
    if report.problems:
        raise click.exceptions.Exit(1)


def embed(config: Config) -> None:
    """Keywords are committed by now, and the writer's lock is free."""
    if reason := semantic.why_off(config):
        say(f"Note: {reason}", err=True)
    with showing_progress() as progress:
        embedded = semantic.keep_up(config, progress)
    if embedded:
        say(f"Embedded {counted(embedded, 'text')}.")


def _summary(report: Report) -> str:
    parts = [
        f"{report.added:,} added",
        f"{report.updated:,} updated",
        f"{report.removed:,} removed",
    ]
    if report.issues:
        parts.append(f"{counted(report.issues, 'issue')} read")
    if report.skipped:
        reasons = [f"{reason}: {count:,}" for reason, count in report.skipped.most_common()]
        parts.append(f"{report.skipped.total():,} skipped ({', '.join(reasons)})")
    if report.unchanged:
        parts.append(f"{counted(report.unchanged, 'file')} unchanged")
    if report.problems:
        parts.append(counted(len(report.problems), "error"))
    return f"{counted(report.total)}: {', '.join(parts)}."
