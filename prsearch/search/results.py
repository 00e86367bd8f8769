"""What the read path returns."""

from typing import Literal

from msgspec import Struct

from prsearch.engines.protocol import Count
from prsearch.model import PullRequest, Span


class Snippet(Struct, frozen=True, omit_defaults=True):
    """A passage, with the matches as offsets in code points. It is plain text, never markup."""

    field: str  # title, body, comment or commit
    text: str
    spans: tuple[Span, ...]
    author: str | None = None  # the rest is known only for a comment
    url: str | None = None
    position: int | None = None  # its place in `PullRequest.comments`


class Hit(Struct, frozen=True):
    pull: PullRequest
    snippets: tuple[Snippet, ...] = ()  # the title if it matches, then the best other passage


class Results(Struct, frozen=True):
    total: int
    hits: list[Hit]
    facets: dict[str, list[Count]]  # by qualifier
    notices: list[str]
    mode: Literal["lexical", "hybrid"] | None = None  # how similar ones were ranked


class Alternative(Struct, frozen=True):
    """Another query to try, and how many it finds."""

    change: str  # the part that is dropped, or the new spelling
    query: str
    total: int


class Advice(Struct, frozen=True):
    """Ways on from a search that found nothing."""

    spellings: list[Alternative]
    without: list[Alternative]
    closest: list[Hit]  # not true matches


class Completion(Struct, frozen=True):
    label: str  # such as "area:" or "area:vulkan"
    query: str  # the whole query once it is chosen
    cursor: int  # where the cursor goes in that query
    count: int | None = None  # for a value
    help: str = ""  # for a qualifier
