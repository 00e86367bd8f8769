"""Bytes that arrive in chunks and can be looked at before they are taken."""

from collections.abc import Iterable, Iterator

CHUNK_BYTES = 1 << 16


class Stream:
    """A one-way stream. If its source fails, all that came before is handed out first."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = iter(chunks)
        self._buffer = b""
        self._position = 0
        self.failure: Exception | None = None

    def peek(self, size: int) -> bytes:
        """The next bytes, which are fewer than `size` only at the end."""
        while len(self._buffer) - self._position < size and not self.failure:
            try:
                chunk = next(self._chunks)
            except StopIteration:
                break
            except Exception as failure:
                self.failure = failure
            else:
                self._buffer, self._position = self._buffer[self._position :] + chunk, 0
        return self._buffer[self._position : self._position + size]

    def read(self, size: int = CHUNK_BYTES) -> bytes:
        """At most `size` bytes, and none only at the end."""
        if not self.peek(1) and self.failure:
            raise self.failure
        data = self._buffer[self._position : self._position + size]
        self._position += len(data)
        return data

    def unread(self, size: int) -> None:
        """Put back the end of what the latest `read` gave."""
        self._position -= size

    def take(self, size: int) -> Iterator[bytes]:
        """Exactly `size` bytes."""
        while size:
            data = self.read(min(size, CHUNK_BYTES))
            if not data:
                raise EOFError
            size -= len(data)
            yield data

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.read, b"")
