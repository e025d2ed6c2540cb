"""A dialogue with an engine that we do not trust: no call blocks past its deadline, and memory is bounded."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from engine.protocols.errors import EngineCrashError, EngineStallError
from engine.protocols.framing import Splitter
from engine.text import printable

HUNG_UP = "hung up"
_KEPT_LINES = 40
_SHOWN_CHARACTERS = 400
_MAX_WAITING_BYTES = 1 << 18
_BYTES_PER_WAITING_CHUNK = 256  # what one costs even when it is nearly empty
_BACKLOG_PAUSE_SECONDS = 0.002
_SIGNAL_POLL_SECONDS = 0.1


def abridged(line: str) -> str:
    """Both ends of a long line, since a game's last moves matter as much as the command."""
    half = _SHOWN_CHARACTERS // 2
    return printable(line if len(line) <= _SHOWN_CHARACTERS else f"{line[:half]} ... {line[-half:]}")


class Channel:
    """Threads do the blocking reads and writes, which is the one way that works on every system's pipes.

    `read` gives no bytes at the end of the stream. Times are those of `time.perf_counter`.
    """

    def __init__(
        self,
        read: Callable[[], bytes],
        write: Callable[[bytes], object],
        terminator: str = "\n",
        encoding: str = "utf-8",
    ) -> None:
        self._terminator, self._encoding = terminator, encoding
        self._splitter = Splitter(terminator.encode())
        self._incoming: SimpleQueue[tuple[float, bytes]] = SimpleQueue()
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        self._unread: deque[bytes] = deque()
        self._log: deque[tuple[str, str]] = deque(maxlen=_KEPT_LINES)
        self._last_sent: tuple[str, ...] = ()
        self._received_since = 0
        self._closed = self._ended = False
        self.received_at = 0.0  # when the last line that `receive` gave had arrived
        self._threads = [
            threading.Thread(target=self._read_all, args=(read,), name="crownhead-reader", daemon=True),
            threading.Thread(target=self._write_all, args=(write,), name="crownhead-writer", daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    @property
    def dialogue(self) -> tuple[str, ...]:
        """What we last sent is kept however much has come back since."""
        log = list(self._log)
        if self._received_since + len(self._last_sent) > _KEPT_LINES:
            received = [entry for entry in log[-_KEPT_LINES // 2 :] if entry[0] == "<"][-self._received_since :]
            log = [*((">", line) for line in self._last_sent[-_KEPT_LINES // 2 :]), ("<", "..."), *received]
        return tuple(f"{direction} {abridged(line)}" for direction, line in log)

    def forget_dialogue(self) -> None:
        self._log.clear()

    def send(self, *lines: str) -> None:
        self._last_sent, self._received_since = lines, 0
        for line in lines:
            self._log.append((">", line))
        self._outgoing.put((self._terminator.join(lines) + self._terminator).encode(self._encoding, "replace"))

    def receive(self, deadline: float | None) -> str:
        """The next line that is not blank."""
        while True:
            while self._unread:
                line = self._unread.popleft().decode(self._encoding, "replace").strip()
                if line:
                    self._log.append(("<", line))
                    self._received_since += 1
                    return line
            self._unread.extend(self._splitter.feed(self._next_chunk(deadline)))

    def close(self) -> None:
        """Wakes a `receive` in another thread. The owner of the stream must end it to release ours."""
        self._closed = True
        self._outgoing.put(b"")
        self._incoming.put((0.0, b""))

    def join(self, timeout: float) -> bool:
        """Whether our threads have let go of the stream."""
        for thread in self._threads:
            thread.join(timeout)
        return not any(thread.is_alive() for thread in self._threads)

    def _next_chunk(self, deadline: float | None) -> bytes:
        while not self._ended:
            left = _SIGNAL_POLL_SECONDS if deadline is None else deadline - time.perf_counter()
            try:
                self.received_at, chunk = self._incoming.get(timeout=min(max(left, 0), _SIGNAL_POLL_SECONDS))
            except Empty:
                if left <= 0:
                    raise EngineStallError("did not answer in time") from None
                continue
            self._ended = not chunk
            if chunk and deadline is not None and self.received_at > deadline:
                self._unread.extend(self._splitter.feed(chunk))
                raise EngineStallError("did not answer in time")
            return chunk or self._terminator.encode()
        raise EngineCrashError(HUNG_UP)

    def _read_all(self, read: Callable[[], bytes]) -> None:
        with suppress(OSError, ValueError):
            while not self._closed and (chunk := read()):
                self._incoming.put((time.perf_counter(), chunk))
                # An engine that floods us has to wait until we listen again.
                allowed = _MAX_WAITING_BYTES // (len(chunk) + _BYTES_PER_WAITING_CHUNK)
                while self._incoming.qsize() > allowed and not self._closed:
                    time.sleep(_BACKLOG_PAUSE_SECONDS)
        self._incoming.put((0.0, b""))

    def _write_all(self, write: Callable[[bytes], object]) -> None:
        with suppress(OSError, ValueError):  # The reader notices that the engine is gone.
            while data := self._outgoing.get():
                write(data)
