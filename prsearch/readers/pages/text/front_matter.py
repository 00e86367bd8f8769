"""What a crawler or clipper wrote above the page.

It is read leniently, since much of it is not valid YAML. Only the page's title, address and
summary are trusted: `author` and `date` there belong to whoever shared the link.
"""

import json
import re
from typing import NamedTuple

_BLOCK = re.compile(r"---[ \t]*\n(.{0,50000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_ENTRY = re.compile(r"^([\w -]{1,40}):(.*(?:\n+[ \t]+\S.*)*)", re.MULTILINE)
_LOOSE_ENTRY = re.compile(
    r"\s*+(?:(Title|Published Time|Markdown Content):(.*)"
    r"|[*_>#<! -]{0,8}(?:[\w ]{1,20}:[* ]{1,4})?<?(https?://[^\s>]+)[> -]{0,5}$)",
    re.MULTILINE,
)
_ADDRESS_KEYS = ("final_url", "url", "source", "source_url", "original_url", "link", "canonical")


class FrontMatter(NamedTuple):
    title: str = ""
    address: str = ""
    description: str = ""
    text: str = ""  # all of it, as written


def split_front_matter(page: str) -> tuple[FrontMatter, str]:
    entries: dict[str, str] = {}
    end = 0
    if block := _BLOCK.match(page):
        entries = {key.lower(): _scalar(value) for key, value in _ENTRY.findall(block[1])}
        end = block.end()
    while loose := _LOOSE_ENTRY.match(page, end):
        entries.setdefault((loose[1] or "url").lower(), loose[3] or loose[2].strip())
        end = loose.end()
    addresses = (entries.get(key, "") for key in _ADDRESS_KEYS)
    address = next((value for value in addresses if value.startswith("http")), "")
    front = FrontMatter(
        entries.get("title", ""), address, entries.get("description", ""), page[:end]
    )
    return front, page[end:]


def _scalar(value: str) -> str:
    value = re.sub(r"^[>|][+-]? ", "", " ".join(value.split()))
    if len(value) > 1 and value[0] == value[-1] == "'":
        return value[1:-1].replace("''", "'")
    if len(value) > 1 and value[0] == value[-1] == '"':
        try:
            return str(json.loads(value)).encode("utf-8", "replace").decode("utf-8")
        except ValueError:
            return value[1:-1]
    return value
