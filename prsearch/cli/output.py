"""Print other people's text safely. Click drops the colours when the output is a pipe."""

import os

import click
import msgspec

from prsearch.text.terminal import printable, printable_json


def echo(line: str = "", *, err: bool = False) -> None:
    """Print a line whose parts are already safe, and may be styled."""
    click.echo(line, err=err, color=False if os.environ.get("NO_COLOR") else None)


def say(text: str, *, err: bool = False) -> None:
    """Print any text as one plain line."""
    echo(one_line(text), err=err)


def echo_json(shape: object) -> None:
    click.echo(printable_json(msgspec.json.format(msgspec.json.encode(shape)).decode()))


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def dim(text: str) -> str:
    return click.style(one_line(text), dim=True)
