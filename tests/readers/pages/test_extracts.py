"""What a main-text extractor leaves of a page: no headings, and the description last."""

from datetime import UTC, datetime

import pytest

from prsearch.readers.pages import read_page
from tests.readers.pages.samples import SIGN_UP, SUGGESTIONS, bodies, everything_kept


def extract(timeline="", *, header="Cool the kiln slowly #412", sidebar="", last="", repo=None):
    parts = [header, "Conversation", timeline, SIGN_UP, sidebar, SUGGESTIONS, last]
    return read_page("\n".join(filter(None, parts)), repo)


@pytest.mark.parametrize(
    ("header", "title"),
    [
        ("Cool the kiln slowly #412", "Cool the kiln slowly"),
        ("Cool the kiln slowly#412", "Cool the kiln slowly"),
        ("# Cool the kiln slowly - #412", "Cool the kiln slowly"),
        ("Cool the kiln, fixes #398 #412", "Cool the kiln, fixes #398"),
        ('Revert "Heat (#7)" (#9)#412', 'Revert "Heat (#7)" (#9)'),
        ("Repository navigation\n[glaze] Pass **options on #412", "[glaze] Pass **options on"),
        ("Cool the kiln slowly\n- #\n412\n#\n412", "Cool the kiln slowly"),
    ],
)
def test_the_last_number_of_the_heading_is_the_pages_own(header, title):
    record = extract(header=header)
    assert (record.title, record.number) == (title, 412)


def test_what_the_page_does_not_say_is_unknown():
    record = extract()
    assert {record.repo, record.url, record.author, record.state, record.body} == {None}
    assert {record.labels, record.created, record.updated, record.comments} == {None}


def test_the_description_follows_the_suggestion_block():
    record = extract(last="Thick walls crack.\nClosed\nThey need a night.")
    assert record.body == "Thick walls crack.\nClosed\nThey need a night."
    assert "Add this suggestion" in "".join(dropped.text for dropped in record.dropped)


def test_a_heading_above_the_trailing_description_gives_author_and_date():
    record = extract(last="mirela commentedMar 4, 2019\nThick walls crack.")
    assert (record.author, record.body) == ("mirela", "Thick walls crack.")
    assert record.created == datetime(2019, 3, 4, tzinfo=UTC)


def test_a_paragraph_broken_at_inline_code_is_joined():
    record = extract(last="Set\n\n`ramp`\n\nto two.## Test Plan\n\nFire it.")
    assert record.body == "Set `ramp` to two.\n\n## Test Plan\n\nFire it."


def test_states_below_the_heading_belong_to_other_pull_requests():
    record = extract("This was referenced Mar 4, 2021\nMerged\nClosed\n2 of 5 tasks")
    assert record.state is None
    assert not everything_kept(record)


@pytest.mark.parametrize(
    ("given", "repo"),
    [(None, None), ("pottery/kiln", "Studio9/kiln"), ("studio9/kiln", "studio9/kiln")],
)
def test_a_glued_byline_names_the_owner_and_who_merged(given, repo):
    header = "Cool it#412\nMerged\ntomasz merged 2 commits intoStudio9:mainfrom Mar 30, 2020"
    record = extract(header=header, repo=given)
    assert (record.repo, record.base, record.head) == (repo, "main", None)
    assert (record.state, record.merged_by, record.author) == ("merged", "tomasz", None)
    assert record.merged == datetime(2020, 3, 30, tzinfo=UTC)


def test_cells_are_comments_and_the_rest_are_commit_messages():
    record = extract(
        "Ramp down first. Signed-off-by: Mirela <m@example.invalid>\n"
        "Build report\nall green |\n"
        "Contributor\nAuthor\n|\nIs the state below right?\nClosed\nIt looks odd. |\n"
        "Hold at 500 degrees\n"
        "|\n@mirela merged this pull request in 4be11a0. |"
    )
    assert bodies(record) == [
        "Build report\nall green",
        "Is the state below right?\nClosed\nIt looks odd.",
        "@mirela merged this pull request in 4be11a0.",
    ]
    assert [commit.message for commit in record.commits] == [
        "Ramp down first.\nSigned-off-by: Mirela <m@example.invalid>",
        "Hold at 500 degrees",
    ]


