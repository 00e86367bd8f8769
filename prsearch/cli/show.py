"""prsearch show"""

import textwrap
from datetime import datetime

import click

from prsearch.cli.listing import facts_of, name_of
from prsearch.cli.options import json_option, with_config
from prsearch.cli.output import dim, echo, echo_json, one_line
from prsearch.config import Config
from prsearch.model import PullRequest
from prsearch.search import Index
from prsearch.search.shapes import pull_json
from prsearch.text.terminal import printable


@click.command()
@click.argument("ref")
@click.option("--dropped", is_flag=True, help="Show what the cleaner removed instead.")
@json_option
@with_config
def show(config: Config, ref: str, dropped: bool, as_json: bool) -> None:
    """Print one pull request, named by its number, its URL or a commit.

    \b
    Examples:
      prsearch show 41223
      prsearch show pytorch/pytorch#41223 --json
      prsearch show b54240d --dropped
    """
    with Index(config) as index:
        pull = index.get(ref)
    if as_json:
        echo_json(pull_json(pull))
        return
    echo(f"{name_of(pull)}  {click.style(one_line(pull.title), bold=True)}")
    echo(facts_of(pull))
    if dropped:
        _echo_dropped(pull)
    else:
        _echo_details(pull)
        _echo_conversation(pull)


def _echo_details(pull: PullRequest) -> None:
    details = {
        "link": [pull.url],
        "labels": pull.labels,
        "approved by": pull.approved_by,
        "assignees": pull.assignees,
        "merged by": [pull.merged_by],
        "commit": [pull.merge_commit],
        "release": [pull.release],
        "milestone": [pull.milestone],
        "review id": pull.review_ids,
        "stack": [f"#{number}" for number in pull.stack],
        "refers to": pull.references,
        "sources": pull.sources,
    }
    echo()
    for name, values in details.items():
        if text := ", ".join(filter(None, values)):
            echo(f"{dim(name.ljust(12))} {one_line(text)}")
    for event in pull.timeline:
        facts = [_day(event.time), event.actor, event.commit and event.commit[:10], event.evidence]
        echo(f"{dim(event.kind.ljust(12))} {one_line(' · '.join(filter(None, facts)))}")


def _echo_conversation(pull: PullRequest) -> None:
    if pull.body:
        _echo_section(["Description"], pull.body)
    for comment in pull.comments:
        verdict = comment.verdict and comment.verdict.replace("_", " ")
        heading = [comment.author or "Someone", verdict, _day(comment.created), comment.path]
        _echo_section(heading, comment.body)
    for commit in pull.commits:
        if commit.message:
            _echo_section(["Commit", commit.sha and commit.sha[:10]], commit.message)
    if pull.files:
        _echo_section(["Changed files"], "\n".join(pull.files))


def _echo_dropped(pull: PullRequest) -> None:
    for piece in pull.dropped:
        _echo_section([piece.rule, f"from the {piece.place}", piece.author], piece.text)
    if not pull.dropped:
        echo("\nThe cleaner removed nothing.")


def _echo_section(heading: list[str | None], text: str) -> None:
    echo("\n" + click.style(one_line(" · ".join(filter(None, heading))), bold=True))
    if text:
        echo(textwrap.indent(printable(text), "  "))


def _day(time: datetime | None) -> str | None:
    return time.date().isoformat() if time else None
