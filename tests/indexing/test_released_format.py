"""A data folder in each released format stays usable.

`python -m tests.indexing.test_released_format` saves one in the current format, made from the
sample. Once a format is released, its file never changes.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from prsearch.config import Config
from prsearch.fields import KEYWORD_FIELDS, NUMBER_FIELDS
from prsearch.query.tree import Keyword, Range
from prsearch.sample import SAMPLE_FILE
from prsearch.search import Index
from prsearch.store.database import FORMAT, STORE_FILE
from tests.indexing.project import Project, changes, lines, pull

RELEASED = Path(__file__).with_name("released")


def vulkan_titles(project):
    with Index(project.config) as index:
        return sorted(each.title for each in index.scan("vulkan in:title"))


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_it_is_searched_updated_and_rebuilt_without_its_source(tmp_path, version):
    project = Project(tmp_path)
    shutil.unpack_archive(RELEASED / f"format-{version}.zip", project.config.index)
    saved, titles = project.pulls(), vulkan_titles(project)
    assert len(saved) == project.info().sources[0].pulls > 50
    assert titles
    assert project.check() == []

    project.write("a.jsonl", lines(pull(1)))
    assert changes(project.index("a.jsonl")) == (1, 0, 0)
    assert "no such file" in project.rebuild().problems[0].cause

    assert project.pulls().keys() == {*saved, project.get(1).id}
    assert vulkan_titles(project) == titles


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_it_answers_for_every_field(tmp_path, version):
    """A new row in the table of fields fails here until older folders are migrated."""
    shutil.unpack_archive(RELEASED / f"format-{version}.zip", tmp_path)
    with Index(Config(index=tmp_path)) as index:
        pulls, ids = list(index.scan("")), index.snapshot().ids
        for field in KEYWORD_FIELDS:
            having = [pull for pull in pulls if field.spellings(pull)]
            assert len(ids(Keyword(field.name, "", prefix=True))) == len(having), field.name
        for field in NUMBER_FIELDS:
            having = [pull for pull in pulls if field.number(pull) is not None]
            assert len(ids(Range(field.name))) == len(having), field.name


def save_current_format():
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch))
        project.index(shutil.copy(SAMPLE_FILE, Path(scratch, "sample.json")))
        with closing(sqlite3.connect(project.config.index / STORE_FILE)) as connection:
            connection.executescript("""
                UPDATE sources SET path = CAST('/gone/sample.json' AS BLOB);
                UPDATE files SET location = CAST('/gone/sample.json' AS BLOB);
                VACUUM;
            """)
        shutil.make_archive(RELEASED / f"format-{FORMAT}", "zip", project.config.index)


if __name__ == "__main__":
    save_current_format()
