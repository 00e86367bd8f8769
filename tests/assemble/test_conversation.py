from datetime import UTC, datetime

from prsearch.assemble.conversation import merge_comments
from prsearch.model import Comment, Record


def said(body="Wrong year.", **details):
    return Comment(body=body, author="pim", created=datetime(2024, 3, 2, tzinfo=UTC), **details)


def merged(*comments):
    """As if each came from a source of its own."""
    return merge_comments([Record(kind="export", comments=(one,)) for one in comments])


def test_the_same_words_are_two_comments_if_their_ids_or_files_differ():
    assert len(merged(said(id="discussion_r1"), said(id="discussion_r2"))) == 2
    assert len(merged(said(path="src/reed.c"), said(path="src/comb.c"))) == 2
    assert len(merged(said(path="src/reed.c"), said(path="...c/reed.c"))) == 1


def test_an_edited_comment_is_known_by_its_id():
    edited = said("Wrong month.", id="issuecomment-1")
    assert merged(edited, said(url="https://x.invalid/pull/1#issuecomment-1")) == (edited,)


def test_a_comment_takes_the_place_that_only_another_source_has():
    placed = said(id="discussion_r2", reply_to="discussion_r1", line=4, hunk="+a")
    assert merged(said(), placed) == (placed,)
