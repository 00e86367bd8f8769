import pytest

from prsearch.cleaning import Cleaner
from prsearch.config import CleaningConfig

CLEANER = Cleaner(CleaningConfig())
SHA = "0123456789abcdef0123456789abcdef01234567"


def cleaned(text, place="body"):
    return CLEANER.text(text, place, "acme/tiles")[0]


@pytest.mark.parametrize(
    "noise",
    [
        "<!-- Say what\nand why. -->",
        "<!-- Put code in ``` marks -->",
        "fbshipit-source-id: 12ab34",
        "Differential Revision: [D1234567](https://review.invalid/intern/diff/D1234567/)",
        "Differential Revision:\nD1234567 (https://forge.invalid/acme/tiles/commit/12ab34c)",
        "Pull Request resolved: https://github.com/acme/tiles/pull/7",
        "Test Plan: Imported from OSS\n\nReviewed By: amy, bob\n\nPulled By: eve",
        "Approved by: https://github.com/amy, https://github.com/bob",
        "PR-URL: https://github.com/acme/tiles/pull/7\nReviewed-By: Amy K <amy@example.invalid>",
        "Signed-off-by: Amy K <amy@example.invalid>\nCo-Authored-By: Bob <bob@example.invalid>",
        "Signed-off-by: Amy K amy@example.invalid",
        "Signed-off-by: Amy K. Lee [email\xa0protected]",
        "---------\n\nCo-authored-by: Bob",
        f"Change-Id: I{SHA}\nPiperOrigin-RevId: 123",
        f"(cherry picked from commit {SHA})",
        "Reviewers: amy\n\nSubscribers:\n\nTasks: T123\n\nTags:",
        "Stack from [ghstack](https://tool.invalid) (oldest at bottom):\n* #9\n* __->__ #8",
        "Stack from ghstack:\n* **#8 Pack tiles**\n* #7 Sort tiles",
        "## Checklist\n- [x] I have read the contributing guide\n- [ ] My code follows the style",
        "### Type of change\n\n- [ ] Bug fix (non-breaking change)\n- [x] New feature",
        "## Screenshots (if any)\n\n## Related issues\nFixes #ISSUE_NUMBER",
        "| Q | A\n| --- | ---\n| Branch? | 7.2\n| Bug fix? | no <!-- why -->\n| Issues | Fix #...",
        "| Q\xa0 | A\n    | --- | ---\n    | Bug fix?\xa0\xa0| no\n    | License | MIT",
        "Q | A\n--- | ---\nBug fix? | yes\nFixed tickets | -",
        "Test Plan:\n\n### Summary\n[PLEASE REMOVE] Say why.\n\n### Test plan",
        "### Test plan\n\n---------\n\nCo-authored-by: Bob",
        "Symfony2 tests pass: yes",
        "Symfony2 tests pass: [![Build Status](https://ci.invalid/a.png)](https://ci.invalid/a)",
        "@bypass-lint\nallow-large-files\nPull request resolved: #7",
        "## Link to Devin run\nhttps://tool.invalid/1\n\n## Requested by\namy@example.invalid",
        "Link to Devin run: https://tool.invalid/1\nRequested by: amy@example.invalid",
        "## Use of AI\n\n`a marker`)",
        "## git log\n\ncommit\n\n12ab34cAuthor: Amy K\n\nDate: Mon May 3 09:00:00 2021 +0000",
        "](https://review.invalid/intern/diff/1234567/)",
        "overriding_review_checks_is_audited\nOncall Short Name: tiles",
        "- My code follows the style guidelines of this project\n- My changes generate no new x",
        "Stack from [ghstack](https://tool.invalid) (oldest at\nbottom):\n* __->__ #8",
        "Reviewed-By: Amy K\nSee merge request acme/tiles!7",
        "🤖 Generated with [Claude Code](https://tool.invalid)",
        "## Summary by CodeRabbit\n\n* New features\n  * Tiles",
        "<!-- CURSOR_SUMMARY -->\n> Low risk\n<!-- /CURSOR_SUMMARY -->",
        "Dependabot will resolve any conflicts with this PR.\n\n<details>Commands</details>",
        "---\n\n### Configuration\n\n📅 **Schedule**: At any time.\n\n- [ ] Tick to rebase",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_noise_after_a_description_is_removed(noise, newline):
    text = f"Pack tiles tighter.\n\n{noise}\n".replace("\n", newline)
    assert cleaned(text) == "Pack tiles tighter."


def test_a_divider_goes_with_the_form_above_it():
    assert cleaned("| Q | A\n| --- | ---\n| Bug fix? | no\n\n---\n\nPack tiles.") == "Pack tiles."


@pytest.mark.parametrize(
    "text",
    [
        "Call it late (after\n`drain`)",
        "Return `Vec<Tile>` or Vec<T>, and mind a < b.",
        "```xml\n<!-- the pool's size -->\n<pool/>\n```",
        "~~~\nfbshipit-source-id: 12ab34\n~~~",
        "The marker is `<!-- keep -->` here.",
        "Like so:\n\n    <pool>\n        <!-- size -->\n    </pool>",
        "An open <!-- comment is shown as it is",
        'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3',
        "Left to do:\n- [ ] shrink the pool\n- [x] I have a fix for the leak",
        "- [x] I have checked it on two boards\n- [x] Other (please say): a faster pool",
        "Test Plan: ran the tile benchmark",
        "## Summary\n\n### Pools\nThey shrink.",
        "## Do not merge before Friday",
        "Write to security@example.invalid about this.",
        "Fixes #12",
        "    indented first line",
        "The output's Summary: line is wrong",
    ],
)
def test_what_a_person_wrote_stays(text):
    assert CLEANER.text(text, "body", None) == (text, [])


def test_trailers_that_a_page_glued_into_one_line():
    text = (
        "Pack tiles Signed-off-by: Amy K <[email protected]> ghstack-source-id: 12ab34 "
        "Pull Request resolved: #7 tighter [ghstack-poisoned]"
    )
    assert cleaned(text, "commit") == "Pack tiles tighter"


def test_a_cut_keeps_paragraphs_and_indentation():
    assert (
        cleaned("Summary: One\n<!-- a -->\n\n  - two <!-- b -->\nthree") == "One\n\n  - two\nthree"
    )


def test_an_answer_in_a_form_is_kept_without_its_question():
    assert cleaned("| Q | A\n| --- | ---\n| Issues | Fix #12\n| License | MIT") == "Fix #12"


def test_a_fence_that_never_closes_does_not_shield_trailers():
    assert cleaned("```\nmake check\n\nPulled By: eve") == "```\nmake check"


def test_a_reporter_is_kept_without_the_address():
    assert cleaned("Reported-by: Amy K <amy@example.invalid>") == "Reported-by: Amy K"


def test_a_bots_own_description_keeps_its_subject():
    text = "Bumps tilelib from 1.0 to 1.1.\n\n[![Dependabot compatibility score](x)](y)\n\nMore."
    assert cleaned(text) == "Bumps tilelib from 1.0 to 1.1."


@pytest.mark.parametrize(
    "message", ['Update on "Pack tiles"', "Merge branch 'main' into tiles", "Update"]
)
def test_a_commit_that_only_syncs_a_branch_is_emptied(message):
    assert cleaned(message, "commit") == ""


@pytest.mark.parametrize(
    "subject",
    ["Merge #7: Sort", "Merge acme/tiles#7: Sort", "Merge pull request #7 from amy/sort"],
)
def test_the_merge_of_another_pull_request_is_emptied(subject):
    assert cleaned(f"{subject}\n\nSorts the tiles.", "commit") == ""


def test_a_person_may_write_of_merging():
    assert cleaned("Merge #7 and #8 into one pass", "commit") == "Merge #7 and #8 into one pass"


def test_what_is_removed_is_reported_by_rule():
    _, dropped = CLEANER.text("<!-- a -->Hi\n\nPulled By: eve", "body", None)
    assert [(piece.rule, piece.text, piece.place) for piece in dropped] == [
        ("html-comment", "<!-- a -->", "body"),
        ("trailer", "Pulled By: eve", "body"),
    ]


def test_gits_list_of_conflicts_is_removed_but_not_a_persons_note():
    listed = "Pack tiles\n\nConflicts:\n\tsrc/pool.cc\n\tsrc/tile.h"
    assert cleaned(listed, "commit") == "Pack tiles"
    note = "Pack tiles\n\nConflicts:\n  only the pool had any"
    assert cleaned(note, "commit") == note
