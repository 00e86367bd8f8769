"""A sync from a GitHub that works."""

from datetime import date

import pytest

from prsearch.config import HostConfig
from prsearch.forges import github_graphql, github_rest
from prsearch.forges.errors import ForgeError
from prsearch.indexing import Indexer
from prsearch.ingest.sync import payloads
from prsearch.store import Store
from tests.forges.github.server import TOKEN, Quota
from tests.indexing.sync.folder import Folder

SHA = "c0ffee" + "1" * 34
SOURCE = "github.com/pottery/kiln"


@pytest.fixture(params=["GraphQL", "REST"])
def either_api(request):
    if request.param == "GraphQL":
        request.getfixturevalue("token")


def test_everything_about_a_pull_request_arrives(github, folder, either_api):
    world = github.world
    pull = world.open("Cool slowly", "Stops dunting.", labels=["area: ramp"], files=["src/ramp.c"])
    world.say(pull, pull.comments, "What about porcelain?", "tomek")
    world.say(pull, pull.inline, "Off by one degree", path="src/ramp.c")
    world.say(pull, pull.reviews, "Tried it overnight", "zuri", state="APPROVED")
    world.say(pull, pull.reviews, "An unsent draft", "bao", state="PENDING")
    world.close(pull, merged=True, commit=SHA)
    world.close(world.open("Give up on gas"))
    folder.sync()

    (found,) = folder.pulls("dunting porcelain degree overnight path:src area:ramp").values()
    assert (found.id, found.url) == (f"{SOURCE}#1", "https://github.com/pottery/kiln/pull/1")
    assert (found.state, found.merged_by, found.merge_commit) == ("merged", "zuri", SHA)
    assert [(one.kind, one.author) for one in found.comments] == [
        ("comment", "tomek"),
        ("inline", "bao"),
        ("review", "zuri"),
    ]
    assert (found.approved_by, found.assignees, found.additions) == (("zuri",), ("tomek",), 1)
    assert [(event.kind, event.actor) for event in folder.pulls()[2].timeline] == [
        ("closed", "zuri")
    ]
    assert (found.comment_count, found.comments[1].hunk) == (3, "+fire();")
    assert not folder.pulls("unsent")
    assert folder.sources()[SOURCE].refreshed


def test_a_thousand_pull_requests_take_few_requests(github, folder, token):
    github.world.fill(1000)
    told_at_first = []
    folder.sync(progress=lambda *_: told_at_first or told_at_first.extend([*folder.told, ""]))
    assert "1,000 pull requests will take about 5 min" in told_at_first[0]
    assert len(github.requests) <= 150
    pulls = folder.pulls()
    assert len(pulls) == 1000
    assert all(len(pulls[n].files) == len(pull.files) for n, pull in github.world.pulls.items())

    assert folder.sync().fetched == 0
    assert len(github.requests) <= 5


def test_the_issue_that_a_pull_request_closes_is_searchable_with_it(github, folder, either_api):
    world = github.world
    cracks = world.report("Pots crack overnight", "Only the porcelain ones.")
    world.report("The lid squeaks")
    world.close(world.open("Cool slowly", f"Fixes #{cracks.number}"), merged=True, commit=SHA)
    world.advance(3600)
    folder.sync()
    assert folder.pulls().keys() == folder.pulls("crack porcelain closes:1").keys() == {3}
    assert not folder.pulls("squeaks")

    cracks.body, cracks.updated = "Stoneware too.", world.now
    assert folder.sync().fetched == 0
    assert (len(folder.pulls("stoneware")), len(folder.pulls("porcelain"))) == (1, 0)

    world.rename("studio/oven")
    folder.sync()
    assert folder.pulls("stoneware")[3].closes == ("github.com/studio/oven#1",)


def test_an_issue_that_was_linked_by_hand_is_closed_too(github, folder, token):
    github.world.open("Cool slowly", closes=[github.world.report("Pots crack").number])
    folder.sync()
    assert folder.pulls("crack")[2].closes == (f"{SOURCE}#1",)


def test_long_lists_are_followed_to_their_ends(github, folder, either_api):
    world = github.world
    pull = world.open("Replace it all", labels=[f"l{n}" for n in range(101)])
    pull.files = [f"f{n}" for n in range(201)]
    for n in range(105):
        world.say(pull, pull.comments, f"comment {n}")
        world.say(pull, pull.reviews, f"review {n}", state="COMMENTED")
        world.say(pull, pull.inline, f"inline {n}", path="f0")
    folder.sync()
    found = folder.pulls()[1]
    assert (len(found.labels), len(found.files), len(found.comments)) == (101, 201, 315)


