"""The slow twin of every engine: it reads each pull request whole, and has no index."""

from collections import Counter
from fnmatch import fnmatchcase
from functools import lru_cache

from prsearch.fields import FIELDS, plain_key
from prsearch.query import tree
from prsearch.text.folding import stem
from prsearch.text.tokenizer import tokens

FIELD = {field.name: field for field in FIELDS}


def matches(pull, node):
    match node:
        case tree.Everything():
            return True
        case tree.Nothing():
            return False
        case tree.Word(term, fields):
            texts = _tokenized(pull, fields)
            return any(stem(t) == stem(term) for text in texts for terms in text for t in terms)
        case tree.Phrase(fields=fields):
            return any(_holds(text, node) for text in _tokenized(pull, fields))
        case tree.Keyword(field, value, prefix):
            keys = FIELD[field].spellings(pull)
            return any(key.startswith(value) for key in keys) if prefix else value in keys
        case tree.Glob(field, pattern):
            return any(
                fits(key.split("/"), pattern.split("/")) for key in FIELD[field].spellings(pull)
            )
        case tree.Range(field, low, high):
            number = FIELD[field].number(pull)
            if number is None:
                return False
            return (low is None or low <= number) and (high is None or number <= high)
        case tree.And(children):
            return all(matches(pull, child) for child in children)
        case tree.Or(children):
            return any(matches(pull, child) for child in children)
        case tree.Not(child):
            return not matches(pull, child)
        case tree.Boost(child) | tree.Pin(child) | tree.Prefer(child):
            return matches(pull, child)
    raise AssertionError(node)


def fits(names, pattern):
    if not pattern or not names:
        return not pattern and not names
    if pattern[0] == "**":
        return len(pattern) == 1 or fits(names, pattern[1:]) or fits(names[1:], pattern)
    return fnmatchcase(names[0], pattern[0]) and fits(names[1:], pattern[1:])


def ordered(pulls, sort):
    def key(pull):
        number = FIELD[sort.field].number(pull)
        signed = 0 if number is None else number if sort.ascending else -number
        return number is None, signed, plain_key(pull.id)

    return sorted(pulls, key=key)


def facet_counts(pulls, facet):
    counts = Counter(key for pull in pulls for key in FIELD[facet.field].spellings(pull))
    wanted = [(key, count) for key, count in counts.items() if key.startswith(facet.prefix)]
    return sorted(wanted, key=lambda pair: (-pair[1], pair[0]))[: facet.limit]


def _tokenized(pull, fields):
    return [_terms(text) for name in fields for text in FIELD[name].texts(pull)]


@lru_cache(maxsize=10_000)
def _terms(text):
    return [token.terms for token in tokens(text)]


def _holds(text, phrase):
    *leading, last = phrase.terms
    return any(
        all(term in text[end - len(leading) + n] for n, term in enumerate(leading))
        and any(term.startswith(last) if phrase.prefix else term == last for term in text[end])
        for end in range(len(leading), len(text))
    )
