"""The tags, branches and ranges that `release:` and `shipped:` take."""

import re
from collections.abc import Sequence
from itertools import product

from prsearch.query import releases
from prsearch.query.tree import Node, Nothing
from prsearch.query.values import MOST_KNOWN, Keywords, Lookup, Offers, Values


class Shipments(Keywords):
    """A tag or a branch of a clone, at which a change is in force."""

    def meaning(self, value: str) -> Node:
        return (
            releases.in_any_repository(self.context.info, releases.shipped_in, value) or Nothing()
        )

    def known(self) -> Sequence[str]:
        return releases.ref_names(self.context.info)

    def offers(self, typed: str, among: Lookup) -> Offers:
        """In version order. The version alone will do for `v2.3` or `tokio-2.3`."""
        begins = re.compile(rf"(?:^|(?<![0-9.])(?=[0-9])){re.escape(typed)}", re.IGNORECASE)
        return dict.fromkeys(filter(begins.search, self.known()))

    def notices(self, value: str) -> list[str]:
        notices = releases.notices(self.context.info)
        for name in self._unknown(value) if self.context.info.refs else ():
            near = ", ".join(Values.nearest(self, name)[:3] or self.known()[:3])
            notices.append(f"No tag or release branch is called {name}. The nearest are {near}.")
        return notices

    def is_literal(self, value: str) -> bool:
        return False

    def _unknown(self, value: str) -> list[str]:
        return [value] if Shipments.meaning(self, value) == Nothing() else []


class Releases(Shipments):
    """What is new in a ref or in `A..B`, or else has the release that an export states."""

    def meaning(self, value: str) -> Node:
        new = releases.in_any_repository(self.context.info, releases.new_in, value)
        return new or (Keywords.meaning(self, value) if self._is_stated(value) else Nothing())

    def known(self) -> Sequence[str]:
        return list(dict.fromkeys([*super().known(), *Keywords.known(self)]))

    def offers(self, typed: str, among: Lookup) -> Offers:
        start, dots, end = typed.rpartition("..")
        return {start + dots + name: None for name in super().offers(end, among) if name != start}

    def nearest(self, value: str) -> list[str]:
        """A range gets the nearest name for each wrong end, or is turned round."""
        if ".." not in value:
            return super().nearest(value)
        wrong, ends = self._unknown(value), value.split("..", 1)
        ways = [Values.nearest(self, end)[:3] if end in wrong else [end] for end in ends]
        return ["..".join(pair) for pair in (product(*ways) if wrong else [ends[::-1]])]

    def notices(self, value: str) -> list[str]:
        return (
            [] if not self.context.info.refs and self._is_stated(value) else super().notices(value)
        )

    def _unknown(self, value: str) -> list[str]:
        if self.meaning(value) != Nothing():
            return []
        ends = re.split(r"\.\.\.?", value, maxsplit=1)
        return [name for end in ends if end for name in Shipments._unknown(self, end)]

    def _is_stated(self, value: str) -> bool:
        key = self.field.key(value.removesuffix("*"))
        stated = map(self.field.key, self.context.lookup(self.field.name, key, MOST_KNOWN))
        return any(value.endswith("*") or other == key for other in stated)
