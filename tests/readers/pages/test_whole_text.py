"""Whole pages as crawlers, clippers and the clipboard give them."""

import textwrap
from datetime import UTC, datetime

import pytest

from prsearch.model import Commit
from prsearch.readers.pages import read_page
from tests.readers.pages.samples import SUGGESTIONS, URL, WHOLE_PAGE, WINDOW_TITLE, bodies


def march(day):
    return datetime(2025, 3, day, tzinfo=UTC)


@pytest.fixture(scope="module")
def record():
    return read_page(WHOLE_PAGE)


def test_the_header_and_the_merge(record):
    assert (record.url, record.title, record.author) == (URL, "Cool the kiln slowly", "mirela")
    assert (record.state, record.merged_by, record.merge_commit) == ("merged", "tomasz", "4be11a0")
    assert (record.created, record.merged) == (march(4), march(6))
    assert (record.base, record.head) == ("main", "slow-cool")
    assert (record.additions, record.deletions) == (12, 3)


def test_the_sidebar(record):
    assert (record.approved_by, record.review_requested) == (("odile",), ("pottery/glazers",))
    assert (record.assignees, record.labels) == (("mirela",), ("glaze",))
    assert record.milestone == "Spring firing"


def test_a_person_may_write_the_sites_words(record):
    assert record.body == (
        "Thick walls crack, see #398. Lower `ramp_rate`.\n\n"
        "Reviewers\n\nClosed\n\ntomasz approved these changes"
    )


def test_each_turn_has_its_author_and_nothing_of_its_frame(record):
    review, inline, report = record.comments
    assert (review.author, review.verdict) == ("tomasz", "changes_requested")
    assert (review.body, review.url) == ("One question.", f"{URL}#pullrequestreview-20")
    assert (inline.kind, inline.path, inline.body) == ("inline", "kiln/ramp.py", "Why double it?")
    assert (report.author, report.bot, report.body) == ("sorter", True, "Size: small\nRisk: low")


def test_a_commits_subject_is_put_together_again(record):
    message = "Hold at 500 degrees before the last stretch\n\nQuartz inverts there."
    assert record.commits == (Commit(sha="9c0ffee", message=message),)


def test_line_ends_and_a_byte_order_mark_make_no_difference(record):
    assert read_page("\ufeff\r\n" + WHOLE_PAGE.replace("\n", "\r\n")) == record


def test_a_page_copied_while_signed_in():
    record = read_page(
        "Cool the kiln slowly #412\n Open\nmirela wants to merge 1 commit into main from cool\n"
        " Conversation 2\n Commits 1\n Checks 0\n Files changed 3\nConversation\n"
        "mirela\nContributor\nmirela commented 3 days ago\nThick walls crack.\n\n"
        "@tomasz\nMember\ntomasz commented yesterday\nWe closed this\nonce before.\n\n"
        "@tomasz tomasz closed this yesterday\n@mirela mirela reopened this 2 hours ago\n"
        "@mirela\nHold at 500 degrees\n9c0ffee\n"
        "Merge info\nAll checks have passed\nAdd a comment\nComment\nReviewers\nNo reviews\n"
        "Assignees\nNo one—\nLabels\nNone yet\n2 participants\nFooter\nTerms"
    )
    assert (record.author, record.state, record.changed_files) == ("mirela", "open", 3)
    assert (record.body, bodies(record)) == ("Thick walls crack.", ["We closed this\nonce before."])
    assert [event.kind for event in record.events] == ["closed", "reopened"]
    assert (record.created, record.labels, record.assignees) == (None, (), ())
    assert record.commits == (Commit(sha="9c0ffee", message="Hold at 500 degrees"),)


def test_a_header_on_one_line():
    record = read_page(
        "Cool the kiln slowly#412Draftmirela wants to merge 1 commit intomainpottery/kiln:mainfrom "
        "coolmirela/kiln:coolCopy head branch name to clipboardConversation"
    )
    assert (record.title, record.author, record.draft) == ("Cool the kiln slowly", "mirela", True)
    assert (record.base, record.head) == ("main", "cool")


@pytest.mark.parametrize(
    ("name", "login", "bot"),
    [
        ("sorterBot", "sorter", True),
        ("sorter bot ", "sorter", True),
        ("sorter[bot] ", "sorter", True),
        ("CopilotAI", "Copilot", True),
        ("talbot", "talbot", False),
        ("KilnBot", "KilnBot", False),
    ],
)
def test_a_bots_badge_is_no_part_of_its_login(name, login, bot):
    page = f"{WINDOW_TITLE}\nmirela commented Mar 4, 2025\nHi\n{name}commentedMar 5, 2025\nHo"
    [comment] = read_page(page).comments
    assert (comment.author, comment.bot) == (login, bot)


@pytest.mark.parametrize(
    "front",
    [
        f"---\ntitle: '{WINDOW_TITLE}'\nauthor: sharer\ndate: 2025-09-09\n---",
        f'---\ntitle: "{WINDOW_TITLE}"\nsummary: broken: "yaml\n---',
        "---\ntitle: 'Cool the kiln slowly by mirela\n  · Pull Request #412 · pottery/kiln'\n---",
        f"Title: {WINDOW_TITLE}\n\nURL Source: {URL}\n\nMarkdown Content:",
        f"# {WINDOW_TITLE}",
    ],
)
def test_reader_mode_keeps_the_window_title_and_the_description(front):
    record = read_page(f"{front}\n\nThick walls crack.", "other/repo")
    assert (record.url, record.title, record.author) == (URL, "Cool the kiln slowly", "mirela")
    assert (record.body, record.created) == ("Thick walls crack.", None)


