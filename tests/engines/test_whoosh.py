import json
import os
import pickle
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from prsearch.config import Config
from prsearch.engines import open_engine
from prsearch.engines.note import FORMAT
from prsearch.engines.protocol import Request
from prsearch.engines.stored import pack
from prsearch.engines.whoosh import writer as writing
from prsearch.errors import DamagedError, OutdatedError, UnavailableError
from prsearch.query.tree import Everything
from tests.engines import chance, model
from tests.engines.suite import FACETS, EngineSuite, change_at_random, numbers, pull, write


@pytest.fixture
def engine(tmp_path):
    return open_engine(Config(index=tmp_path))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "whoosh"


class TestWhoosh(EngineSuite):
    pass


class TestWhooshWithTinySegments(EngineSuite):
    @pytest.fixture(autouse=True)
    def tiny_segments(self, monkeypatch):
        monkeypatch.setattr(writing, "FULL_SEGMENT", 2000)


def changed_several_times(engine, rng):
    pulls = {}
    for _ in range(6):
        change_at_random(engine, rng, pulls)
    parts = engine.snapshot().parts
    assert len(parts) > 1 and any(entry.deleted for entry, _ in parts)
    return list(pulls.values())


def test_scores_agree_with_bm25f_by_brute_force(engine):
    rng = random.Random(7)
    pulls = changed_several_times(engine, rng)
    for _ in range(150):
        query = chance.query(rng, 2)
        scored = zip(pulls, model.scores(pulls, query), strict=True)
        wanted = {each.id: score for each, score in scored if model.matches(each, query)}
        found = engine.snapshot().search(Request(query, limit=len(pulls)))
        scores = {each.id: score for each, score in zip(found.pulls, found.scores, strict=True)}
        assert scores == pytest.approx(wanted, rel=1e-5), query


def test_scores_do_not_depend_on_how_the_index_came_about(engine):
    rng = random.Random(11)
    pulls = changed_several_times(engine, rng)
    updated = engine.snapshot()
    write(engine, *pulls, fresh=True)
    for _ in range(50):
        request = Request(chance.query(rng), limit=20)
        assert updated.search(request) == engine.snapshot().search(request)


def test_segments_merge_by_themselves(engine, folder):
    for number in range(100):
        write(engine, pull(number, "tile"))
    assert len(list(folder.glob("*.arrays"))) < 12
    assert len(numbers(engine)) == 100


def test_a_snapshot_outlives_its_commit(engine):
    write(engine, pull(1))
    old = engine.snapshot()
    write(engine, pull(2), fresh=True)
    assert old.search(Request(Everything())).pulls == [pull(1)]


def test_uncommitted_changes_leave_nothing_behind(engine, folder, monkeypatch):
    write(engine, pull(1))
    before = set(folder.iterdir())
    monkeypatch.setattr(writing, "FULL_SEGMENT", 1)
    with engine.writer() as writer:
        writer.delete([pull(1).id])
        writer.add(writer.encode([pull(2)]))
    assert (numbers(engine), set(folder.iterdir())) == ([1], before)


@pytest.mark.parametrize("pattern", ["*.arrays", "*.toc", "*.json"])
@pytest.mark.parametrize("kept_share", [None, 0, 0.5])
def test_a_lost_or_cut_file_is_reported_and_a_rebuild_mends_it(
    tmp_path, folder, pattern, kept_share
):
    write(open_engine(Config(index=tmp_path)), pull(1))
    (path,) = folder.glob(pattern)
    if kept_share is None:
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept_share)])
    engine = open_engine(Config(index=tmp_path))
    with pytest.raises(UnavailableError, match=r"prsearch (rebuild|index)"):
        engine.snapshot()
    write(engine, pull(2), fresh=True)
    assert numbers(engine) == [2]


def test_flipped_bytes_are_found(tmp_path, folder):
    write(open_engine(Config(index=tmp_path)), pull(1, "tile"))
    (path,) = folder.glob("*.arrays")
    zstandard_magic = b"\x28\xb5\x2f\xfd"
    path.write_bytes(path.read_bytes().replace(zstandard_magic, b"oops"))
    engine = open_engine(Config(index=tmp_path))
    assert engine.snapshot().verify() == [f"{path} does not match its checksums"]
    with pytest.raises(UnavailableError, match="damaged"):
        numbers(engine)


