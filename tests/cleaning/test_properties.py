from hypothesis import given, settings
from hypothesis import strategies as st

from prsearch.cleaning import Cleaner
from prsearch.cleaning.cleaner import shipped_rules
from prsearch.config.cleaning import CleaningConfig

CLEANER = Cleaner(CleaningConfig())
PHRASES = [phrase for table in shipped_rules() for rule in table.rules for phrase in rule.phrases]
MARKS = ["\n", "\n\n", "\r\n", " ", "    ", "-->", "> ", "#12", "tile", "<a@b.invalid>", "é"]


def texts(*more):
    pieces = st.sampled_from(PHRASES) | st.sampled_from([*MARKS, *more])
    return st.lists(pieces, max_size=20).map("".join)


def visible(text):
    return sorted("".join(text.split()))


@settings(derandomize=True, deadline=None, database=None)
@given(texts("`", "```"), st.sampled_from(["body", "commit"]))
def test_each_character_is_either_kept_or_reported(text, place):
    kept, dropped = CLEANER.text(text, place, None)
    assert visible(kept + "".join(piece.text for piece in dropped)) == visible(text)


@settings(derandomize=True, deadline=None, database=None)
@given(texts())
def test_a_fenced_block_is_never_touched(code):
    block = f"Run this:\n```\n{code}\n```".replace("\r", "")
    assert CLEANER.text(block, "body", None) == (block, [])
