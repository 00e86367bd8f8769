"""From what was typed to what it means, by the table of fields."""

import difflib
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import pairwise

from msgspec import Struct

from prsearch import fields
from prsearch.errors import QueryError
from prsearch.model import Span
from prsearch.query import qualifiers, references, syntax, tree, words
from prsearch.query.qualifiers import BadValueError, NoDataError
from prsearch.query.repeats import join_alternatives
from prsearch.query.syntax import Group, Negation, Part, Qualifier, Text
from prsearch.query.tree import Node, Sort, all_of, any_of
from prsearch.text.globs import is_glob
from prsearch.text.tokenizer import query_terms

MAX_TERMS = 500  # words and qualifiers' values together
MAX_GLOBS = 20  # each is tried on every path in the index
NEWEST_FIRST = Sort("date")

_FIX_OF_AN_ISSUE = 0.5  # ranks it below a pull request of that number, and above any mention
_LIKE_A_QUALIFIER = re.compile(r"([a-z][a-z_-]{2,}):[^\s:/]", re.I)


class Query(Struct, frozen=True):
    node: Node
    sort: Sort
    notices: tuple[str, ...]
    words: tuple[tree.Word | tree.Phrase, ...]  # those that a match may hold, for marking


def resolve(query: str, *, me: str = "", typing: bool = False) -> Query:
    """With `typing`, the last word is a prefix, and an unfinished last qualifier is left out."""
    return _Resolver(query, me, typing).resolve()


