"""The whole pull request as an engine keeps it, so that a hit needs no second look-up."""

import threading

import msgspec
import zstandard

from prsearch.model import PullRequest


class _Codecs(threading.local):
    """Zstandard's contexts are costly to make, and cannot be shared between threads."""

    def __init__(self) -> None:
        # Unpacking ten hits is a quarter of a search, and a negative level does it quicker.
        self.compressor = zstandard.ZstdCompressor(level=-1, write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor()


_codecs = _Codecs()
_decoder = msgspec.msgpack.Decoder(PullRequest)


def pack(pull: PullRequest) -> bytes:
    return _codecs.compressor.compress(msgspec.msgpack.encode(pull))


def unpack(packed: bytes | memoryview) -> PullRequest:
    return _decoder.decode(_codecs.decompressor.decompress(packed))