def test_a_table_stays_with_the_comment_that_held_it():
    record = extract("| Timings below. | \n| ramp | hours | \n|---|---|\n| slow | 9 | \n| Nice! |")
    assert bodies(record) == [
        "Timings below.\n\n| ramp | hours |\n|---|---|\n| slow | 9 |",
        "Nice!",
    ]


def test_an_empty_cell_leaves_no_badge_behind():
    assert bodies(extract("Member\n|\n|\nContributor\nRebased |")) == ["Rebased"]


@pytest.mark.parametrize(
    "event",
    [
        "tomasz\napproved these changes\nMar 5, 2021",
        "      tomasz\n   \n   approved these changes\n\n   Mar 5, 2021 ",
        "**approved these changes**\n\n[tomasz](https://github.com/tomasz)Mar 5, 2021",
        "tomasz approved these changes on 5 Mar 2021",
    ],
)
def test_an_event_is_read_however_it_is_laid_out(event):
    [review] = extract(event).comments
    assert (review.author, review.verdict) == ("tomasz", "approved")
    assert review.created == datetime(2021, 3, 5, tzinfo=UTC)


def test_a_date_without_a_year_is_unknown():
    [review] = extract("tomasz\npreviously approved these changes\nMar 5").comments
    assert (review.verdict, review.created) == ("dismissed", None)


def test_quoted_code_goes_and_the_review_comments_stay():
    form = (
        "There was a problem hiding this comment.\nChoose a reason for hiding this comment\n"
        "The reason will be displayed to describe this comment to others. Learn more.\n"
    )
    record = extract(
        "tomasz\nreviewed\nMar 5, 2021\nkiln/ramp.py\nOutdated\n"
        f"@@ -1,2 +1,2 @@\nrate = limit * 2\n{form}Why double it?\nSuggested change\nrate = limit\n"
        f"{form}It is per half hour.\n|  |  | hold(rate) | \n{form}Fine."
    )
    assert [(comment.author, comment.body) for comment in record.comments if comment.body] == [
        ("tomasz", "Why double it?\nrate = limit"),
        (None, "It is per half hour."),
        (None, "Fine."),
    ]
    assert record.commits is None


@pytest.mark.parametrize(
    ("events", "labels"),
    [
        ("kilnbot\nadded\nthe\ncla signed\nlabel\nMar 4, 2021", ("cla signed",)),
        ("kilnbot\nadded\nmodule: ramp\ntomasz\napproved these changes", ("module: ramp",)),
        (
            "kilnbot\nadded\nmodule: ramp\nHow fast the kiln heats up\nMerged\nlabels\nMar 4, 2021",
            ("module: ramp", "Merged"),
        ),
        (
            "sorter\nBot\n added\n  glaze\n  Glazes \n  Needs Work\n  labels\n Mar 4, 2021",
            ("glaze", "Needs Work"),
        ),
        (
            "tomasz\nadded\nthe\nwip\nlabel\nMar 4, 2021\n"
            "tomasz\nadded\nready\nand removed\nwip\nlabels\nMar 5, 2021",
            ("ready",),
        ),
        (
            "[tomasz](/tomasz)added\n\n[glaze](/a/b/labels/glaze)\n\n"
            "[good one](/a/b/issues?q=label%3Agood)\n\nMar 4, 2021",
            ("glaze", "good one"),
        ),
        ("tomasz added needs work glaze labels Mar 4, 2021", None),
    ],
)
def test_labels_come_from_events_without_their_descriptions(events, labels):
    record = extract(events)
    assert record.labels == labels
    assert not everything_kept(record)