def test_an_address_alone_identifies_a_page_that_lost_its_header():
    record = read_page(f"source: {URL}\n\n## Conversation\n\n| Lovely. |")
    assert (record.url, record.title, bodies(record)) == (URL, None, ["Lovely."])


@pytest.mark.parametrize(
    ("summary", "body"),
    [
        ("Thick walls cra...", "Thick walls cra..."),
        ("Kilns. Contribute to pottery/kiln development by creating an account on GitHub.", None),
    ],
)
def test_the_link_preview_stands_in_for_a_lost_description(summary, body):
    record = read_page(
        f"---\nurl: {URL}\ndescription: {summary}\n---\n# Cool it#412\nClosed\n"
        f"mirela\n wants to merge\n2\n commits into\npottery\n:\nmain\nfrom\ncool\n{SUGGESTIONS}"
    )
    assert (record.body, "body" in record.inferred) == (body, bool(body))
    assert (record.state, record.base, record.head) == ("closed", "main", "cool")


def test_the_files_tab_gives_only_its_header():
    record = read_page(
        f"{WINDOW_TITLE}\nOpen\nmirela wants to merge 1 commit into main from cool\n"
        "Changes from all commits\nkiln/ramp.py\nrate = limit * 2"
    )
    assert (record.state, record.body, record.comments, record.commits) == ("open", *[None] * 3)


def test_a_page_that_was_wrapped_is_read_like_one_that_was_not():
    lines = [
        "Cool the kiln slowly #412",
        "Conversation",
        f"**[mirela](https://github.com/mirela)** commented [Mar 4, 2025]({URL}#issue-1)",
        "Thick walls crack " + "again and " * 12 + "again.",
        f"[Sign up for free]({URL}) **to join this conversation on GitHub**. "
        "Already have an account? Sign in to comment",
    ]
    record = read_page("\n\n".join(textwrap.fill(line, 78) for line in lines))
    assert record == read_page("\n\n".join(lines))
    assert (record.body, record.created) == (lines[3], march(4))


def test_headings_may_be_underlined(record):
    page = WHOLE_PAGE.replace("## Conversation", "Conversation\n------------")
    assert read_page(page) == record
    page = page.replace("Thick walls", "Why\n===\n\nThick walls")
    assert read_page(page).body == f"Why\n===\n\n{record.body}"


def test_a_page_whose_lines_were_run_together():
    record = read_page(
        f"{WINDOW_TITLE} Skip to content Pricing Cool the kiln slowly #412 Merged tomasz merged 1"
        " commit into main from slow-cool Mar 6, 2025 Conversation 2 Commits 1 Files changed"
        " Conversation Copy link Contributor mirela commented Mar 4, 2025 Odile commented that"
        " walls crack. Sorry, something went wrong. Copy link Member tomasz"
        " commented Mar 5, 2025 Thanks! tomasz merged commit 4be11a0 into main Mar 6, 2025"
        f" Reviewers No reviews Labels glaze Milestone No milestone 2 participants {SUGGESTIONS}"
    )
    assert (record.state, record.merge_commit, record.labels) == ("merged", "4be11a0", ("glaze",))
    assert (record.body, bodies(record)) == ("Odile commented that walls crack.", ["Thanks!"])


def test_a_crawler_that_prunes_the_names_above_comments():
    def turn(day, cell):
        heading = f"### \ncommented [Mar {day}, 2025]({URL}#issuecomment-{day})"
        return f"{heading}\nCopy link  Copy Markdown \nContributor  \n{cell}  \n| --- |  \n"

    record = read_page(
        f"{WINDOW_TITLE}\n## Conversation\n"
        + turn(4, "| \n## Why\nThick walls crack.\n |")
        + "mirela added 1 commit March 4, 2025 11:07\nLoading\nLoading status checks…\n"
        + "mirela mentioned this pull request Mar 4, 2025\nDry the shelves #415\nMerged \n"
        + turn(5, "|  Thanks!  |")
        + turn(6, "| \n> Thanks!\nAny time.  |")
        + SUGGESTIONS
    )
    assert (record.body, record.created) == ("## Why\nThick walls crack.", march(4))
    assert [(c.author, c.created, c.body) for c in record.comments] == [
        (None, march(5), "Thanks!"),
        (None, march(6), "> Thanks!\nAny time."),
    ]


def test_an_event_on_the_last_line_of_a_comments_frame():
    event = "[sorter](/apps/sorter) Bot added the [glaze](/a/b/labels/glaze) label Mar 4, 2025"
    record = read_page(
        f"{WINDOW_TITLE}\nConversation\nmirela commented Mar 4, 2025\nWalls crack.\n"
        f"Sorry, something went wrong.\nAll reactions {event}\n{SUGGESTIONS}"
    )
    assert (record.body, record.labels, record.comments) == ("Walls crack.", ("glaze",), None)
