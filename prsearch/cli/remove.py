"""prsearch remove"""

import click

from prsearch.cli.options import config_options
from prsearch.cli.writing import conclude, writing
from prsearch.config import Config
from prsearch.store import Store


@click.command()
@click.argument("source")
@config_options
def remove(config: Config, source: str) -> None:
    """Forget a path or a synced repository, with all that it gave.

    SOURCE is a path, OWNER/NAME, or a name that `prsearch status` shows. Its files are not touched.

    \b
    Examples:
      prsearch remove saved-pages/
      prsearch remove pytorch/pytorch
    """
    Store.require(config.index)
    with writing(config) as indexer:
        report = indexer.remove(source)
    conclude(config, report)
