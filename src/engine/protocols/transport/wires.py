"""Moves bytes to and from an engine. No call blocks for longer than it is told to, whatever the engine does."""

import os
import select
import sys
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Protocol

from engine.protocols.transport.framing import CHUNK_BYTES

_MAX_WAITING_BYTES = 1 << 18
_BYTES_PER_WAITING_CHUNK = 256  # what one costs even when it is nearly empty
_BACKLOG_PAUSE_SECONDS = 0.002
_RELEASE_SECONDS = 0.5


class Stream(Protocol):
    """An unbuffered pipe or socket."""

    def fileno(self) -> int: ...
    def read(self, size: int, /) -> bytes | None: ...
    def write(self, data: bytes, /) -> int | None: ...
    def close(self) -> None: ...


class Wire(Protocol):
    def write(self, data: bytes) -> None:
        """Never blocks. That the engine is gone shows in the next `read`."""

    def read(self, timeout: float) -> tuple[float, bytes] | None:
        """When a chunk arrived and its bytes, which are none at the end of the stream; or None if nothing came."""

    def close(self) -> None:
        """Closes both streams, once their other end is shut. Another thread may be in `read`."""


class ThreadedWire:
    """Threads do the blocking reads and writes, which is the one way that works on Windows' pipes."""

    def __init__(self, source: Stream, sink: Stream) -> None:
        self._source, self._sink = source, sink
        self._incoming: SimpleQueue[tuple[float, bytes]] = SimpleQueue()
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        self._closed = False
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._read_all, self._write_all)]
        for thread in self._threads:
            thread.start()

    def write(self, data: bytes) -> None:
        self._outgoing.put(data)

    def read(self, timeout: float) -> tuple[float, bytes] | None:
        try:
            return self._incoming.get(timeout=timeout)
        except Empty:
            return None

    def close(self) -> None:
        self._closed = True
        self._outgoing.put(b"")
        self._incoming.put((0.0, b""))
        for thread, stream in zip(self._threads, (self._source, self._sink), strict=True):
            thread.join(_RELEASE_SECONDS)
            if not thread.is_alive():  # Closing a stream under a blocked thread is not safe.
                stream.close()

    def _read_all(self) -> None:
        with suppress(OSError, ValueError):
            while not self._closed and (chunk := self._source.read(CHUNK_BYTES)):
                self._incoming.put((time.perf_counter(), chunk))
                # An engine that floods us has to wait until we listen again.
                allowed = _MAX_WAITING_BYTES // (len(chunk) + _BYTES_PER_WAITING_CHUNK)
                while self._incoming.qsize() > allowed and not self._closed:
                    time.sleep(_BACKLOG_PAUSE_SECONDS)
        self._incoming.put((0.0, b""))

    def _write_all(self) -> None:
        with suppress(OSError, ValueError):
            while data := self._outgoing.get():
                while data:
                    data = data[self._sink.write(data) :]


if sys.platform == "win32":
    open_wire = ThreadedWire
else:

    class PolledWire:
        """Does it all in the caller's thread, which saves waking two others for each move."""

        def __init__(self, source: Stream, sink: Stream) -> None:
            self._source, self._sink = source, sink
            self._unsent = b""
            self._lock = threading.Lock()
            self._closed = False
            self._poll = select.poll()
            self._poll.register(source, select.POLLIN)
            os.set_blocking(sink.fileno(), False)

        def write(self, data: bytes) -> None:
            with self._lock:
                self._unsent += data
                self._flush()

        def read(self, timeout: float) -> tuple[float, bytes] | None:
            if self._closed:
                return 0.0, b""
            with self._lock:
                if self._unsent:
                    self._flush()
                    timeout = min(timeout, _BACKLOG_PAUSE_SECONDS)
                try:
                    chunk = self._source.read(CHUNK_BYTES) if self._poll.poll(1000 * timeout) else None
                except (OSError, ValueError):
                    chunk = b""
            return None if chunk is None else (time.perf_counter(), chunk)

        def close(self) -> None:
            self._closed = True
            with self._lock:
                self._source.close()
                self._sink.close()

        def _flush(self) -> None:
            try:
                self._unsent = self._unsent[self._sink.write(self._unsent) or 0 :]
            except (OSError, ValueError):
                self._unsent = b""

    open_wire = PolledWire
