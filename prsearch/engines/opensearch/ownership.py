"""The random mark by which a data folder knows its own indexes on a shared cluster."""

import re
import secrets
from pathlib import Path

from prsearch.errors import UnavailableError

FILE = "opensearch-id"
_MARK = re.compile(r"[0-9a-f]{12}")


def read_mark(folder: Path) -> str | None:
    try:
        mark = (folder / FILE).read_text("utf-8-sig", errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UnavailableError(f"{folder / FILE}: {error.strerror}") from None
    if mark and not _MARK.fullmatch(mark):
        raise UnavailableError(
            f"{folder / FILE} is damaged. Restore it, or delete it to start a new index."
        )
    return mark or None  # empty if a crash cut its writing short


def make_mark(folder: Path) -> str:
    mark = secrets.token_hex(6)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / FILE).write_text(mark + "\n")
    except OSError as error:
        raise UnavailableError(f"{folder / FILE}: {error.strerror}") from None
    return mark
