"""Say where a hit's diff has the names of `diff:`, and offer `diff:` to a search for one name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from prsearch.fields import plain_key
from prsearch.model import PullRequest
from prsearch.query import editing, syntax, tree
from prsearch.search.results import Hit, Snippet
from prsearch.text.diffs import unpack
from prsearch.text.folding import fold

if TYPE_CHECKING:
    from prsearch.search.index import Index

NAMES_SHOWN = 3
FILES_SHOWN = 3  # for each of "added", "removed" and "changed"

_NAME = re.compile(r"(?:\w+(?:\.|::|->))*\w+")
_SIGN_OF_CODE = re.compile(r"_|::|->|\(\)|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")


class InDiffs(Struct, frozen=True):
    """The pull requests whose diffs have the one name that was searched for."""

    name: str
    query: str  # lists them, oldest first
    total: int
    first: Hit


def offer_diffs(index: "Index", query: str, total: int) -> InDiffs | None:
    """A word that may be prose gets the offer only if no text has it, as `total` tells."""
    if not index.info.refs:  # no clone is indexed
        return None
    bare = query.replace("()", "")
    texts = [leaf for leaf, _ in syntax.leaves(syntax.parse(bare)) if isinstance(leaf, syntax.Text)]
    if len(texts) != 1 or texts[0] not in editing.required_parts(bare):
        return None
    name, (start, end) = texts[0].text.strip("`"), texts[0].span
    if not _NAME.fullmatch(name) or (total and not _SIGN_OF_CODE.search(query[start : end + 2])):
        return None
    oldest_first = editing.replace(f"{bare[:start]}diff:{name}{bare[end:]}", "sort", "merged-asc")
    if index.resolve(oldest_first).words:  # `diff:` does not take it, so it is searched as text
        return None
    found = index.search(oldest_first, limit=1, facets=False)
    return InDiffs(name, oldest_first, found.total, found.hits[0]) if found.hits else None


def no_diffs_notices(index: "Index", query: str) -> list[str]:
    """For a query that found nothing. Without any clone, `diff:` itself says so."""
    if "diff:" in query.lower() and index.info.refs and not index.count("has:diff"):
        return [
            "No diffs are indexed: they are still to be read by `prsearch index`, "
            "or `[diffs]` in config.toml turns them off."
        ]
    return []


def diff_snippets(pull: PullRequest, wanted: Sequence[tree.Keyword]) -> tuple[Snippet, ...]:
    """One for each of the first few names, such as "cool_down added in kiln.py"."""
    if not wanted:
        return ()
    whole = {each.value for each in wanted if not each.prefix}
    prefixes = tuple(each.value for each in wanted if each.prefix)
    # By name, then by what happened to it: its files, as a set that keeps their order.
    found = defaultdict[str, dict[str, dict[str, None]]](lambda: defaultdict(dict))
    files = list(unpack(pull.diffs))
    for how in ("added", "removed", "changed"):
        for file in files:
            names = getattr(file, how)
            folded = fold(names)
            if any(each.value in folded for each in wanted):
                for name in names.split():
                    if (key := plain_key(name)) in whole or key.startswith(prefixes):
                        found[name][how][file.path] = None
    return tuple(_snippet(name, found[name]) for name in list(found)[:NAMES_SHOWN])


def _snippet(name: str, files: dict[str, dict[str, None]]) -> Snippet:
    text = "; ".join(f"{how} in {_listed(list(paths))}" for how, paths in files.items())
    all_files = {how: list(paths) for how, paths in files.items()}
    return Snippet("diff", f"{name} {text}", ((0, len(name)),), files=all_files)


def _listed(paths: list[str]) -> str:
    more = len(paths) - FILES_SHOWN
    return ", ".join(paths[:FILES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
