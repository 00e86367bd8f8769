import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prsearch.cleaning import Cleaner
from prsearch.cleaning.cleaner import shipped_rules
from prsearch.config import CleaningConfig
from prsearch.model import Comment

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


@pytest.mark.parametrize(
    "piece",
    ["<!-- ", "-----BEGIN PGP SIGNATURE-----", "`<!--", "- [x] I have read ", "On 1 wrote:\n.\n"],
)
def test_a_long_run_of_beginnings_without_an_end_is_kept(piece):
    """A pattern that looked for the end from each beginning would take minutes."""
    text = (piece * (300_000 // len(piece))).strip()
    [comment], _ = CLEANER.comments([Comment(body=text)], None)
    assert comment.body == text


@settings(derandomize=True, deadline=None, database=None)
@given(texts())
def test_a_fenced_block_is_never_touched(code):
    block = f"Run this:\n```\n{code}\n```".replace("\r", "")
    assert CLEANER.text(block, "body", None) == (block, [])
