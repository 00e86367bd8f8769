"""Which records are about the same pull request."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from datetime import timedelta

from prsearch.model import Record, pull_id

# A squashed commit is made in the moment that the forge records as the merge.
SAME_MOMENT = timedelta(seconds=10)
MIN_CONTAINED_TITLE_CHARS = 12

_ADDED_BY_LANDING = re.compile(r"\[merged by bors\]|\(#\d++\)")
_SQUASHED = re.compile(r"\(#([0-9]{1,9})\)$")
_RESOLVED = re.compile(r"resolved: \S*[#/]([0-9]{1,9})\b")
_PUNCTUATION = re.compile(r"[\W_]+")


def title_key(title: str | None) -> str:
    """Equal for titles that differ only in case, punctuation and what landing adds to them."""
    folded = unicodedata.normalize("NFKC", title or "").casefold()
    return _PUNCTUATION.sub("", _ADDED_BY_LANDING.sub("", folded)) or folded.strip()


def record_id(record: Record) -> str | None:
    if record.number is None:
        return None
    if record.repo:
        return pull_id(record.host, record.repo, record.number)
    digest = hashlib.sha256(title_key(record.title).encode(errors="replace")).hexdigest()
    return f"unnamed-{digest[:10]}#{record.number}"


def squashed_number(message: str) -> int | None:
    """The number in the "(#12)" that ends a commit's subject."""
    found = _SQUASHED.search(message.partition("\n")[0].rstrip())
    return int(found[1]) if found else None


def resolves(message: str, number: int | None) -> bool:
    """Whether a commit's message has the trailer "Pull Request resolved:" with this number."""
    return str(number) in _RESOLVED.findall(message)


def belonging(records: Sequence[Record]) -> Sequence[Record]:
    """Leave out the commits whose "(#N)" turns out to be another project's number."""
    weak = [record for record in records if record.weak_number]
    if not weak or len(records) == 1:
        return records
    # Among such commits alone the first one counts: foreign numbers come with imported code.
    firm = [record for record in records if not record.weak_number] or [min(weak, key=_age)]
    return [record for record in records if any(_agree(record, other) for other in firm)]


def _age(record: Record) -> tuple[float, str, str]:
    landing = record.landing
    time = landing.time.timestamp() if landing and landing.time else float("inf")
    return time, record.title or "", repr(record)


def _agree(record: Record, firm: Record) -> bool:
    if not record.weak_number or not firm.title or _is_landing_of(record, firm):
        return True
    shorter, longer = sorted((title_key(record.title), title_key(firm.title)), key=len)
    return shorter == longer or (len(shorter) >= MIN_CONTAINED_TITLE_CHARS and shorter in longer)


def _is_landing_of(record: Record, firm: Record) -> bool:
    """Whoever squashes may rewrite the subject, but the forge knows the commit."""
    if not record.landing or firm.kind == "commit":
        return False
    sha, time = record.landing.sha, record.landing.time
    if sha and firm.merge_commit and sha.startswith(firm.merge_commit):
        return True
    return bool(time and firm.merged and abs(time - firm.merged) <= SAME_MOMENT)