@pytest.mark.parametrize(
    "array", ["positions.items", "stored.bytes", "keyword.label.text", "number.number"]
)
def test_a_merge_does_not_take_damage_in(engine, folder, array):
    write(engine, pull(1, "tile", labels=("bug",)))
    (path,) = folder.glob("*.arrays")
    data = bytearray(path.read_bytes())
    data[json.loads(data[data.index(b'{"text_starts"') : -8])[array][1]] ^= 1
    path.write_bytes(data)
    with pytest.raises(DamagedError, match=path.name):
        for number in range(2, 3 + writing.MERGE_AT_LEAST):
            write(engine, pull(number, "tile"))
    assert engine.snapshot().verify() == [f"{path} does not match its checksums"]


def test_searches_fail_cleanly_while_a_backup_is_copied_in_and_then_recover(engine, folder):
    rng = random.Random(7)
    changed_several_times(engine, rng)
    requests = [Request(chance.query(rng), facets=FACETS) for _ in range(10)]
    answers = list(map(engine.snapshot().search, requests))
    for path in folder.iterdir():
        backup = path.read_bytes()
        for copied in (0, 100, len(backup) // 2, len(backup) - 1):
            snapshot = engine.snapshot()  # as a request has that began before the copy
            path.write_bytes(backup[:copied])
            for request, answer in zip(requests, answers, strict=True):
                with suppress(DamagedError):
                    assert snapshot.search(request) == engine.snapshot().search(request) == answer
            path.write_bytes(backup)
            assert list(map(engine.snapshot().search, requests)) == answers


def test_a_segment_that_is_cut_under_a_snapshot_is_reported(engine, folder):
    write(engine, pull(1))
    assert numbers(engine) == [1]
    next(folder.glob("*.arrays")).write_bytes(b"")
    with pytest.raises(DamagedError, match="missing"):
        numbers(engine)


def test_the_sound_records_of_a_damaged_index_are_all_given(engine, folder):
    write(engine, pull(1), pull(2))
    (flipped,) = folder.glob("*.arrays")
    write(engine, pull(3))
    (cut,) = set(folder.glob("*.arrays")) - {flipped}
    write(engine, pull(4))
    flipped.write_bytes(flipped.read_bytes().replace(pack(pull(1)), pack(pull(1))[:-5] + b"oops!"))
    cut.write_bytes(b"")
    saved = []
    with pytest.raises(DamagedError, match="2 of its records"):
        saved.extend(engine.stored())
    assert saved == [pull(2), pull(4)]


def test_a_flipped_format_number_is_damage_and_not_a_newer_format(engine, folder):
    write(engine, pull(1))
    (note,) = folder.glob("*.json")
    note.write_text(note.read_text().replace(f'"format":{FORMAT}', '"format":7', 1))
    with pytest.raises(UnavailableError, match="damaged"):
        engine.snapshot()
    write(engine, pull(2), fresh=True)
    assert numbers(engine) == [2]


@pytest.fixture
def format_1(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "indexing/released/format-1.zip", tmp_path)


def test_format_1_is_read_and_replaced(format_1, engine, folder):
    with pytest.raises(OutdatedError, match="its format"):
        engine.snapshot()
    pulls = list(engine.stored())
    assert len(pulls) == engine.info().sources[0].pulls > 50
    write(engine, *pulls, fresh=True)
    assert len(numbers(engine)) == len(pulls)
    assert len(list(folder.iterdir())) == 3


def test_a_pickle_in_the_folder_runs_no_code(format_1, engine, folder, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    def set_trap():
        (table,) = folder.glob("*.toc")
        table.write_bytes(table.read_bytes().rpartition(b"\x80\x05")[0] + pickle.dumps([Trap()]))

    set_trap()
    with pytest.raises(UnavailableError, match="foreign object"):
        engine.stored()
    write(engine, pull(1), fresh=True)
    set_trap()
    with pytest.raises(UnavailableError, match="checksum"):
        engine.snapshot()
    assert not (tmp_path / "sprung").exists()
