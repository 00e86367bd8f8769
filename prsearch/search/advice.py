"""Ways on from a search that found nothing."""

from collections.abc import Iterator

from rapidfuzz import distance, process

from prsearch import fields
from prsearch.engines.protocol import Facet
from prsearch.query import syntax
from prsearch.query.editing import cut, required_parts
from prsearch.query.tree import Everything
from prsearch.search.explore import counts
from prsearch.search.index import Index
from prsearch.search.results import Advice, Alternative, Hit
from prsearch.text.folding import stem
from prsearch.text.tokenizer import is_unspaced, query_terms

MOST_PARTS = 12  # each costs a search
_SPELLINGS_PER_PART = 3
_CLOSEST = 5
_KNOWN_VALUES = 20_000
_RARE = 3  # a word in so few pull requests may be someone else's slip of the same kind


def advise(index: Index, query: str) -> Advice:
    parts = required_parts(query)[:MOST_PARTS]
    without = [
        Alternative(query[slice(*part.span)], rest, index.count(rest))
        for part in parts
        if (rest := cut(query, part)) and not _is_sort(part)
    ]
    return Advice(list(_spellings(index, query, parts)), without, _closest(index, query))


def _is_sort(part: syntax.Part) -> bool:
    return isinstance(part, syntax.Qualifier) and part.name == "sort"


def _spellings(index: Index, query: str, parts: tuple[syntax.Part, ...]) -> Iterator[Alternative]:
    """Respellings of one part that find something or, failing those, of all parts at once."""
    suspects = [(part, found) for part in parts if (found := _respellings(index, part))]
    for part, respellings in suspects:
        queries = [(respelt, cut(query, part, respelt)) for respelt in respellings]
        tried = (Alternative(respelt, other, index.count(other)) for respelt, other in queries)
        yield from [alternative for alternative in tried if alternative.total][:_SPELLINGS_PER_PART]
    if len(suspects) > 1:
        for part, respellings in reversed(suspects):
            query = cut(query, part, respellings[0])
        if total := index.count(query):
            yield Alternative(" ".join(found[0] for _, found in suspects), query, total)


def _respellings(index: Index, part: syntax.Part) -> list[str]:
    if isinstance(part, syntax.Text) and not part.quoted:
        terms, snapshot = query_terms(part.text), index.snapshot()
        is_word = len(terms) == 1 and len(terms[0]) > 2 and not is_unspaced(terms[0])
        if is_word and not terms[0].isdigit() and snapshot.frequencies(terms)[0] <= _RARE:
            by_stem: dict[str, str] = {}  # inflections would all find the same
            for word in snapshot.spellings(terms[0]):
                if distance.OSA.distance(word, terms[0]) <= _slips(terms[0]):
                    by_stem.setdefault(stem(word), word)
            return list(by_stem.values())[:5]
    if isinstance(part, syntax.Qualifier) and len(part.values) == 1:
        field = fields.qualifier(part.name)
        if isinstance(field, fields.KeywordField) and not field.choices and field.name != "path":
            values = _near_values(index, field, part.values[0].text)
            return [f"{part.name}:{syntax.quote(value)}" for value in values]
    return []


def _slips(typed: str) -> int:
    """Two edits make a short word into quite another."""
    return 1 if len(typed) <= 5 else 2


def _near_values(index: Index, field: fields.KeywordField, typed: str) -> list[str]:
    """The commonest values that begin as typed, those a slip away, then those that hold it."""
    common = counts(index, Everything(), Facet(field.name, _KNOWN_VALUES))
    known = {field.key(count.value): count.value for count in common}
    key = field.key(typed)
    if key in known or key.isdigit():
        return []
    near = process.extract(key, list(known), scorer=distance.OSA.distance, score_cutoff=_slips(key))
    beginning = [other for other in known if other.startswith(key)][:2]
    holding = [other for other in known if key in other][:5]
    likely = [*beginning, *(other for other, _, _ in near), *holding]
    return [known[other] for other in dict.fromkeys(likely)]


def _closest(index: Index, query: str) -> list[Hit]:
    """Those with most of the words, among the matches of the other parts."""
    texts = [part for part in required_parts(query) if isinstance(part, syntax.Text)]
    text = " ".join(part.text for part in texts)
    if len(query_terms(text)) < 2:
        return []
    for part in reversed(texts):
        query = cut(query, part)
    return index.similar(text, query=query, limit=_CLOSEST).hits