class _Resolver:
    """A part that says nothing about the matches, such as an empty `author:`, becomes None."""

    def __init__(self, query: str, me: str, typing: bool) -> None:
        self._root = syntax.parse(query)
        self._leaves = list(syntax.leaves(self._root))
        self._texts = [leaf for leaf, _ in self._leaves if isinstance(leaf, Text)]
        self._me = me
        self._cursor = len(query) if typing else None
        self._today = datetime.now(UTC).date()
        self._notices: list[str] = []
        self._fields = fields.ALL_TEXT
        self._sort: Sort | None = None

    def resolve(self) -> Query:
        self._check_size()
        self._read_settings()
        node = self._part(self._root, negated=False)
        if node is None and self._cursor is None and any(t.text.strip() for t in self._texts):
            self._notices.append("Only letters and digits are searched, and the query has none.")
            node = tree.Nothing()
        node = node or tree.Everything()
        wanted = tuple(words.wanted_words(node))
        sort = self._sort if self._sort and (self._sort.field or wanted) else None
        sort = sort or (Sort() if wanted else NEWEST_FIRST)
        return Query(node, sort, tuple(dict.fromkeys(self._notices)), wanted)

    def _check_size(self) -> None:
        typed = [leaf for leaf, _ in self._leaves if isinstance(leaf, Qualifier)]
        paths = [value.text for each in typed if each.name == "path" for value in each.values]
        if (globs := sum(map(is_glob, paths))) > MAX_GLOBS:
            raise QueryError(f"The query has {globs} globs, and the limit is {MAX_GLOBS}.")
        if (size := len(self._texts) + sum(len(each.values) for each in typed)) > MAX_TERMS:
            raise QueryError(
                f"The query has {size} words and values, and the limit is {MAX_TERMS}. "
                "To search by a long text, use `similar`."
            )

    def _read_settings(self) -> None:
        """`in:` and `sort:` hold for the whole query, wherever they stand."""
        chosen: dict[bool, set[str]] = {False: set(), True: set()}
        for leaf, negated in self._leaves:
            if isinstance(leaf, Qualifier) and leaf.name in ("in", "sort"):
                for value in leaf.values:
                    try:
                        if leaf.name == "sort":
                            self._sort = qualifiers.sort_order(value.text)
                        else:
                            chosen[negated].add(qualifiers.text_field(_field(leaf), value.text))
                    except (BadValueError, NoDataError) as error:
                        self._leave_out_or_refuse(leaf, value, error)
        allowed = (chosen[False] or set(fields.ALL_TEXT)) - chosen[True]
        self._fields = tuple(name for name in fields.ALL_TEXT if name in allowed)

    def _part(self, part: Part, negated: bool) -> Node | None:
        if isinstance(part, Negation):
            child = self._part(part.part, not negated)
            return child and tree.Not(child)
        if isinstance(part, Group):
            return _any(self._all(parts, negated) for parts in part.alternatives)
        if isinstance(part, Qualifier):
            return self._qualifier(part, negated)
        return self._text(part, negated)

    def _all(self, parts: Sequence[Part], negated: bool) -> Node | None:
        resolved = [(part, node) for part in parts if (node := self._part(part, negated))]
        if not resolved:
            return None
        node = all_of(join_alternatives(resolved))
        neighbours = [
            (query_terms(left.text)[-1], query_terms(right.text)[0])
            for (left, _), (right, _) in pairwise(resolved)
            if isinstance(left, Text) and isinstance(right, Text)
        ]
        return words.preferring_neighbours(node, neighbours, self._fields)

    def _text(self, text: Text, negated: bool) -> Node | None:
        unfinished = self._is_being_typed(text.span) and (text.unclosed or not text.quoted)
        node = words.meaning(
            text.text, self._fields, exact=text.quoted, unfinished=unfinished and not negated
        )
        if node is None or text.quoted:
            return node
        self._notice_near_miss(text.text)
        name = text.text.strip(".,;:?!<>[]()")
        named, fixes = references.named_by(name), references.fixes_of(name)
        pinned: list[Node] = [tree.Pin(named)] if named else []
        pinned += [tree.Boost(tree.Pin(fixes), _FIX_OF_AN_ISSUE)] if fixes else []
        return any_of([*pinned, node])

    def _notice_near_miss(self, text: str) -> None:
        if like := _LIKE_A_QUALIFIER.match(text):
            value = text[like.end(1) + 1 :]
            fitting = [f for f in fields.QUALIFIERS if not f.choices or value in f.choices]
            names = [field.name for field in fitting] + list(fields.ALIASES)
            for name in difflib.get_close_matches(like[1].lower(), names, n=1, cutoff=0.72):
                self._notices.append(
                    f"{like[1]}: is not a qualifier, so it was searched as text. "
                    f"Did you mean {name}:{value}?"
                )

    def _qualifier(self, qualifier: Qualifier, negated: bool) -> Node | None:
        if qualifier.name in ("in", "sort"):
            return None
        return _any(self._value(qualifier, value, negated) for value in qualifier.values)

    def _value(self, qualifier: Qualifier, value: syntax.Value, negated: bool) -> Node | None:
        try:
            field = _field(qualifier)
            if isinstance(field, fields.TextField):
                quoted = value.span[1] - value.span[0] > len(value.text)
                unfinished = self._is_being_typed(value.span) and not (quoted or negated)
                return words.meaning(value.text, (field.name,), exact=quoted, unfinished=unfinished)
            node = qualifiers.condition(field, self._with_me(field, value), self._today)
        except (BadValueError, NoDataError) as error:
            self._leave_out_or_refuse(qualifier, value, error)
            return None
        if isinstance(node, tree.Nothing):
            self._notices.append("Only pull requests are indexed, and no issues.")
        return node

    def _with_me(self, field: fields.Field, value: syntax.Value) -> str:
        if field.group != "People" or value.text.lower() != "@me":
            return value.text
        if not self._me:
            raise BadValueError('a login; @me needs a line such as me = "amy" in config.toml')
        return self._me

    def _leave_out_or_refuse(self, typed: Qualifier, value: syntax.Value, error: Exception) -> None:
        written = f"{typed.name}:{syntax.quote(value.text)}"
        if isinstance(error, NoDataError):
            self._notices.append(f"{written} was left out: the index holds no such data.")
        elif not self._is_being_typed(typed.span):
            raise QueryError(
                f"{written} is not valid. {typed.name}: takes {error}. "
                f"To search for it as text, put it in quotes. Example: {_field(typed).example}",
                value.span,
            )

    def _is_being_typed(self, span: Span) -> bool:
        return span[1] == self._cursor


def _field(qualifier: Qualifier) -> fields.Field:
    if field := fields.qualifier(qualifier.name):
        return field
    raise NoDataError


def _any(nodes: Iterable[Node | None]) -> Node | None:
    present = [node for node in nodes if node]
    return any_of(present) if present else None
