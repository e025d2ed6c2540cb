"""The engine's end of a line protocol: what UCI and Hub share."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from engine._board import Move
from engine._support.text import printable
from engine._support.threads import SIGNAL_POLL_SECONDS
from engine.board import Board
from engine.protocols.history import HistoryReader
from engine.protocols.transport.framing import MAX_LINE_BYTES, decode_line
from engine.results import SearchResult
from engine.search import Engine, Limits, Search

AUTHOR = "the Crownhead authors"
_MAX_WAITING_LINES = 100_000
_MAX_WAITING_CHARACTERS = 16 * MAX_LINE_BYTES


@dataclass
class Job:
    """Work in another thread, which calls its server's `_job_done` at its end."""

    stop: Callable[[], None]
    ponderhit: Callable[[], None] = lambda: None
    infinite: bool = False
    pondering: bool = False
    quit_grace: float = 0.0  # seconds that `quit` lets it run on


class Server(ABC):
    """Commands take effect in order. During a search those that need the engine wait, and urgent ones overtake."""

    URGENT: ClassVar[frozenset[str]]
    EXCLUSIVE: ClassVar[frozenset[str]]
    END_OF_INPUT_GRACE: ClassVar[float | None]  # seconds for limited searches to finish, or None for all they need

    def __init__(self, write: Callable[[bytes], object], engine: Engine) -> None:
        self._write, self._engine = write, engine
        self._board = Board(engine.variant)
        self._history = HistoryReader()
        self._commands: Mapping[str, Callable[[str], None]] = {}
        self._lock = threading.Condition()
        self._job: Job | None = None
        self._waiting: deque[str] = deque()
        self._waiting_characters = 0
        self._already_stopped = 0  # how many of the waiting lines came before a `stop`
        self._input_ended = self._finished = False
        self._grace = self.END_OF_INPUT_GRACE

    def serve(self, lines: Iterable[bytes]) -> None:
        """Obeys the lines until `quit`, the end of the input, or a client that no longer reads."""
        try:
            for line in lines:
                self._receive(line)
                if self._finished:
                    break
            self._let_work_finish()
        finally:
            self._abandon_work()
            self._engine.close()

    @abstractmethod
    def _error_line(self, message: str) -> str: ...

    @abstractmethod
    def _notice_line(self, message: str) -> str: ...

    @abstractmethod
    def _info_lines(self, result: SearchResult) -> list[str]: ...

    @abstractmethod
    def _answer(self, pv: tuple[Move, ...]) -> None: ...

    @abstractmethod
    def _unknown(self, command: str) -> None: ...

    def _unread(self, raw: bytes) -> None:  # noqa: B027
        """Told of a line that was refused before it became a command."""

    def _say(self, *lines: str) -> None:
        with self._lock:
            try:
                self._write("".join([line + "\n" for line in lines]).encode("utf-8", "replace"))
            except OSError:
                self._finished = True
                self._drop_waiting()
                self._stop()

    def _notices(self) -> list[str]:
        return [self._notice_line(printable(notice)) for notice in self._engine.take_notices()]

    def _complain(self, error: BaseException) -> None:
        self._say(self._error_line(printable(str(error) or "out of memory")))

    def _receive(self, raw: bytes) -> None:
        with self._lock:
            try:
                line = decode_line(raw)
                command = _command_of(line)
                if self._job and command not in self.URGENT and (self._waiting or command in self.EXCLUSIVE):
                    self._postpone(line)
                    return
            except ValueError as error:
                self._complain(error)
                self._unread(raw)
                return
            self._obey(line)

    def _postpone(self, line: str) -> None:
        if len(self._waiting) >= _MAX_WAITING_LINES or self._waiting_characters > _MAX_WAITING_CHARACTERS:
            raise ValueError("too many commands are waiting for the search to end")
        self._waiting.append(line)
        self._waiting_characters += len(line)
        if _command_of(line) == "go":
            self._stop_if_endless()

    def _obey(self, line: str) -> None:
        command = _command_of(line)
        try:
            if command in self._commands:
                self._commands[command](line)
            elif command:
                self._unknown(command)
        except (ValueError, MemoryError, OSError) as error:
            self._complain(error)

    def _search(
        self, limits: Limits, moves: Sequence[Move], *, infinite: bool, ponder: bool, in_game: bool, win_within: int = 0
    ) -> None:
        """Among `moves`, if there are any. The proof of a win within so many plies ends the search."""
        board, reported = self._board, None

        def report(result: SearchResult) -> None:
            nonlocal reported
            reported = result.pv
            self._say(*self._info_lines(result))
            if 0 < (result.score.win_in or 0) <= win_within and not (infinite or ponder):
                self._engine.stop()

        def conclude(search: Search) -> None:
            with self._lock:
                try:
                    result = search.wait()
                    if result.pv != reported:  # The book or a level has chosen.
                        report(result)
                    pv = result.pv
                except (ValueError, MemoryError, OSError) as error:
                    self._complain(error)
                    pv = reported or tuple(moves or board.legal_moves)[:1]
                self._answer(pv)
                self._job_done()

        search = self._engine.start(
            board,
            limits,
            searchmoves=moves,
            on_info=report,
            on_done=conclude,
            infinite=infinite,
            ponder=ponder,
            in_game=in_game,
        )
        self._job = Job(search.stop, search.ponderhit, infinite, ponder)

    def _job_done(self) -> None:
        with self._lock:
            self._job = None
            while self._waiting and not (self._job and _command_of(self._waiting[0]) in self.EXCLUSIVE):
                self._obey_next_waiting()
            self._lock.notify_all()

    def _obey_next_waiting(self) -> None:
        line, stopped = self._waiting.popleft(), self._already_stopped > 0
        self._waiting_characters -= len(line)
        self._already_stopped -= stopped
        self._obey(line)
        if self._job and stopped:
            self._job.stop()
        elif self._job and (self._input_ended or "go" in map(_command_of, self._waiting)):
            self._stop_if_endless()

    def _stop(self, line: str = "") -> None:
        self._already_stopped = len(self._waiting)
        if self._job:
            self._job.stop()

    def _stop_if_endless(self) -> None:
        if self._job and (self._job.infinite or self._job.pondering):
            self._job.stop()

    def _ponderhit(self, line: str) -> None:
        if self._job and "go" in map(_command_of, self._waiting):
            self._postpone(line)  # It is meant for a search that has yet to start.
        elif self._job:
            self._job.pondering = False
            self._job.ponderhit()

    def _quit(self, line: str) -> None:
        self._finished, self._grace = True, self._job.quit_grace if self._job else 0.0

    def _drop_waiting(self) -> None:
        self._waiting.clear()
        self._waiting_characters = self._already_stopped = 0

    def _let_work_finish(self) -> None:
        with self._lock:
            self._input_ended = True
            self._stop_if_endless()
            self._wait_until_idle(self._grace)

    def _abandon_work(self) -> None:
        with self._lock:
            self._drop_waiting()
            self._stop()
            self._wait_until_idle(None)

    def _wait_until_idle(self, seconds: float | None) -> None:
        if seconds is not None:
            self._lock.wait_for(lambda: not self._job, seconds)
        while self._job and seconds is None:
            self._lock.wait(SIGNAL_POLL_SECONDS)


def _command_of(line: str) -> str:
    return "".join(line.split(None, 1)[:1]).lower()