def test_the_sidebar_outranks_events():
    record = extract(
        "tomasz\nadded\nthe\nwip\nlabel\nMar 4, 2021",
        sidebar="Labels\nMerged\nmodule: ramp\nHow fast the kiln heats up\n3 participants",
    )
    assert record.labels == ("Merged", "module: ramp")
    assert "labels" not in record.inferred


def test_timeline_chatter_leaves_nothing_behind():
    record = extract(
        "mirela\nrequested review from\ntomasz and\nodile\nas code owners\nMarch 4, 2021 10:02\n"
        "mirela\nforce-pushed\nthe\nslow-cool\nbranch\n2 times, most recently\nfrom\n"
        "March 4, 2021 11:00\n1a2b3c4\nto\n5d6e7f8\nCompare\n"
        "mirela\nchanged the title\nCool it\nCool the kiln slowly\nMar 4, 2021\n"
        "mirela\nself-assigned this\nMar 4, 2021\n"
        "tomasz\nenabled auto-merge (squash)\nMarch 5, 2021 09:00\n"
        "This comment was marked as outdated.\n"
        "pottery\nlocked as resolved and limited conversation to collaborators\nJun 1, 2021"
    )
    assert not everything_kept(record)
    assert record.head == "slow-cool"


STACKED = "Ramp down. ghstack-source-id: 77ab Pull Request resolved: #412"
REFERENCED = "that referenced\nthis pull request\nMar 4, 2021"


@pytest.mark.parametrize(
    ("timeline", "author"),
    [
        (f"mirela\nadded a commit\n{REFERENCED}\n{STACKED}", "mirela"),
        ("kilnbot\ndeleted the\ngh/mirela/8/head\nbranch\nMarch 9, 2021 15:17", "mirela"),
        ("Coverage\n## gh/mirela/8/base #412 +/- ## |", "mirela"),
        ("[ghstack-poisoned]\n|\n@mirela merged this pull request in 4be11a0. |", "mirela"),
        ("|\n@tomasz merged this pull request in 4be11a0. |", None),
        (f"tomasz\npushed a commit\nto tomasz/kiln\n{REFERENCED}\n{STACKED}", None),
        (f"tomasz\nadded a commit\n{REFERENCED}\n{STACKED.replace('412', '500')}", None),
        ("| Try it on top of gh/odile/3/head first. |", None),
    ],
)
def test_only_ghstacks_own_traces_suggest_an_author(timeline, author):
    record = extract(timeline)
    assert record.author == author
    assert ("author" in record.inferred) == bool(author)


def test_another_changes_commit_is_set_aside_and_the_landing_one_is_kept():
    record = extract(
        f"odile\npushed a commit\nto odile/shop\n{REFERENCED}\nBump kiln to 2.0\n"
        f"odile\npushed a commit\nto odile/mirror\n{REFERENCED}\n"
        "Pull Request resolved: pottery/kiln#412"
    )
    assert everything_kept(record) == "Pull Request resolved: pottery/kiln#412"
    assert (record.repo, record.inferred) == ("pottery/kiln", ("repo",))


def test_an_event_that_lost_its_date_does_not_swallow_the_next():
    record = extract("mirela\nchanged the title\ntomasz\napproved these changes\nMar 5, 2021")
    assert [(review.author, review.verdict) for review in record.comments] == [
        ("tomasz", "approved")
    ]


def test_a_reviews_text_ends_before_a_cell_and_before_a_threads_path():
    record = extract(
        "###\n**\n**[odile](/odile)\nleft a comment\n\n**left a comment**\n\n[odile](/odile)\n\n"
        "There was a problem hiding this comment.\n\nWorks for me.\n\nQueued for merging |\n\n"
        "[.kiln-config.yaml](/files#diff-1)Outdated\n\n[Containerfile](/files#diff-2)\n\n"
        "[tomasz](/tomasz)mentioned this pull request\n\nMar 5, 2021\n\n[Sell mugs#3](/pull/3)"
    )
    assert [(comment.author, comment.body) for comment in record.comments] == [
        ("odile", "Works for me."),
        (None, "Queued for merging"),
    ]
    assert record.commits is None
