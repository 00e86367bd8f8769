import pytest

from prsearch.cleaning import Cleaner
from prsearch.cleaning.cleaner import MAX_DROPPED_CHARS, MAX_DROPPED_PIECES, for_keeping
from prsearch.config import CleaningConfig
from prsearch.model import Comment, Dropped

CLEANER = Cleaner(CleaningConfig())


def kept(body, author="amy"):
    comments, _ = CLEANER.comments([Comment(body=body, author=author)], None)
    return [comment.body for comment in comments]


@pytest.mark.parametrize(
    "login", ["tidy[bot]", "app/tidy", "Codecov", "acme-bot", "TileBot", "acme-ci-robot", "bors"]
)
def test_a_bots_comment_is_dropped_whole(login):
    comments, dropped = CLEANER.comments([Comment(body="Build passed", author=login)], None)
    assert comments == []
    assert dropped == [
        Dropped(rule="bot", text="Build passed", place="comment", author=login, whole=True)
    ]


@pytest.mark.parametrize("login", ["talbot", "robot-dreams", "abbott", "luci", "botond"])
def test_people_are_not_taken_for_bots(login):
    assert not CLEANER.is_bot(login)


def test_the_source_can_mark_a_bot_and_its_verdict_stays():
    review = Comment(body="All fine", author="tidy", bot=True, kind="review", verdict="approved")
    comments, _ = CLEANER.comments([review], None)
    assert [(comment.body, comment.verdict) for comment in comments] == [("", "approved")]


def test_an_ordinary_comment_is_not_copied():
    comment = Comment(body="Looks right.\r\nThanks, @bob", author="amy")
    comments, dropped = CLEANER.comments([comment], None)
    assert comments[0] is comment
    assert dropped == []


@pytest.mark.parametrize(
    "output",
    [
        "💊 CI failures summary and remediationsAs of commit 12ab34c: none",
        "Codecov Report\n@@ Coverage Diff @@",
        "All committers have signed the CLA.",
        "Actionable comments posted: 2",
        "Please sign. Posted by the CLA Assistant Lite bot.",
        "The Codecov Report is in.\nCoverage remained the same at 80%.",
        "✅ Deploy Preview for tiles ready!",
        "This pull request has been automatically marked as stale.",
        "@amy merged this pull request in 12ab34c.",
    ],
)
def test_bot_output_is_told_by_its_words_only_where_the_author_is_lost(output):
    assert kept(output, author=None) == []
    assert kept(output, author="amy") == [output]


@pytest.mark.parametrize(
    "text",
    [
        "> Codecov Report\n\nThis is wrong.",
        "Grep for `Codecov Report`",
        "The Codecov Report is stale: the pool is covered.",
        'I got "has been automatically locked" and cannot answer there.',
        "It says Quality Gate failed, but for a file that I did not touch.",
    ],
)
def test_whoever_quotes_a_bot_is_a_person(text):
    assert kept(text, author=None) == [text]


@pytest.mark.parametrize(
    "command",
    ["@tilebot merge", "/lgtm\r\n/approve", "bors r+", "@bors r=amy rollup", "retest this please"],
)
def test_a_bare_command_is_dropped(command):
    assert kept(command) == []


@pytest.mark.parametrize(
    "text",
    [
        '@tilebot revert -m "breaks the pool"',
        "/lgtm but the pool still leaks on exit",
        "/usr/lib/libtile.so",
        "@tilebot merge\n\nThe failure is unrelated.",
        "@talbot review this when you have a moment, please",
        "On Monday 3 May Bob wrote:\n> Why?\n\nBecause of the pool.",
    ],
)
def test_a_comment_with_a_persons_words_stays(text):
    assert kept(text) == [text]


@pytest.mark.parametrize(
    "footer",
    [
        "On Mon, May 3, 2021 at 9:00 Bob <bob@example.invalid>\r\nwrote:\r\n\r\n> Why?\r\n>\r\n",
        "> —\n> Reply to this email directly or view it on GitHub\n> https://forge.invalid/1\n> .",
        "Sent from my phone",
        "-----BEGIN PGP SIGNATURE-----\n\nabc+/=\n-----END PGP SIGNATURE-----",
    ],
)
def test_mail_footers_are_removed(footer):
    assert kept(f"Because of the pool.\n\n{footer}") == ["Because of the pool."]


def test_a_reply_below_a_quotation_loses_only_the_mail_programs_line():
    lead = "On 3 May 2021, Bob <notifications@github.com> wrote:"
    assert kept(f"{lead}\n> Why?\n\nThe pool.") == ["> Why?\n\nThe pool."]


def test_a_signature_goes_even_from_a_code_block_and_what_it_signs_stays():
    signed = (
        "```\n-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n\nLooks right.\n"
        "-----BEGIN PGP SIGNATURE-----\n\nabc+/=\n-----END PGP SIGNATURE-----\n```"
    )
    assert kept(signed) == ["```\n\nLooks right.\n```"]


def test_dropped_text_is_kept_without_addresses_repeats_or_bulk():
    def piece(text):
        return Dropped(rule="trailer", text=text, place="commit")

    signed = piece("Amy <amy.k+git@mail.example.invalid>, cc @bob, tilelib@1.2.3")
    assert for_keeping([signed, signed]) == (piece("Amy <…>, cc @bob, tilelib@1.2.3"),)
    assert len(for_keeping([piece("x" * 100_000)])[0].text) == MAX_DROPPED_CHARS
    assert len(for_keeping(piece(str(n)) for n in range(1000))) == MAX_DROPPED_PIECES


def test_an_unsigned_comment_may_be_the_description():
    text = "Bumps tilelib. Dependabot will resolve any conflicts with this PR."
    assert kept(text, author=None) == ["Bumps tilelib."]


@pytest.mark.parametrize(
    "text",
    [
        "* #8 👈\n* main\n\nThis stack of pull requests is managed by Graphite.",
        "I have read the CLA Document and I hereby sign the CLA",
    ],
)
def test_a_tools_words_under_a_persons_name_are_dropped(text):
    assert kept(text) == []
