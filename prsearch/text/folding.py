"""The forms in which words are compared."""

import threading
import unicodedata

import Stemmer

_ACCENTS = range(0x300, 0x370)
_VARIATION_SELECTORS = range(0xFE00, 0xFE10)
_JOINERS = map(ord, "\N{SOFT HYPHEN}\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}")
# Other scripts' marks stay: a voiced kana or an Indic vowel sign makes a different word.
_PLAIN = {
    **dict.fromkeys([*_ACCENTS, *_VARIATION_SELECTORS, *_JOINERS], ""),
    **dict(zip(map(ord, "øłđħı‘’“”"), "oldhi''\"\"", strict=True)),
}


def fold(text: str) -> str:
    """The text without case, accents, full-width forms or curly quotes."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", decomposed.translate(_PLAIN))


class _English(threading.local):
    """A stemmer holds state, so each thread has its own."""

    def __init__(self) -> None:
        self.stem = Stemmer.Stemmer("english", maxCacheSize=0).stemWord


_english = _English()


def inflects(term: str) -> bool:
    return term.isascii() and term.isalpha()


def stem(term: str) -> str:
    """What the inflections of a folded English word share. Any other term is its own stem."""
    return str(_english.stem(term)) if inflects(term) else term
