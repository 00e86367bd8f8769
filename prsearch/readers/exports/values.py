"""Turn whatever a JSON field holds into a sound value, or into None for "not stated"."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from unicodedata import normalize

MAX_NUMBER = 2**31 - 1
_MAX_URL_CHARACTERS = 2000

_SURROGATE = re.compile("[\ud800-\udfff]")
_SHA = re.compile("[0-9a-f]{7,64}")
_DIGITS = re.compile(r"#?(\d{1,10})(?:\.0+)?")
_WEB_URL = re.compile(r'(?i:https?)://[a-zA-Z0-9_.:\[\]-]++(?:[/?#][^ <>"\\]*+)?')
_REPO = re.compile(r"[\w.-]{1,255}(?:/[\w.-]{1,255}){1,20}")
_ADDRESS = re.compile(
    r"(https?://([^/]+)/(.+?)(?:/-)?/(pulls?|merge_requests|issues|work_items|discussions)"
    r"/(\d{1,10}))(?:/[a-z]*)?(?:\?[^#]*)?",
    re.I,
)
_API_PREFIX = re.compile(r"(?:api/v\d/)?repos/(?=[^/]+/[^/]+$)")
_EPOCH = re.compile(r"(?:/Date\()?(\d{9,13}(?:\.\d+)?)(?:[+-]\d{4})?(?:\)/)?")
_YEAR_FIRST = re.compile(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)")
_SPELLED_DATES = ("%b %d, %Y", "%B %d, %Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y")
_SPELLED_TIMES = ("", " %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", ", %I:%M %p")


def text(value: object) -> str | None:
    if not isinstance(value, str):
        return None
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            value = _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", value)
    return value.replace("\0", "") if "\0" in value else value


def name(value: Any) -> str | None:
    """One line of text. YAML and spreadsheets turn a name such as 2024 into a number."""
    if isinstance(value, str):
        if value.isprintable() and " " not in value:
            return value or None
        return " ".join((text(value) or "").split()) or None
    return str(value) if type(value) is int and abs(value) <= MAX_NUMBER else None


def word(value: Any) -> str:
    """A keyword, in plain lower case."""
    return normalize("NFKC", value).strip().rstrip(".").lower() if type(value) is str else ""


def flag(value: Any) -> bool | None:
    if type(value) in (bool, int):
        return bool(value)
    return {"true": True, "yes": True, "false": False, "no": False}.get(word(value))


def count(value: Any) -> int | None:
    if type(value) is int:
        return value if 0 <= value <= MAX_NUMBER else None
    if type(value) is str and (digits := _DIGITS.fullmatch(value.strip())):
        return count(int(digits[1]))
    return count(int(value)) if type(value) is float and value.is_integer() else None


def sha(value: Any) -> str | None:
    found = word(value)
    return found if _SHA.fullmatch(found) and found.strip("0") else None


def web_url(value: Any) -> str | None:
    """Only http and https, and no user name or password, since it becomes a link."""
    if not isinstance(value, str) or len(value) > _MAX_URL_CHARACTERS:
        return None
    url = value.strip()
    return url if _WEB_URL.fullmatch(url) and url.isprintable() else None


def repository(value: Any) -> str | None:
    repo = name(value)
    return repo if repo and _REPO.fullmatch(repo) else None


def time(value: Any) -> datetime | None:
    """A time in UTC. A date such as 01/02/2024 could mean two days, and stays unknown."""
    if value is None or type(value) is bool:
        return None
    try:
        try:
            moment = datetime.fromisoformat(value)
        except (TypeError, ValueError):
            moment = _unusual_time(str(value).strip())
        if moment.tzinfo is not UTC:
            moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        return None
    return moment if 1970 < moment.year < 3000 else None  # Go writes year 1 for "never"


def _unusual_time(spelled: str) -> datetime:
    if not 8 <= len(spelled) <= 64:
        raise ValueError(spelled)
    if epoch := _EPOCH.fullmatch(spelled):
        seconds = float(epoch[1])
        return datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, UTC)
    if date := _YEAR_FIRST.match(spelled):
        clock = spelled[date.end() :].upper().removesuffix("UTC").removesuffix("GMT")
        clock = clock.removeprefix("T").replace(" ", "")
        day = f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}"
        return datetime.fromisoformat(f"{day}T{clock}" if clock else day)
    for day in _SPELLED_DATES:
        for clock in _SPELLED_TIMES:
            try:
                return datetime.strptime(spelled, day + clock).replace(tzinfo=UTC)
            except ValueError:
                continue
    return parsedate_to_datetime(spelled)


def person(value: Any) -> tuple[str | None, bool]:
    """A login, and whether the source marks it as a bot's."""
    if type(value) is not dict:
        return name(value), False
    login = name(value.get("login") or value.get("username"))
    kind = value.get("type") or value.get("__typename")
    if kind == "User":
        return login, False
    return login, kind == "Bot" or value.get("is_bot") is True or value.get("bot") is True


def login(value: Any) -> str | None:
    return person(value)[0]


def items(value: Any) -> list[Any] | None:
    """The items of a list, or of a GraphQL connection."""
    if type(value) is dict:
        if type(edges := value.get("edges")) is list:
            return [edge.get("node") for edge in edges if type(edge) is dict]
        value = value.get("nodes")
    return value if type(value) is list else None


def names(value: Any, read: Callable[[Any], str | None]) -> tuple[str, ...] | None:
    """The distinct names in a list. PowerShell writes a list of one as its only item."""
    listed = items(value)
    if listed is None:
        return (only,) if (only := read(value)) else None
    return tuple(dict.fromkeys(filter(None, map(read, listed))))


class Address(NamedTuple):
    host: str
    repo: str
    number: int
    is_pull: bool
    url: str | None  # None for an address in an API


def address(value: Any) -> Address | None:
    """What the URL of a pull request or an issue says. That of a comment is not one."""
    found = _ADDRESS.fullmatch(web_url(value) or "")
    if not found or not count(found[5]):
        return None
    url, host, path, kind = found[1], found[2].lower().removeprefix("www."), found[3], found[4]
    if api := _API_PREFIX.match(path):
        url, host = None, host.removeprefix("api.")
        path = path[api.end() :]
    elif kind.lower() != "merge_requests":  # only GitLab nests groups; Gitea may sit in a folder
        path = "/".join(path.split("/")[-2:])
    repo = repository(path)
    is_pull = kind.lower() in ("pull", "pulls", "merge_requests")
    return Address(host, repo, int(found[5]), is_pull, url) if repo else None
