"""prsearch remove"""

import click

from prsearch.cli.options import with_config
from prsearch.cli.progress import conclude, showing_progress
from prsearch.config import Config
from prsearch.indexing import Indexer
from prsearch.store import Store


@click.command()
@click.argument("source")
@with_config
def remove(config: Config, source: str) -> None:
    """Forget a path or a synced repository, with all that it gave.

    SOURCE is a path, OWNER/NAME, or a name that `prsearch status` shows. Its files are not touched.

    \b
    Examples:
      prsearch remove saved-pages/
      prsearch remove pytorch/pytorch
    """
    Store.require(config.index)
    with showing_progress() as progress, Indexer(config, progress) as indexer:
        report = indexer.remove(source)
    conclude(report)
