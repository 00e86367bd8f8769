import sqlite3
from contextlib import closing

from prsearch.ingest.keys import entry_of
from prsearch.ingest.repair import renew
from prsearch.model import Record, Report
from prsearch.store import WritableStore
from prsearch.store.mirror import Cursor, Mirror, cursors
from prsearch.store.salvage import salvage

CURSOR = Cursor(scheme="https", host="github.com", repo="tidewater/kelp", id="1", style="rest")


def synced_store(folder):
    with WritableStore.make(folder) as store:
        for number in (1, 2):
            record = Record(kind="export", repo=CURSOR.repo, number=number, title="Chart the reef")
            store.put_fetched(CURSOR.source, str(number), [entry_of(record)])
        Mirror(store.connection, CURSOR.source).save(CURSOR)
    return folder / "store.sqlite"


def test_a_sound_store_is_left_alone(tmp_path):
    file = synced_store(tmp_path)
    before = file.read_bytes()

    assert salvage(tmp_path) is None
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], before)


def test_damage_to_what_is_derived_costs_no_record_and_no_sync(tmp_path):
    file = synced_store(tmp_path)
    with closing(sqlite3.connect(file)) as connection:
        (offset,) = connection.execute(
            "SELECT (rootpage - 1) * page_size FROM sqlite_master, pragma_page_size"
            " WHERE name = 'records_by_pull'"
        ).fetchone()
    with file.open("r+b") as content:
        content.seek(offset)
        content.write(b"barnacles")

    assert salvage(tmp_path).exists()

    with WritableStore.make(tmp_path) as store:
        renew(store, Report(), lambda *_: None)
        assert store.verify() == []
        assert store.records.ids() == [f"{CURSOR.source}#1", f"{CURSOR.source}#2"]
        assert [source.pulls for source in store.sources()] == [2]
        assert cursors(store.connection) == [CURSOR]
