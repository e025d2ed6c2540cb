"""Plays a CheckerBoard engine."""

import os
import re
import time
from functools import partial
from pathlib import Path

from engine._board import Move
from engine._support.text import printable
from engine.board import Board
from engine.errors import quoted
from engine.fen import format_fen
from engine.pieces import Color
from engine.protocols.checkerboard.host import ask_engine, start_host
from engine.protocols.checkerboard.layout import PLAYABLE, gui_number
from engine.protocols.checkerboard.settings import UserSettings, putting_back, starting_alone
from engine.protocols.errors import EngineIllegalMoveError, EngineRefusedError
from engine.protocols.player import PlayResult, Request
from engine.protocols.remote import PipedPlayer
from engine.protocols.transport.process import locate
from engine.search import Limits

_NATIVE = next(variant for variant, game in PLAYABLE.items() if game.is_native)
_COLORS = {Color.WHITE: 1, Color.BLACK: 2}
_MAN, _KING = 4, 8
# Bit 8 of `info` would announce a clock in coarser units, but Cake takes it as an order to score every move.
_NEW_GAME, _EXACT_TIME, _CLOCK_IN_MILLISECONDS = 1, 2, 4
_MAX_CLOCK = 0xFFFF
_MAX_HISTORY_CHARACTERS = 250  # Some engines keep a command in 256 bytes.
_DEPTH = re.compile(r"\bdepth[ :=]+(\d{1,3})\b", re.IGNORECASE)


def squares_text(board: Board) -> str:
    codes = {square: _COLORS[piece.color] | (_KING if piece.king else _MAN) for square, piece in board.pieces().items()}
    return "".join(f"{codes.get(square, 0):x}" for square in board.variant.squares_by_bit)


def time_arguments(request: Request) -> tuple[float, int, int, int]:
    """The seconds, the bits of `info` and the clock for getmove, and the milliseconds after which to hurry it."""
    movetime, clock = request.limits.movetime, request.limits.clock
    if clock is None or (movetime and 2 * movetime < clock.remaining):
        return movetime or 0, _EXACT_TIME, 0, round(1000 * min(movetime or 0, 1e6))
    remaining = max(clock.remaining, 0.005)
    share = min(remaining / min(clock.moves_to_go or 25, 25) + clock.increment, remaining / 2)
    hurry = round(1000 * min(remaining / 2, 1e6))
    if 1000 * max(remaining, clock.increment) > _MAX_CLOCK:  # An engine that got part of its clock would rush.
        return share, 0, 0, hurry
    return share, _CLOCK_IN_MILLISECONDS, int(1000 * remaining) << 16 | int(1000 * clock.increment), hurry


class CheckerBoardPlayer(PipedPlayer):
    def check_limits(self, limits: Limits) -> None:
        if limits.depth or limits.nodes:
            raise EngineRefusedError(f"{printable(self.name)} is a CheckerBoard engine, which takes only time limits")

    def position_command(self, board: Board) -> str:
        """The position before the last king moves, and those moves: as many as fit."""
        earlier, steps, command = board.copy(), "", ""
        number = partial(gui_number, board.variant)
        for _ in range(board.reversible_plies + 1):
            pieces = {number(square): piece for square, piece in earlier.pieces().items()}
            longer = f"set gamehist {format_fen(_NATIVE, earlier.turn, pieces)}{steps}"
            if command and len(longer) > _MAX_HISTORY_CHARACTERS:
                break
            command = longer
            if earlier.ply:
                move = earlier.pop()
                steps = f" {number(move.origin)}-{number(move.target)}{steps}"
        return f"command {command}"

    def read_move(self, board: Board, answer: str) -> Move:
        """By the board that came back, or else by the ends of the move, as CheckerBoard does outside American."""
        _, _, origin, target, squares, *_ = [*answer.split(), "", "", "", "", ""]
        board = board.copy()
        for move in board.legal_moves:
            board.push(move)
            if squares_text(board) == squares:
                return move
            board.pop()
        numbers = {square: str(number) for number, square in enumerate(board.variant.squares_by_bit, 1)}
        ends = [move for move in board.legal_moves if (numbers[move.origin], numbers[move.target]) == (origin, target)]
        if squares == squares_text(board) and len(ends) == 1:
            return ends[0]
        raise EngineIllegalMoveError(f"made no legal move (in {board.fen()})")

    def ask(self, command: str) -> str | None:
        """The engine's reply to one of CheckerBoard's commands, or None if it does not know it."""
        return ask_engine(self.channel, command, self._start_timeout)

    def close(self) -> None:
        if self.spec.options:
            self.kill()  # It might save them as it is unloaded.
        else:
            super().close()

    def _start(self) -> None:
        if self.variant not in PLAYABLE:
            raise EngineRefusedError(f"does not play {self.variant}, for which CheckerBoard has no game type")
        dll = Path(locate(self.spec.command[0], self.spec.directory)).absolute()
        # Engines look for their files as if they were started by CheckerBoard, above its `engines` folder.
        home = dll.parent.parent if dll.parent.name.lower() == "engines" else dll.parent
        directory = os.path.abspath(os.path.expanduser(self.spec.directory or home))
        with starting_alone(self._start_timeout):
            self._process = start_host(dll, directory, self._tap)
            self._channel = self._process.channel
            self._identify()
            with putting_back(UserSettings(str(dll), directory, self._values_to_replace()), self._start_timeout):
                try:
                    self._set_options()
                    self._warm_up()
                except BaseException:
                    self.kill()  # or it might yet save a value, after the user's is back
                    raise

    def _identify(self) -> None:
        self.identity = self.ask("name") or ""
        game_type = self.ask("get gametype") or str(_NATIVE.game_type)
        if game_type != str(self.variant.game_type):
            raise EngineRefusedError(f"does not play {self.variant}: its game type is {quoted(game_type)}")

    def _values_to_replace(self) -> dict[str, str]:
        found = {name: self.ask(f"get {name}") for name in self.spec.options}
        return {name: value for name, value in found.items() if value is not None and value != self.spec.options[name]}

    def _set_options(self) -> None:
        for name, value in self.spec.options.items():
            # Cake takes some values, yet answers that it does not know the command.
            if self.ask(f"set {name} {value}") is None and self.ask(f"get {name}") != value:
                raise EngineRefusedError(f"does not take {quoted(f'set {name} {value}')}")

    def _warm_up(self) -> None:
        """Engines load their settings, books and databases at their first move, which must not be one on a clock.

        The move is not judged: its time may be up before the search begins, and Cake then answers with nonsense.
        """
        self._is_new_game = True
        self._search(Request(Board(self.variant), Limits(0.01), None, time.perf_counter() + self._start_timeout))
        self._is_new_game = True

    def _new_game(self) -> None:
        self._is_new_game = True

    def _play(self, request: Request) -> PlayResult:
        line, seconds = self._search(request)
        depth = _DEPTH.search(line)
        return PlayResult(self.read_move(request.board, line), seconds, depth=int(depth[1]) if depth else None)

    def _search(self, request: Request) -> tuple[str, float]:
        """The host's answer, and the seconds that it took."""
        board, channel = request.board, self.channel
        seconds, info, clock, hurry = time_arguments(request)
        info, self._is_new_game = info | _NEW_GAME * self._is_new_game, False
        getmove = f"getmove {_COLORS[board.turn]} {seconds:f} {info} {clock} {hurry} {squares_text(board)}"
        commands, started = (self.position_command(board), getmove), time.perf_counter()
        channel.send(*commands)
        while not (line := channel.receive(request.deadline)).startswith("moved"):
            pass
        return line, max(channel.received_at - started, 0.0)
