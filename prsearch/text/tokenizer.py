"""The one tokenizer, for documents and queries alike.

A token takes one position and has one or more terms. The first is the word as written, folded, and
is the one that a query looks for. The others are further names under which it can be found:

    SparseTileLoader   sparsetileloader + sparse, sparsetile, tile, tileloader, loader
    cache_size         cache + cachesize | size
    显存泄             显存 + 显 | 存泄 + 存 | 泄

A camelCase word keeps to one position, so that a phrase matches however it is capitalised.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from prsearch.text.folding import fold

VERSION = 3  # an index records it; raise it whenever some text gets other tokens
MAX_TERM_LENGTH = 100  # a longer word is cut, in queries too
MAX_JOINED_PARTS = 12  # the runs of a name grow with the square of its parts


class Token(NamedTuple):
    start: int
    end: int
    terms: tuple[str, ...]


def tokens(text: str) -> Iterator[Token]:
    for chunk in CHUNK.finditer(text):
        offset = chunk.start()
        for start, end, terms in analyse(chunk[0]):
            yield Token(offset + start, offset + end, terms)


def query_terms(text: str) -> tuple[str, ...]:
    """The terms that a text must hold, one after another, to contain this one."""
    return tuple(token.terms[0] for token in tokens(text))


def camel_parts(word: str) -> tuple[str, ...]:
    return tuple(_camel_parts(word, word.translate(_SHAPES), 0, len(word)))


def chunks(text: str) -> list[bytes]:
    """Cut a text, at C speed, into UTF-8 pieces that no token crosses.

    Pieces repeat so often that an indexer need only `analyse` each distinct one.
    """
    return text.encode(errors="replace").translate(_BLANK_SEPARATORS).split()


def analyse(chunk: str) -> list[Token]:
    """The tokens of one piece."""
    if word := plain_word(chunk):
        return [Token(len(chunk) - len(word), len(chunk), (word,))]
    shape = chunk.translate(_SHAPES)
    found: list[Token] = []
    for piece in _PIECE.finditer(shape):
        split = _characters if piece[0][0] in "ce" else _words
        found += split(chunk, shape, *piece.span())
    return found


def plain_word(chunk: str) -> str | None:
    """The term of a piece that is one word with no parts, as most are."""
    word = _PLAIN.fullmatch(chunk)
    return word[1].lower() if word and len(chunk) <= MAX_TERM_LENGTH else None


def is_unspaced(term: str) -> bool:
    """Whether the term is in a script, such as Chinese, that is matched by substring."""
    return _SHAPES[ord(term[0])] == "c"


CHUNK = re.compile(r"[^\x00-\x22\x24-\x2a\x2c-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f]+")
_PLAIN = re.compile(r"#?([A-Z]?[a-z0-9]+|[A-Z][A-Z0-9]*)")
_NUMBERED = re.compile(r"([a-z]+)[0-9]+[a-z]?")
_BLANK_SEPARATORS = bytes(byte if CHUNK.match(chr(byte)) else ord(" ") for byte in range(256))

# The patterns below read a text's shape, in which each character stands for its class:
# A capital, a other letter, s the letter s, 0 digit, c unspaced script, m combining mark,
# e emoji.
_WORD_SHAPE = r"(?:[Aas]\#(?![Aas0])|[Aas0][Aas0m]*+(?:(?<!0)\+\+)?)"
_WORD = re.compile(_WORD_SHAPE)
_PIECE = re.compile(rf"{_WORD_SHAPE}(?:_++{_WORD_SHAPE})*+|c[cm]*+|e")
_CHARACTER = re.compile("cm*|e")
# In order: a plural acronym (URLs), an acronym (the HTTP of HTTPHeader), any other part.
_CAMEL_PART = re.compile(r"A{2,}s(?![as])|A[A0m]*(?![asm])|A?[as0m]+")

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "THAI", "LAO", "KHMER")
# Of the symbols, these are words. Arrows, box drawing and signs such as © only decorate.
_EMOJI = re.compile(
    "[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f1e6-\U0001f1ff\U0001f300-\U0001faff]"
)
_MARK_LIKE = re.compile("[\xad\u200c\u200d\uff9e\uff9f\u1160-\u11ff]")  # joiners, voicing, jamo


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        plain = unicodedata.normalize("NFKC", character)[0]
        if category[0] == "M" or _MARK_LIKE.match(character):
            shape = "m"
        elif category == "So" and _EMOJI.match(character):
            shape = "e"
        elif plain in "_+#s":
            shape = plain
        elif category[0] not in "LN" or not plain.isalnum():
            shape = " "
        elif category[0] == "N" and not plain.isalpha():
            shape = "0"
        elif unicodedata.name(plain, "").startswith(_UNSPACED_SCRIPTS):
            shape = "c"
        else:
            shape = "A" if character.isupper() else "a"
        self[code] = shape
        return shape


_SHAPES = _Shapes()


def _term(text: str) -> str:
    if text.isascii():
        return text[:MAX_TERM_LENGTH].lower()
    return fold(text).replace(" ", "")[:MAX_TERM_LENGTH]  # a few ligatures unfold into phrases


def _words(chunk: str, shape: str, start: int, end: int) -> Iterator[Token]:
    """The words of a name, which underscores join."""
    spans = [word.span() for word in _WORD.finditer(shape, start, end)]
    words = [_term(chunk[left:right]) for left, right in spans]
    for place, (left, right) in enumerate(spans):
        terms = [words[place]]
        if right - left > len("c++") and shape[right - 1] == "+":
            terms.append(words[place].rstrip("+"))
        if "A" in shape[left + 1 : right] and right - left <= MAX_TERM_LENGTH:
            terms += _camel_runs(chunk, shape, left, right)
        if place + 1 < len(words) <= MAX_JOINED_PARTS:
            terms += _runs_from(words, place)
        yield Token(left, right, tuple(dict.fromkeys(terms)))


def _camel_parts(chunk: str, shape: str, start: int, end: int) -> list[str]:
    return [_term(chunk[slice(*part.span())]) for part in _CAMEL_PART.finditer(shape, start, end)]


def _camel_runs(chunk: str, shape: str, start: int, end: int) -> list[str]:
    parts = runs = _camel_parts(chunk, shape, start, end)
    is_encoded_data = len(parts) > 5 and end - start < 3 * len(parts)
    if len(parts) <= MAX_JOINED_PARTS and not is_encoded_data:
        runs = [run for place in range(len(parts)) for run in _runs_from(parts, place)]
        # BatchNorm2d is a BatchNorm.
        runs += [bare[1] for run in runs if run not in parts and (bare := _NUMBERED.fullmatch(run))]
    # A lone letter is no name: C must not find CWallet.
    return [run for run in runs if len(run) > 1]


def _runs_from(parts: list[str], first: int) -> list[str]:
    return [run[:MAX_TERM_LENGTH] for run in accumulate(parts[first:])]


def _characters(chunk: str, shape: str, start: int, end: int) -> Iterator[Token]:
    """Each character, and the pair that it begins. A phrase of pairs is exactly a substring."""
    spans = [character.span() for character in _CHARACTER.finditer(shape, start, end)]
    characters = [_term(chunk[left:right]) for left, right in spans]
    for span, character, following in zip(spans, characters, [*characters[1:], ""], strict=True):
        yield Token(*span, (character + following, character) if following else (character,))
