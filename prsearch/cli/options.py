"""The options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from prsearch.config.loading import load_config

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def with_config(command: Callable[..., None]) -> Callable[..., None]:
    """Add --config and --index, and pass the `Config` that they name as the first argument."""

    @click.option(
        "--config",
        "config_file",
        type=click.Path(dir_okay=False, path_type=Path),
        help="The configuration file.  [default: ./config.toml]",
    )
    @click.option(
        "--index",
        "index_folder",
        type=click.Path(file_okay=False, path_type=Path),
        help="The data folder.  [default: from the configuration, else ./index]",
    )
    @functools.wraps(command)
    def configured(config_file: Path | None, index_folder: Path | None, **options: Any) -> None:
        command(load_config(config_file, index_folder), **options)

    return configured
