"""A dialogue with an engine that we do not trust: no call blocks past its deadline, and memory is bounded."""

import time
from collections import deque
from collections.abc import Callable

from engine._support.text import printable
from engine.protocols.errors import EngineCrashError, EngineStallError
from engine.protocols.transport import wires
from engine.protocols.transport.framing import Splitter

Tap = Callable[[str, str], object]  # hears each line, after its sign: `>` sent, `<` received, `!` standard error
HUNG_UP = "hung up"
_KEPT_LINES = 40
_SHOWN_CHARACTERS = 400
_SIGNAL_POLL_SECONDS = 0.1


def abridged(line: str) -> str:
    """Both ends of a long line, since a game's last moves matter as much as the command."""
    half = _SHOWN_CHARACTERS // 2
    return printable(line if len(line) <= _SHOWN_CHARACTERS else f"{line[:half]} ... {line[-half:]}")


class Channel:
    """Deadlines are times of `time.perf_counter`."""

    def __init__(
        self,
        source: wires.Stream,
        sink: wires.Stream,
        terminator: str = "\n",
        encoding: str = "utf-8",
        tap: Tap | None = None,
    ) -> None:
        self._wire: wires.Wire = wires.open_wire(source, sink)
        self._terminator, self._encoding, self._tap = terminator, encoding, tap
        self._splitter = Splitter(terminator.encode())
        self._unread: deque[bytes] = deque()
        self._log: deque[tuple[str, str]] = deque(maxlen=_KEPT_LINES)
        self._last_sent: tuple[str, ...] = ()
        self._received_since = 0
        self._ended = False
        self._expired: float | None = None
        self.received_at = 0.0  # when the last line that `receive` gave had arrived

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
            self._note(">", line)
        self._wire.write((self._terminator.join(lines) + self._terminator).encode(self._encoding, "replace"))

    def receive(self, deadline: float | None) -> str:
        """The next line that is not blank."""
        while True:
            while self._unread:
                line = self._unread.popleft().decode(self._encoding, "replace").strip()
                if line:
                    self._note("<", line)
                    self._received_since += 1
                    return line
            self._fill(deadline)

    def close(self) -> None:
        self._wire.close()

    def _note(self, sign: str, line: str) -> None:
        self._log.append((sign, line))
        if self._tap:
            self._tap(sign, line)

    def _fill(self, deadline: float | None) -> None:
        """Once the deadline has passed we look one last time, in case it was we who were slow."""
        if self._ended:
            raise EngineCrashError(HUNG_UP)
        if deadline is not None and deadline == self._expired:
            raise EngineStallError("did not answer in time")
        left = _SIGNAL_POLL_SECONDS if deadline is None else deadline - time.perf_counter()
        self._expired = deadline if left <= 0 else None
        arrival = self._wire.read(min(max(left, 0), _SIGNAL_POLL_SECONDS))
        if arrival:
            self.received_at, chunk = arrival
            self._ended = not chunk
            self._unread.extend(self._splitter.feed(chunk or self._terminator.encode()))
