"""The client's end of DamExchange: we connect to the engine and initiate its games."""

import socket
import time
from contextlib import suppress
from typing import TypeVar

from engine._support.text import printable
from engine.board import Board
from engine.errors import MoveError, quoted
from engine.protocols.dxp import format as dxp
from engine.protocols.errors import (
    EngineCrashError,
    EngineIllegalMoveError,
    EngineRefusedError,
    EngineStallError,
)
from engine.protocols.player import PlayResult, Request
from engine.protocols.remote import RemotePlayer
from engine.protocols.transport import sockets
from engine.protocols.transport.channel import Channel
from engine.protocols.transport.process import EngineProcess
from engine.search import Limits

Wanted = TypeVar("Wanted", bound=dxp.Message)
PORT_PLACEHOLDER = "{port}"
_TAKE_CONSOLE_CHAT = ("Crownhead", "Moby Dam")
_LEAST_MINUTES = 0.01
_MOVES_AT_A_FIXED_TIME = 100  # announced to an engine that only knows clocks, which then averages the move time
_RETRY_SECONDS = 0.02


class DxpPlayer(RemotePlayer):
    """The engine keeps its own board and clock. A board that does not follow from its last move starts a new game."""

    _connection: socket.socket | None = None
    _game: Board | None = None  # as the engine knows it
    _terms: object = None

    def check_limits(self, limits: Limits) -> None:
        lacking = "a node limit" if limits.nodes else "an increment" if limits.tc and limits.tc.increment else None
        if limits.depth and not self.identity.startswith(_TAKE_CONSOLE_CHAT):
            lacking = "a depth limit"
        if lacking:
            advice = "give it a clock such as tc=60 or tc=75/120, or a movetime"
            raise EngineRefusedError(f"{printable(self.name)} speaks DXP, which cannot express {lacking}: {advice}")

    def close(self) -> None:
        if self._game is not None:
            with suppress(OSError):
                self.end_game(patience=1.0)
        self.kill()

    def kill(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            self.channel.close()
            connection.close()
        super().kill()

    def request_game(self, request: dxp.GameRequest) -> None:
        self.channel.send(str(request))
        answer = self.expect(dxp.GameAnswer, time.perf_counter() + self._start_timeout)
        if answer.code != dxp.ACCEPTED:
            raise EngineRefusedError(f"refused the game, with code {answer.code}")
        self.identity, self._game = answer.name, request.board

    def end_game(self, patience: float | None = None) -> None:
        """Never as the last game: that makes some engines exit, and this one may not be ours."""
        if self._game is not None:
            self._game = None
            self.channel.send(str(dxp.GameEnd(dxp.UNKNOWN, last_game=False)))
            self.expect(dxp.GameEnd, time.perf_counter() + (patience or self._start_timeout))

    def expect(self, kind: type[Wanted], deadline: float) -> Wanted:
        """Skips messages of other kinds."""
        while not isinstance(message := self._receive(deadline), kind):
            pass
        return message

    def _receive(self, deadline: float | None) -> dxp.Message | None:
        text = self.channel.receive(deadline)
        try:
            message = dxp.parse_message(text)
        except ValueError as error:
            if text.startswith("M"):
                raise EngineIllegalMoveError(f"sent a bad move: {error}") from None
            return None
        if isinstance(message, dxp.BackRequest):
            self.channel.send(str(dxp.BackAnswer(dxp.REFUSED)))
        return message

    def _start(self) -> None:
        if self.variant is not dxp.VARIANT:
            raise EngineRefusedError(f"does not play {self.variant}: DXP is for {dxp.VARIANT} only")
        for name in self.spec.options:
            raise EngineRefusedError(f"has no option {quoted(name)}: DXP has none, so put its settings in cmd")
        self._game = None
        self._connection = connection = self._connect()
        self._channel = Channel(
            connection.makefile("rb", 0), connection.makefile("wb", 0), dxp.TERMINATOR, dxp.ENCODING, self._tap
        )
        # Only a game request makes an engine say its name, and it plays nothing in a game where we move first.
        board = Board(self.variant)
        self.request_game(dxp.GameRequest(dxp.OUR_NAME, board.turn.opponent, 1, 0, board))
        self.end_game()

    def _connect(self) -> socket.socket:
        spec = self.spec
        picks_port = spec.port is None and any(PORT_PLACEHOLDER in word for word in spec.command)
        port = 0 if picks_port else spec.port or dxp.DEFAULT_PORT
        try:
            if not spec.command:
                return sockets.connect(spec.host, port)
            with sockets.listen(spec.host, port) as trial:  # If the port is taken we would reach some other program.
                port = trial.getsockname()[1]
        except OSError as error:
            advice = f"; write {PORT_PLACEHOLDER} in cmd to get a free port" if spec.command else ""
            raise EngineRefusedError(f"{error}{advice}") from None
        command = [word.replace(PORT_PLACEHOLDER, str(port)) for word in spec.command]
        self._process = process = EngineProcess(command, spec.directory, talks=False, tap=self._tap)
        deadline = time.perf_counter() + self._start_timeout
        while time.perf_counter() < deadline:
            with suppress(OSError):
                return sockets.connect(spec.host, port)
            if ending := process.ending(_RETRY_SECONDS):
                raise EngineCrashError(f"{ending} before it listened on port {port}")
        raise EngineStallError(f"did not listen on port {port} in time")

    def _new_game(self) -> None:
        self.end_game()

    def _play(self, request: Request) -> PlayResult:
        """An engine may end the game at its move limit or at what it holds to be a draw. It is then asked afresh."""
        for _ in range(2):
            asked = time.perf_counter()
            if self._follows_on(request):
                self.channel.send(str(dxp.MoveMessage.of(request.board.move_stack[-1])))
                started = asked
            else:
                self._begin(request)
                started = self.channel.received_at
            deadline = request.deadline and request.deadline + started - asked
            while not isinstance(answer := self._receive(deadline), dxp.MoveMessage | dxp.GameEnd):
                pass
            if isinstance(answer, dxp.MoveMessage):
                return self._accept_move(request.board, answer, self.channel.received_at - started)
            self._game = None
            self.channel.send(str(dxp.GameEnd(dxp.UNKNOWN, last_game=False)))
        raise EngineIllegalMoveError(f"ended the game, though a move is legal (in {request.board.fen()})")

    def _follows_on(self, request: Request) -> bool:
        if self._game is None or not request.board.ply or request.limits._replace(clock=None) != self._terms:
            return False
        before = request.board.copy()
        before.pop()
        return before == self._game

    def _begin(self, request: Request) -> None:
        self.end_game()
        limits, clock = request.limits, request.limits.clock
        if self.identity.startswith(_TAKE_CONSOLE_CHAT):
            milliseconds = max(round(limits.movetime * 1000), 1) if limits.movetime else 0
            chats = dxp.Chat(f"console time {milliseconds}"), dxp.Chat(f"console depth {limits.depth or 0}")
            self.channel.send(*map(str, chats))
            untimed: tuple[float, int] = dxp.MAX_FIELD * 60, 0
        else:
            untimed = _MOVES_AT_A_FIXED_TIME * (limits.movetime or 0), _MOVES_AT_A_FIXED_TIME
        seconds, moves = (clock.remaining, clock.moves_to_go or 0) if clock else untimed
        minutes, board = max(seconds / 60, _LEAST_MINUTES), request.board
        self._terms = limits._replace(clock=None)
        self.request_game(dxp.GameRequest(dxp.OUR_NAME, board.turn, minutes, min(moves, dxp.MAX_FIELD), board))

    def _accept_move(self, board: Board, message: dxp.MoveMessage, seconds: float) -> PlayResult:
        try:
            move = message.on(board)
        except MoveError as error:
            raise EngineIllegalMoveError(f"played {quoted(str(message))}: {error}") from None
        self._game = board.copy()
        self._game.push(move)
        return PlayResult(move, max(seconds, 0.0))