def test_more_than_a_page_of_comments_in_one_second(github, folder, token):
    world = github.world
    pull = world.open("Imported")
    for n in range(230):
        world.say(pull, pull.inline, f"inline {n}", path="f0", after=0)
    folder.sync()
    assert len(folder.pulls()[1].comments) == 230
    assert not github.asked("/pulls/1/comments")


def test_deleted_users_and_broken_text(github, folder, either_api):
    world = github.world
    pull = world.open("Orphaned", author=None)
    world.say(pull, pull.comments, "half an emoji \ud83d here", None)
    world.say(pull, pull.inline, "nameless", None, path="a")
    world.say(pull, pull.reviews, "fine", None, state="APPROVED")
    folder.sync()
    found = folder.pulls("emoji nameless fine")[1]
    assert [comment.author for comment in found.comments] == [None] * 3


def test_a_later_sync_fetches_only_what_changed(github, folder, either_api):
    world = github.world
    world.fill(8)
    talked, reviewed = world.pulls[2], world.pulls[3]
    comment = world.say(talked, talked.comments, "first thought")
    inline = world.say(reviewed, reviewed.inline, "first nit", path="a")
    world.advance(3600)
    folder.sync()

    world.edit(comment, "second thought")
    world.edit(inline, "second nit")
    world.pulls[4].inline.clear()
    world.close(world.pulls[4], merged=True, commit=SHA)
    world.open("Brand new")
    assert folder.sync().fetched == 4
    assert folder.pulls("second").keys() == {2, 3}
    folder.assert_equals_a_clean_sync()


def test_changes_during_a_sync_are_not_lost(github, folder, token):
    world = github.world
    world.fill(3)
    for n in range(120):
        world.open(f"Filler {n}")
    oldest = world.pulls[1]
    thread = world.say(None, oldest.inline, "question", path="a")

    def meddle(stage, done, total):
        if stage.startswith("Listing") and done == 100:
            world.say(world.pulls[2], world.pulls[2].comments, "jumps to a page gone by")
        if stage.startswith("Fetching") and not done:
            world.say(None, oldest.inline, "after the feed", path="a", reply_to=thread.id)

    folder.sync(progress=meddle)
    folder.sync()
    folder.assert_equals_a_clean_sync()


def test_descriptions_are_searchable_before_the_rest_is_fetched(github, folder, token):
    github.world.fill(30)
    steps = []

    def look(stage, done, total):
        with Indexer(folder.config):  # so the lock is free
            steps.append((stage, done, total, len(folder.pulls())))

    folder.sync(progress=look)
    assert steps[0] == ("Listing pottery/kiln", 30, 30, 30)
    assert [step[1:3] for step in steps if "Fetching" in step[0]] == [(0, 30), (25, 30), (30, 30)]


def test_since_is_remembered_and_can_be_moved_back(github, folder, token):
    world = github.world
    world.open("Forgotten")
    revived = world.open("Revived")
    first = world.say(revived, revived.inline, "old question", path="a")
    world.advance(40 * 86400)
    world.say(revived, revived.inline, "late answer", path="a", reply_to=first.id)
    world.advance(3600)

    folder.sync(since=date(2024, 2, 1))
    folder.sync()
    assert folder.pulls().keys() == folder.pulls("question answer").keys() == {2}
    assert folder.sync(since=date(2020, 1, 1)).fetched == 1
    folder.assert_equals_a_clean_sync()


@pytest.mark.parametrize("synced_before", [False, True])
def test_an_edit_to_an_old_thread_hides_none_of_its_replies(github, folder, token, synced_before):
    world = github.world
    pull = world.open("Revived")
    first = world.say(pull, pull.inline, "old question", path="a")
    world.say(pull, pull.inline, "old answer", path="a", reply_to=first.id)
    world.advance(40 * 86400)
    if synced_before:
        folder.sync(since=date(2024, 2, 1))
    world.edit(first, "clearer question")
    world.close(pull)
    folder.sync(since=date(2024, 2, 1))
    assert [one.body for one in folder.pulls()[1].comments] == ["clearer question", "old answer"]


def test_deletions_need_a_recheck_or_a_full_sync(github, folder, token):
    world = github.world
    world.fill(4)
    folder.sync()
    world.pulls[1].comments.clear()
    del world.pulls[2]
    assert folder.sync(recheck=25).fetched == 0

    world.advance(8 * 86400)
    assert folder.sync(recheck=25).fetched == 3
    folder.assert_equals_a_clean_sync()

    world.pulls[3].labels = ["renamed"]
    folder.sync(full=True)
    assert folder.pulls("label:renamed").keys() == {3}


