"""prsearch index"""

import re
from pathlib import Path

import click

from prsearch.cli.options import config_options
from prsearch.cli.writing import conclude, writing
from prsearch.config import Config
from prsearch.ingest.paths import require_something

_REPO = re.compile(r"[\w.-]+(/[\w.-]+)+")


def _check_repo(_context: click.Context, _option: click.Parameter, repo: str | None) -> str | None:
    if repo and not _REPO.fullmatch(repo):
        raise click.BadParameter("write it as OWNER/NAME, such as pytorch/pytorch")
    return repo


@click.command()
@click.argument(
    "paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False, path_type=Path)
)
@click.option(
    "--repo",
    metavar="OWNER/NAME",
    callback=_check_repo,
    help="The repository of input that does not name its own. It is remembered with the paths.",
)
@config_options
def index(config: Config, paths: tuple[Path, ...], repo: str | None) -> None:
    """Add or update files, folders and clones, and remember them.

    With no PATH, update the configured sources and those remembered. Only what has changed is read.

    \b
    Examples:
      prsearch index ~/src/pytorch
      prsearch index saved-pages/ --repo pytorch/pytorch
      prsearch index pulls.jsonl.xz
      prsearch index
    """
    if repo is not None and not paths:
        raise click.UsageError("--repo needs the PATH that it is for")
    require_something(config, paths)
    with writing(config) as indexer:
        report = indexer.index(paths, repo)
    conclude(config, report)
