import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile

import pytest
import zstandard

from prsearch.readers import archives, limits
from tests.readers.payloads import gh_pull, json_lines, numbers, problems, read

COMPRESSORS = {
    "gz": gzip.compress,
    "xz": lzma.compress,
    "bz2": lambda data: bz2.compress(data, 1),
    "zst": zstandard.compress,
}


def pulls(*wanted):
    return json_lines(*map(gh_pull, wanted)).encode()


def bulky_pulls():
    noise = random.Random(1)
    return json_lines(
        *(gh_pull(n, body=noise.randbytes(2000).hex()) for n in range(1, 201))
    ).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED, buffer=io.BytesIO):
    with buffer() as packed:
        with zipfile.ZipFile(packed, "w", method) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return packed.getvalue()


def tarred(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return packed.getvalue()


class Pipe(io.BytesIO):
    """A zip that is written to a pipe has each member's size after its content."""

    def seek(self, *_):
        raise OSError


ARCHIVERS = {
    "zip": zipped,
    "stored zip": lambda files: zipped(files, zipfile.ZIP_STORED),
    "piped zip.gz": lambda files: gzip.compress(zipped(files, buffer=Pipe)),
    "tar": tarred,
    "tar.xz": lambda files: lzma.compress(tarred(files)),
}


@pytest.mark.parametrize("kind", COMPRESSORS)
def test_compressed_files_joined_end_to_end(tmp_path, kind):
    compress = COMPRESSORS[kind]
    items = read(tmp_path, compress(pulls(1, 2)) + compress(pulls(3)))
    assert items == read(tmp_path, pulls(1, 2, 3))


@pytest.mark.parametrize("kind", ARCHIVERS)
def test_members_are_read_like_a_folder(tmp_path, kind):
    files = {
        "./dir/a.json": pulls(1),
        "logo.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        ".git/b.json": pulls(2),
        "__MACOSX/c.json": pulls(3),
        "d.gz": gzip.compress(pulls(4)),
    }
    items = read(tmp_path, ARCHIVERS[kind](files))
    assert [item.source for item in items] == ["input/dir/a.json", "input/logo.png", "input/d.gz"]
    assert (numbers(items), problems(items)) == ([1, 4], [])
    assert [path.name for path in tmp_path.iterdir()] == ["input"]


@pytest.mark.parametrize("kind", [*COMPRESSORS, "tar", "tar.xz"])
def test_a_truncated_archive_keeps_what_came_before(tmp_path, kind):
    content = bulky_pulls()
    packed = COMPRESSORS[kind](content) if kind in COMPRESSORS else ARCHIVERS[kind]({"a": content})
    items = read(tmp_path, packed[: len(packed) * 4 // 5])
    assert numbers(items)[:100] == list(range(1, 101))
    assert len(problems(items)) == 1
    assert "cut short" in problems(items)[0]


@pytest.mark.parametrize("kind", ["zip", "piped zip.gz"])
def test_a_truncated_zip_is_reported(tmp_path, kind):
    packed = ARCHIVERS[kind]({"a": bulky_pulls()})
    [problem] = problems(read(tmp_path, packed[: len(packed) * 4 // 5]))
    assert "cut short" in problem


def test_a_tar_that_is_cut_between_members_is_noticed(tmp_path):
    items = read(tmp_path, tarred({"a": pulls(1), "b": pulls(2)})[:1024])
    assert (numbers(items), problems(items)) == ([1], ["input: the archive is cut short"])


@pytest.mark.parametrize("kind", ["gz", "xz", "bz2"])
def test_damage_is_reported(tmp_path, kind):
    packed = bytearray(COMPRESSORS[kind](pulls(1, 2, 3)))
    packed[len(packed) // 2] ^= 0xFF
    assert "input: the archive is" in problems(read(tmp_path, bytes(packed)))[-1]


def test_a_member_that_cannot_be_read_does_not_cost_the_others(tmp_path):
    packed = bytearray(zipped({"a": pulls(1), "b": pulls(2)}))
    packed[packed.index(b"PK\x01\x02") + 8] |= 1
    items = read(tmp_path, bytes(packed))
    assert numbers(items) == [2]
    assert problems(items) == ["input/a: it is protected by a password; unpack it first"]


def test_a_named_archive_must_hold_something_known(tmp_path):
    packed = zipped({"notes.txt": b"Buy clay."})
    assert "no known format" in problems(read(tmp_path, packed))[0]
    assert problems(read(tmp_path, packed, named=False)) == []


def test_nesting_is_limited(tmp_path):
    packed = pulls(1)
    for _ in range(limits.MAX_ARCHIVE_DEPTH):
        packed = gzip.compress(packed)
    assert numbers(read(tmp_path, packed)) == [1]
    assert "nested deeper" in problems(read(tmp_path, gzip.compress(packed)))[0]


def test_unpacking_is_limited_over_all_members(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_AT_ANY_RATIO", 2 * limits.MB)
    monkeypatch.setattr(limits, "MAX_UNPACK_RATIO", 2)
    items = read(tmp_path, zipped({str(n): pulls(n) + b" " * 900_000 for n in range(1, 9)}))
    assert numbers(items) == [1, 2, 3]
    assert len(problems(items)) == 1
    assert "unpacks to more than 2 MB" in problems(items)[0]


def test_what_follows_a_bomb_does_not_raise_its_allowance(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_AT_ANY_RATIO", 8 * limits.MB)
    monkeypatch.setattr(limits, "MAX_UNPACK_RATIO", 10)
    bomb = gzip.compress(pulls(1) + b" " * 10 * limits.MB + pulls(2))
    items = read(tmp_path, bomb + gzip.compress(b" " * 2 * limits.MB, compresslevel=0))
    assert "unpacks to more than 8 MB" in problems(items)[0]
    assert 2 not in numbers(items)


def test_an_endless_chain_of_tar_headers_is_damage(tmp_path):
    header = tarfile.TarInfo("name")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 512
    chain = (header.tobuf(tarfile.GNU_FORMAT) + b"a" * 512) * 2000
    assert problems(read(tmp_path, chain)) == [
        "input: the archive is damaged: a member has hundreds of headers"
    ]


@pytest.mark.parametrize("kind", ["gz", "xz", "bz2"])
def test_padding_to_a_whole_block_is_no_damage(tmp_path, kind):
    assert read(tmp_path, COMPRESSORS[kind](pulls(1)) + bytes(512)) == read(tmp_path, pulls(1))


@pytest.mark.parametrize("kind", ["gz", "xz", "bz2"])
@pytest.mark.parametrize("padding", [4, 200_000])
def test_streams_after_padding_are_read(tmp_path, kind, padding):
    first, second = (COMPRESSORS[kind](pulls(number)) for number in (1, 2))
    assert read(tmp_path, first + bytes(padding) + second) == read(tmp_path, pulls(1, 2))


@pytest.mark.parametrize("kind", COMPRESSORS)
def test_a_later_stream_with_a_damaged_start_is_reported(tmp_path, kind):
    first, second = (COMPRESSORS[kind](pulls(number)) for number in (1, 2))
    items = read(tmp_path, first + b"?" + second[1:])
    assert "input: the archive is damaged" in problems(items)[0]


def test_zstandard_as_pzstd_writes_it(tmp_path):
    frame = zstandard.compress(pulls(1))
    its_size = b"\x50\x2a\x4d\x18\x04\0\0\0" + len(frame).to_bytes(4, "little")
    assert read(tmp_path, its_size + frame) == read(tmp_path, pulls(1))


def test_xz_may_not_ask_for_any_amount_of_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_XZ_MEMORY", limits.MB)
    assert "Memory usage limit" in problems(read(tmp_path, lzma.compress(pulls(1))))[0]