def test_a_renamed_repository_is_followed(github, folder, either_api):
    github.world.fill(3)
    folder.sync()
    github.world.rename("studio/Furnace")
    assert folder.sync().fetched == 0
    assert folder.told == ["pottery/kiln has been renamed to studio/Furnace."]
    assert list(folder.sources()) == ["github.com/studio/Furnace"]
    folder.assert_equals_a_clean_sync()
    with Indexer(folder.config) as indexer:
        indexer.remove("pottery/kiln")
    assert not folder.pulls()


def test_a_rename_in_the_middle_of_a_sync(github, folder, token):
    github.world.fill(3)
    folder.sync(progress=lambda *_: github.world.former_names or github.world.rename("studio/oven"))
    folder.sync()
    folder.assert_equals_a_clean_sync()


def test_another_repository_under_the_same_name_is_refused(github, folder, token):
    github.world.fill(2)
    folder.sync()
    github.world.id += 1
    with pytest.raises(ForgeError, match=f"prsearch remove {SOURCE}"):
        folder.sync()
    assert len(folder.pulls()) == 2


def test_without_a_token_it_says_what_the_limit_allows(github, folder):
    github.world.fill(16)
    quota = Quota(github, 60)
    folder.sync()
    forecast, advice = folder.told[:2]
    assert "16 pull requests will take about 60 min" in forecast
    assert "60 requests an hour" in advice
    assert "GH_TOKEN" in advice
    assert not any("Authorization" in request.headers for request in github.requests)
    assert (len(folder.waits), quota.refused) == (1, 0)
    folder.assert_equals_a_clean_sync()


def test_a_token_can_be_added_half_way(github, folder, monkeypatch):
    github.world.fill(5)
    github.fail("/issues/comments", (403, {"message": "Blocked"}, {}))
    with pytest.raises(ForgeError):
        folder.sync()
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    folder.sync()
    folder.assert_equals_a_clean_sync()


@pytest.mark.parametrize("tokens", [("", TOKEN), (TOKEN, "")], ids=["gained", "lost"])
def test_a_change_of_token_goes_on_from_the_last_sync(github, folder, monkeypatch, tokens):
    world, (before, after) = github.world, tokens
    for n in range(6):
        pull = world.open(f"Pot {n}")
    nit = world.say(pull, pull.inline, "first nit", path="a")
    world.advance(3600)
    monkeypatch.setenv("GH_TOKEN", before)
    folder.sync()

    world.edit(nit, "second nit")
    monkeypatch.setenv("GH_TOKEN", after)
    for module in (github_graphql, github_rest):
        monkeypatch.setattr(module, "PER_PAGE", 5)
    assert folder.sync().fetched == 1
    assert len(github.asked("Listing") + github.asked("/pulls")) == 1
    assert folder.pulls("second").keys() == {6}


def test_enterprise_is_recognised_and_has_a_token_of_its_own(github, tmp_path, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "for-another-host")
    monkeypatch.setenv("WORK_TOKEN", TOKEN)
    github.world.host = github.address
    github.world.fill(2)
    folder = Folder(tmp_path, github, hosts=(HostConfig(github.address, token_env="WORK_TOKEN"),))
    folder.sync(f"http://{github.address}/pottery/kiln")
    assert github.asked("Pulls")
    assert folder.pulls()[1].id == f"{github.address}/pottery/kiln#1"
    with Indexer(folder.config) as indexer:
        indexer.remove("pottery/kiln")
    assert not folder.pulls()


def test_rebuild_reads_the_kept_payloads_again_offline(github, folder, token, monkeypatch):
    github.world.fill(3)
    folder.sync()
    github.requests.clear()
    read = payloads.read_payload
    monkeypatch.setattr(
        payloads, "read_payload", lambda payload, *more: read(payload | {"title": "Anew"}, *more)
    )
    with Indexer(folder.config) as indexer:
        indexer.rebuild()
    assert len(folder.pulls("anew")) == 3
    assert not github.requests


@pytest.mark.parametrize("name", ["Pottery/Kiln", "https://github.com/pottery/kiln", SOURCE])
def test_remove_forgets_a_repository(github, folder, token, name):
    github.world.fill(2)
    folder.sync()
    with Indexer(folder.config) as indexer:
        indexer.remove(name)
    assert (folder.pulls(), folder.sources()) == ({}, {})
    with Store.open(folder.config.index) as store:
        assert not store.connection.execute("SELECT * FROM mirror_pulls").fetchall()
    assert folder.sync().fetched == 2
