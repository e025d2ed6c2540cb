"""What the clients of other programs share."""

import time
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator

from engine._board import Move
from engine.board import Board
from engine.errors import MoveError, quoted
from engine.protocols.errors import EngineCrashError, EngineError, EngineIllegalMoveError, EngineRefusedError
from engine.protocols.player import Player
from engine.protocols.transport.channel import HUNG_UP, Channel, abridged
from engine.protocols.transport.process import EngineProcess

MAX_DECLARED_OPTIONS = 1000
_QUIT_SECONDS = 0.5


def checked_move(board: Board, text: str, parse: Callable[[Board, str], Move]) -> Move:
    if not text or text == "(none)":
        raise EngineIllegalMoveError(f"gave no move, though one is legal (in {board.fen()})")
    try:
        return parse(board, text)
    except MoveError as error:
        raise EngineIllegalMoveError(f"played {quoted(text)}: {error}") from None


def legal_line(board: Board, texts: Iterable[str], parse: Callable[[Board, str], Move]) -> tuple[tuple[Move, ...], str]:
    """The moves as far as they are legal, and the first that is not."""
    board, line = board.copy(), []
    for text in texts:
        try:
            line.append(board.push(parse(board, text)))
        except MoveError:
            return tuple(line), text
    return tuple(line), ""


def expected_reply(board: Board, move: Move, text: str, parse: Callable[[Board, str], Move]) -> Move | None:
    if not text:
        return None
    after = board.without_history()  # cheaper than a copy of a long game
    after.push(move)
    try:
        return parse(after, text)
    except MoveError:
        return None


def declared_name(name: str, declared: Collection[str]) -> str:
    """The engine's own spelling of an option's name."""
    found = next((each for each in declared if each.lower() == name.lower()), None)
    if found is None:
        raise EngineRefusedError(f"has no option {quoted(name)}; it has {abridged(', '.join(declared)) or 'none'}")
    return found


def check_value(
    name: str, value: str, choices: Collection[str], low: str | None, high: str | None, is_whole: bool
) -> None:
    """Most engines ignore a bad value in silence, so hold it against what they declared."""
    if choices and value.lower() not in map(str.lower, choices):
        raise EngineRefusedError(f"has no {name} {quoted(value)}; it has {abridged(', '.join(choices))}")
    if is_whole and not value.strip().lstrip("+-").isdigit():
        raise EngineRefusedError(f"needs {name} to be a whole number, not {quoted(value)}")
    try:
        bounds = float(low or ""), float(high or "")
    except ValueError:
        return
    try:
        inside = bounds[0] <= float(value) <= bounds[1]
    except ValueError:
        inside = False
    if not inside:
        raise EngineRefusedError(f"needs {name} to be a number from {low} to {high}, not {quoted(value)}")


class RemotePlayer(Player):
    """An engine at the other end of a channel, whose process may be ours."""

    _process: EngineProcess | None = None
    _channel: Channel | None = None

    @property
    def channel(self) -> Channel:
        assert self._channel
        return self._channel

    @property
    def process(self) -> EngineProcess | None:
        return self._process

    @property
    def dialogue(self) -> tuple[str, ...]:
        exchanged = self._channel.dialogue if self._channel else ()
        return exchanged + self._process.error_lines if self._process else exchanged

    def kill(self) -> None:
        if self._process:
            self._process.kill()

    def _explain(self, error: EngineError) -> str:
        hung_up = isinstance(error, EngineCrashError) and str(error).startswith(HUNG_UP)
        ending = self._process.ending() if self._process and hung_up else None
        return str(error).replace(HUNG_UP, ending, 1) if ending else str(error)


class PipedPlayer(RemotePlayer):
    """A program that reads commands on its standard input."""

    @abstractmethod
    def position_command(self, board: Board) -> str: ...

    @abstractmethod
    def read_move(self, board: Board, answer: str) -> Move:
        """The legal move in the line that ends a search."""

    def close(self) -> None:
        try:
            if self._process:
                self.channel.send("quit")
                self._process.ending(_QUIT_SECONDS)
        finally:
            self.kill()

    def _launch(self) -> None:
        self._process = EngineProcess(self.spec.command, self.spec.directory, tap=self._tap)
        self._channel = self._process.channel

    def _await(self, answer: str, deadline: float | None) -> None:
        while self.channel.receive(deadline).split(None, 1)[0] != answer:
            pass

    def _exchange(self, command: str, answer: str) -> Iterator[str]:
        """Sends a command outside a game's clock, and yields the lines that come before its answer."""
        self.channel.send(command)
        deadline = time.perf_counter() + self._start_timeout
        try:
            while (line := self.channel.receive(deadline)).split(None, 1)[0] != answer:
                yield line
        except EngineError as error:
            error.args = (f"{error}: no {answer!r} came after {command!r}",)
            raise
