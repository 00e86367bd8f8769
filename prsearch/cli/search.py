"""prsearch search"""

import click

from prsearch.cli.listing import echo_facets, echo_hits, echo_notices
from prsearch.cli.options import QueryCommand, json_option, query_argument, with_config
from prsearch.cli.output import dim, echo, echo_json, one_line
from prsearch.config import Config
from prsearch.search import Index
from prsearch.search.answer import Question, answer
from prsearch.search.results import Advice
from prsearch.search.serialize import results_json
from prsearch.text.counting import counted


@click.command(cls=QueryCommand)
@query_argument
@click.option("--limit", type=click.IntRange(min=0), default=10, help="How many to show.")
@click.option("--offset", type=click.IntRange(min=0), default=0, help="How many to skip.")
@click.option("--facets", is_flag=True, help="Also count the matches by author, area and so on.")
@json_option
@with_config
def search(
    config: Config, query: str, limit: int, offset: int, facets: bool, as_json: bool
) -> None:
    """Find pull requests by words and qualifiers.

    \b
    Examples:
      prsearch search author:ezyang area:vulkan
      prsearch search DataLoader deadlock -is:reverted
      prsearch search '"out of memory" merged:2021-04 sort:comments'
      prsearch search path:src/wallet --facets --limit 0
      prsearch search is:open --json
    """
    with Index(config) as index:
        found = answer(
            index, Question(query=query, limit=limit, offset=offset, facets=facets or as_json)
        )
        results = found.results
        if as_json:
            echo_json(results_json(results))
            return
        echo_notices(results.notices)
        echo_hits(results.hits)
        echo_facets(results.facets)
        shown = len(results.hits)
        if found.advice:
            _echo_advice(found.advice)
        elif 0 < shown < results.total:
            echo(dim(f"{offset + 1:,} to {offset + shown:,} of {counted(results.total)}"))
        else:
            echo(dim(counted(results.total)))


def _echo_advice(advice: Advice) -> None:
    echo("No pull request matches.")
    for other in advice.spellings:
        echo(f"  did you mean {one_line(other.query)}? {dim(counted(other.total))}")
    for other in advice.without:
        if other.total:
            echo(f"  without {one_line(other.change)}  {dim(counted(other.total))}")
    if advice.closest:
        echo("\nThe closest ones, which do not match every word:\n")
        echo_hits(advice.closest)
