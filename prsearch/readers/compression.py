"""Decompress gzip, xz, bzip2 and Zstandard in pieces of bounded size.

The standard library's file classes feed their decompressors a few kilobytes at a time. In a thread
of its own, such a reader spends its life waiting for the interpreter's lock.
"""

import bz2
import lzma
import re
import zlib
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor

import zstandard

from prsearch.readers.limits import MAX_DECOMPRESSOR_BYTES, MB
from prsearch.readers.streams import Stream

DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zstandard.ZstdError)

_PIECE_BYTES = 4 * MB
_ZSTANDARD_INPUT_BYTES = 1024  # its output cannot be capped, and this much gives 32 MB at most


def is_compressed(head: bytes) -> bool:
    return any(magic.match(head) for magic in _FORMATS)


def decompress(stream: Stream) -> Generator[bytes, None, None]:
    """The content of a stream that `is_compressed`, which may be several joined end to end."""
    head = stream.peek(16)
    read_part = next(reader for magic, reader in _FORMATS.items() if magic.match(head))
    while data := stream.read():
        after_padding = data.lstrip(b"\0")
        if after_padding:
            stream.unread(len(after_padding))
            yield from read_part(stream)


def inflate(stream: Stream, window_bits: int = -zlib.MAX_WBITS) -> Iterator[bytes]:
    """One run of deflated data. The stream is left at its end."""
    inflater = zlib.decompressobj(window_bits)
    while not inflater.eof:
        data = inflater.unconsumed_tail or stream.read()
        piece = inflater.decompress(data, _PIECE_BYTES)
        if not data and not piece:
            raise EOFError
        yield piece
    stream.unread(len(inflater.unused_data))


def _gzip(stream: Stream) -> Iterator[bytes]:
    return inflate(stream, 16 + zlib.MAX_WBITS)


def _xz(stream: Stream) -> Iterator[bytes]:
    return _ahead(_drain(lzma.LZMADecompressor(memlimit=MAX_DECOMPRESSOR_BYTES), stream))


def _bzip2(stream: Stream) -> Iterator[bytes]:
    return _ahead(_drain(bz2.BZ2Decompressor(), stream))


def _zstandard(stream: Stream) -> Iterator[bytes]:
    frame = zstandard.ZstdDecompressor(max_window_size=MAX_DECOMPRESSOR_BYTES).decompressobj()
    while not frame.eof:
        yield frame.decompress(_more(stream, _ZSTANDARD_INPUT_BYTES))
    stream.unread(len(frame.unused_data))


def _drain(
    decompressor: lzma.LZMADecompressor | bz2.BZ2Decompressor, stream: Stream
) -> Iterator[bytes]:
    while not decompressor.eof:
        data = _more(stream, MB) if decompressor.needs_input else b""
        yield decompressor.decompress(data, _PIECE_BYTES)
    stream.unread(len(decompressor.unused_data))


def _more(stream: Stream, size: int) -> bytes:
    if data := stream.read(size):
        return data
    raise EOFError


def _ahead(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Make the next piece on another core while the caller works on this one."""
    with ThreadPoolExecutor(1, "decompress") as pool:
        pending = pool.submit(next, pieces, None)
        while (piece := pending.result()) is not None:
            pending = pool.submit(next, pieces, None)
            yield piece


_FORMATS: dict[re.Pattern[bytes], Callable[[Stream], Iterator[bytes]]] = {
    re.compile(rb"\x1f\x8b\x08"): _gzip,
    re.compile(rb"\xfd7zXZ\0"): _xz,
    re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)"): _bzip2,
    re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"): _zstandard,
}
