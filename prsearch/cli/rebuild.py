"""prsearch rebuild"""

import click

from prsearch.cli.options import with_config
from prsearch.cli.writing import conclude, writing
from prsearch.config import Config
from prsearch.indexing.paths import require_something


@click.command()
@with_config
def rebuild(config: Config) -> None:
    """Clean and index everything afresh, then switch over.

    Run it after a change of rules or engine, or to mend a damaged index. The old index answers
    until the new one is complete. It needs no network, and keeps what a missing source gave.

    \b
    Examples:
      prsearch rebuild
      prsearch rebuild --config opensearch.toml
    """
    require_something(config)
    with writing(config) as indexer:
        report = indexer.rebuild()
    conclude(config, report, lead="Rebuilt ")
