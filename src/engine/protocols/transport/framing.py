"""Cuts a stream of bytes into messages, in bounded memory."""

from collections.abc import Callable, Iterator

MAX_LINE_BYTES = 1 << 20
CHUNK_BYTES = 1 << 16


class Splitter:
    """An over-long message comes out once, as soon as it passes `limit`, cut to one byte more than that."""

    def __init__(self, terminator: bytes = b"\n", limit: int = MAX_LINE_BYTES) -> None:
        self._terminator, self._limit = terminator, limit
        self._skipping = False
        self.unfinished = b""

    def feed(self, chunk: bytes) -> list[bytes]:
        if self._skipping:
            _, ended, chunk = chunk.partition(self._terminator)
            self._skipping = not ended
        buffered = self.unfinished + chunk
        messages = buffered.split(self._terminator)
        self.unfinished = messages.pop()
        if len(buffered) <= self._limit:
            return messages
        if len(self.unfinished) > self._limit:
            messages.append(self.unfinished)
            self.unfinished, self._skipping = b"", True
        return [message[: self._limit + 1] for message in messages]


def read_messages(read: Callable[[int], bytes], terminator: bytes = b"\n") -> Iterator[bytes]:
    """Each message as soon as it is whole. `read` gives what has arrived, and no bytes at the end of the stream."""
    splitter = Splitter(terminator)
    while chunk := read(CHUNK_BYTES):
        yield from splitter.feed(chunk)
    if splitter.unfinished:
        yield splitter.unfinished


def decode_line(line: bytes) -> str:
    if len(line) > MAX_LINE_BYTES:
        raise ValueError("a line is at most 1 MB")
    try:
        return line.decode("utf-8").replace("\t", " ").replace("\u00a0", " ").strip().lstrip("\ufeff")
    except UnicodeDecodeError:
        raise ValueError("the line is not UTF-8") from None
