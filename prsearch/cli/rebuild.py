"""prsearch rebuild"""

import click

from prsearch.cli.options import config_options
from prsearch.cli.writing import conclude, writing
from prsearch.config import Config
from prsearch.ingest.paths import require_something


@click.command()
@config_options
def rebuild(config: Config) -> None:
    """Clean and index everything afresh, then switch over.

    Run it after a change of rules or engine, or to mend a damaged index. The old index answers
    until the new one is complete. It needs no network, and keeps what a missing source gave.

    \b
    Examples:
      prsearch rebuild
      prsearch rebuild --config opensearch.toml
    """
    if not config.index.is_dir():
        require_something(config)
    with writing(config) as indexer:
        report = indexer.rebuild()
    conclude(config, report, lead="Rebuilt ")
