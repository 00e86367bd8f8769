"""The bounds on what a forge may send."""

import gzip
import itertools

import httpx
import pytest

from prsearch.forges import reply
from prsearch.forges.errors import ForgeError


def read(*pieces, encoding="identity"):
    response = httpx.Response(200, headers={"Content-Encoding": encoding}, content=iter(pieces))
    return reply.read_reply(response, "forge.test").body


def test_the_size_is_that_after_unpacking(monkeypatch):
    monkeypatch.setattr(reply, "MAX_BYTES", 1000)
    assert read(gzip.compress(b"[1]".ljust(1000)), encoding="gzip") == [1]
    with pytest.raises(ForgeError, match="reply of over 1,000 bytes"):
        read(gzip.compress(b"[1]".ljust(1001)), encoding="gzip")


@pytest.mark.parametrize("encoding", ["zstd", "gzip, gzip"])
def test_what_could_grow_without_bound_is_not_unpacked(encoding):
    with pytest.raises(ForgeError, match="packed with other than gzip"):
        read(b"", encoding=encoding)


@pytest.mark.parametrize("depth", [reply.MAX_DEPTH + 1, 600, 100_000])
def test_nesting_is_bounded(depth):
    assert read(b"[" * reply.MAX_DEPTH, b"]" * reply.MAX_DEPTH)
    with pytest.raises(ForgeError, match="nested over 64 deep"):
        read(b"[" * depth, b"]" * depth)


def test_a_reply_that_never_ends_times_out(monkeypatch):
    monkeypatch.setattr(reply, "MAX_SECONDS", -1)
    with pytest.raises(httpx.ReadTimeout):
        reply.read_reply(httpx.Response(200, content=itertools.repeat(b" ")), "forge.test")


def test_broken_text_costs_only_its_own_characters():
    assert read(rb'{"a\ud83d": ["\ud83d\ude00 \ud83d ', b'\xff"]}') == {"a?": ["😀 ? \ufffd"]}
