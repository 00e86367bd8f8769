import pytest

from prsearch.cleaning import facts
from prsearch.cleaning.pointers import Pointers


@pytest.mark.parametrize(
    "text",
    [
        "Differential Revision: D123456",
        "Differential Revision:\n[D123456](https://review.invalid/intern/diff/D123456/)",
        "Differential Revision: https://review.invalid/D123456",
    ],
)
def test_review_id(text):
    assert set(facts.review_ids(["Undoes D999999.", text])) == {"D123456"}


@pytest.mark.parametrize(
    ("text", "stack"),
    [
        (
            "Stack from [ghstack](u) (oldest at bottom):\n* #9\n* __->__ #8\n* #7\n\n#3 too",
            (7, 8, 9),
        ),
        ("Stack from ghstack:\r\n* (to be filled)\r\n* **#8 Undo #2**\r\n* #7 Sort", (7, 8)),
        ("Stack from [ghstack](u) (oldest at\nbottom):\n* __->__ #8\n* #7", (7, 8)),
        ("**Stack**:\n- #9\n- #8 ⬅", (8, 9)),
        ("ghstack dependencies: #6, #7", (6, 7, 8)),
        ("Stack from ghstack:\n* __->__ #8", ()),
        ("Stack from ghstack:\n* #5\n* __->__ #4", ()),
    ],
)
def test_the_stack_is_bottom_first_and_holds_this_pull_request(text, stack):
    assert facts.stack(8, [text]) == stack


@pytest.mark.parametrize(
    ("message", "approvers"),
    [
        ("Pack\n\nReviewed By: amy, bob-k, #tile-team", ["amy", "bob-k"]),
        ("Pack\nApproved by: https://github.com/amy, https://github.com/bob", ["amy", "bob"]),
        ("Pack\nReviewed-By: Amy K <12+amy@users.noreply.github.com>", ["amy"]),
        ("Pack\nReviewed-by: Amy K <ak@example.invalid>", ["Amy K"]),
        ("Pack\nReviewed-By: Amy K\nReviewed-by: bob", ["Amy K", "bob"]),
        ("Pack\n\nACKs for top commit:\n  amy:\n    re-ACK 12ab\n  bob:\n    NACK", ["amy"]),
        ("Auto merge of #8 - eve:pack, r=amy,bob\n\nPack", ["amy", "bob"]),
        ("Pack\nReviewers: amy\nPulled By: eve\n> Reviewed By: bob", []),
    ],
)
def test_approvers(message, approvers):
    assert list(facts.approvers(message)) == approvers


def test_mentions():
    text = "@amy, (@Bob-K) and @acme/core; not a@b.invalid, `@param` or\n```\n@cache\n```"
    assert Pointers("github.com", None, [text]).mentions == ["amy", "Bob-K", "acme/core"]


@pytest.mark.parametrize(
    ("text", "references"),
    [
        ("After #7 (PR#8), #9を修正", ["acme/tiles#7", "acme/tiles#8", "acme/tiles#9"]),
        ("See other/lib#3.", ["other/lib#3"]),
        ("https://github.com/other/lib/pull/3/files#r12", ["other/lib#3"]),
        ("#1 0x7f00 in main\n#2 /src/a.php(3)\n`#4` &#39; #123abc a.html#5", []),
        (
            "Race:\r\n  #0 lock <null>\r\n  #1 Pool::take()\r\n  #2 main\r\nSee #2.",
            ["acme/tiles#2"],
        ),
        ("> #8 Pool::take(int) src/pool.cc:38:9\n> #9 <null>\n#31 run (app+0x79ca)", []),
        ("[ci] #4 Pool.take (package:pool/pool.dart:12:3)\n#6  main () at a.c:3", []),
        ("* thread #1, stop reason\n  frame #2: tiles::Error()\nthen #3: 0x01 a`b", []),
        ("In Pool::{lambda(bool)#1}::run on Linux 6.1 #2~22.04-Ubuntu SMP", []),
        ("Hunk #1 failed. Rule #5 holds, as in thread #812", ["acme/tiles#812"]),
        ("Check 1396 (#1 of 2): unused", []),
        ("#7 came first\n#8 broke pool.cc:38", ["acme/tiles#7", "acme/tiles#8"]),
        ("Either #7 / #8", ["acme/tiles#7", "acme/tiles#8"]),
        ("https://redirect.github.com/other/lib/issues/3", []),
    ],
)
def test_references(text, references):
    found = Pointers("github.com", "acme/tiles", [text]).references
    assert found == [f"github.com/{reference}" for reference in references]


def test_a_bare_number_refers_to_nothing_without_a_repository():
    assert Pointers("github.com", None, ["See #7"]).references == []
