"""Show how a long write is going, and how it went."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

import click

from prsearch import semantic
from prsearch.config import Config
from prsearch.indexing import Indexer, Progress, Report
from prsearch.indexing.indexer import SHORT_WAIT
from prsearch.text.terminal import printable

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 0.5  # work that ends sooner shows no bar
LINE_SECONDS = 10
MAX_PROBLEMS_SHOWN = 100
MAX_REASONS_SHOWN = 3


@contextmanager
def writing(config: Config) -> Iterator[Indexer]:
    """The data folder's writer, with its progress shown."""
    with showing_progress() as progress, Indexer(config, progress, SHORT_WAIT) as indexer:
        yield indexer


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """On standard error: a bar in a terminal, and elsewhere a plain line now and then."""
    if not sys.stderr.isatty():
        yield _Lines()
        return
    bar = _Bar()
    try:
        yield bar
    finally:
        bar.close()


class _Lines:
    def __init__(self) -> None:
        self._last = time.monotonic()
        self._starts: dict[str, tuple[float, int]] = {}

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        began, done_then = self._starts.setdefault(stage, (now, done))
        if now - self._last < LINE_SECONDS:
            return
        self._last = now
        line = f"{stage} {_count(done, total)}".rstrip()
        if total and done_then < done < total:
            seconds = (now - began) * (total - done) / (done - done_then)
            line += f", about {timedelta(seconds=round(seconds))} left"
        say(line, err=True)


class _Bar:
    def __init__(self) -> None:
        self._began = time.monotonic()
        self._display: rich.progress.Progress | None = None
        self._shown: tuple[str, bool] | None = None

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() - self._began < QUIET_SECONDS:
            return
        display = self._display = self._display or _start_display()
        count = _count(done, total)
        # Rich estimates the time left from a task's past, so each stage gets a task of its own.
        if self._shown != (stage, total is None):
            self._shown = (stage, total is None)
            for task in display.task_ids:
                display.remove_task(task)
            display.add_task(printable(stage), total=total, completed=done, count=count)
        display.update(display.task_ids[0], total=total, completed=done, count=count)

    def close(self) -> None:
        if self._display:
            self._display.stop()


def _start_display() -> "rich.progress.Progress":
    from rich import console, progress

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[count]}"),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )
    display.start()
    return display


def _count(done: int, total: int | None) -> str:
    if total is not None:
        return f"{done:,} of {total:,}"
    return f"{done:,}" if done else ""


def say(text: str, *, err: bool = False) -> None:
    """Print one line that may hold other people's text."""
    click.echo(printable(text).replace("\n", " "), err=err)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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
    if report.skipped:
        commonest = report.skipped.most_common(MAX_REASONS_SHOWN)
        reasons = [f"{reason}: {count:,}" for reason, count in commonest]
        reasons += ["..."] * (len(report.skipped) > MAX_REASONS_SHOWN)
        parts.append(f"{report.skipped.total():,} skipped ({', '.join(reasons)})")
    if report.unchanged:
        parts.append(f"{counted(report.unchanged, 'file')} unchanged")
    if report.problems:
        parts.append(counted(len(report.problems), "error"))
    return f"{counted(report.total, 'pull request')}: {', '.join(parts)}."
