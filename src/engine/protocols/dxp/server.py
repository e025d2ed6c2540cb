"""The engine's end of DamExchange: one connection, as the follower or as the initiator."""

import re
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from engine._alphabeta.worker import MAX_DEPTH
from engine._support.text import printable
from engine.board import Board
from engine.pieces import Color
from engine.protocols.dxp import format as dxp
from engine.protocols.transport.framing import read_messages
from engine.protocols.transport.sockets import receive
from engine.search import Engine, Limits, Search
from engine.timing import Clock

DEFAULT_PAUSE = 0.2
_UNTIMED = Limits(movetime=0.2)  # when a client has rounded a short game down to zero minutes
_CONSOLE = re.compile(r"console (time|depth) ([0-9]{1,9})")


class Settings(NamedTuple):
    """With `games`, we initiate that many, with `minutes` for `moves` moves, and change colours after each."""

    limits: Limits = Limits()
    pause: float = DEFAULT_PAUSE  # between two messages in a row, for clients that read only one at a time
    games: int = 0
    minutes: float = 1
    moves: int = 0
    first_color: Color = Color.WHITE


@dataclass
class _Game:
    board: Board
    color: Color
    seconds: float
    moves: int
    spent: dict[int, float]  # by the ply of each of our moves
    turn_began: float = 0.0

    @property
    def moves_left(self) -> int | None:
        return self.moves - len(self.spent) if self.moves else None


class DxpSession:
    """`log` gets a line of safe text for each game and chat message."""

    def __init__(
        self, connection: socket.socket, engine: Engine, settings: Settings, log: Callable[[str], object]
    ) -> None:
        self._connection, self._engine, self._settings, self._log = connection, engine, settings, log
        self._limits, self._pause = settings.limits, settings.pause
        self._lock = threading.RLock()
        self._game: _Game | None = None
        self._offer: dxp.GameRequest | None = None
        self._search: Search | None = None
        self._quiet_until = 0.0
        self._awaits_end = self._over = False
        self.games_played = 0

    def run(self, *, leave_after_last_game: bool = False) -> None:
        """Until the peer hangs up. Whoever connected should be the one to leave."""
        try:
            self._offer_game()
            with suppress(ConnectionError, TimeoutError):
                for raw in read_messages(partial(receive, self._connection), dxp.TERMINATOR.encode()):
                    with self._lock:
                        self._receive(raw.decode(dxp.ENCODING).strip())
                    if self._over and (leave_after_last_game or self._settings.games):
                        break
        finally:
            with self._lock:
                self._cancel_search()

    def _send(self, message: dxp.Message) -> None:
        time.sleep(max(self._quiet_until - time.perf_counter(), 0))
        with suppress(OSError):  # The reader notices that the peer is gone.
            self._connection.sendall(f"{message}{dxp.TERMINATOR}".encode(dxp.ENCODING, "replace"))
        self._quiet_until = time.perf_counter() + self._pause

    def _receive(self, text: str) -> None:
        self._quiet_until = 0.0
        try:
            if text:
                self._obey(dxp.parse_message(text))
        except ValueError as error:
            self._log(printable(f"Refused: {error}"))
            if not text.startswith("C"):  # Two programs must not trade complaints for ever.
                self._send(dxp.Chat(printable(f"error: {error}")))
            if text.startswith("R"):
                self._send(dxp.GameAnswer(dxp.OUR_NAME, dxp.REFUSED if text[1:3] == "01" else dxp.WRONG_VERSION))
            elif text.startswith("B"):
                self._send(dxp.BackAnswer(dxp.REFUSED))

    def _obey(self, message: dxp.Message) -> None:
        match message:
            case dxp.GameRequest():
                self._on_request(message)
            case dxp.GameAnswer():
                self._on_answer(message)
            case dxp.MoveMessage():
                self._on_move(message)
            case dxp.GameEnd():
                self._on_end(message)
            case dxp.BackRequest():
                self._on_back_request(message)
            case dxp.Chat():
                self._on_chat(message.text)

    def _offer_game(self) -> None:
        settings = self._settings
        if self.games_played < settings.games:
            ours = settings.first_color.opponent if self.games_played % 2 else settings.first_color
            self._engine.new_game()
            self._offer = dxp.GameRequest(
                dxp.OUR_NAME, ours.opponent, settings.minutes, settings.moves, Board(dxp.VARIANT)
            )
            self._send(self._offer)

    def _on_request(self, request: dxp.GameRequest) -> None:
        if self._game or self._settings.games:
            raise ValueError("a game is in progress")
        self._awaits_end = self._over = False
        self._engine.new_game()
        self._meet(request.name)
        self._send(dxp.GameAnswer(dxp.OUR_NAME, dxp.ACCEPTED))
        self._begin(request, request.follower, request.name)

    def _on_answer(self, answer: dxp.GameAnswer) -> None:
        offer, self._offer = self._offer, None
        if offer is None:
            raise ValueError("no game was requested")
        if answer.code != dxp.ACCEPTED:
            self._log(printable(f"{answer.name} refused the game, with code {answer.code}"))
            self._over = True
            return
        self._meet(answer.name)
        self._begin(offer, offer.follower.opponent, answer.name)

    def _meet(self, name: str) -> None:
        self._pause = 0.0 if name.startswith("Crownhead") else self._settings.pause

    def _begin(self, request: dxp.GameRequest, color: Color, opponent: str) -> None:
        self._log(printable(f"Game {self.games_played + 1}: {color} against {opponent}"))
        self._game = _Game(request.board, color, 60 * request.minutes, request.moves, {})
        self._take_turn(self._game)

    def _on_move(self, message: dxp.MoveMessage) -> None:
        game = self._game
        if game is None:
            raise ValueError("no game is in progress")
        if game.board.turn is game.color:
            raise ValueError("it is not your move")
        game.board.push(message.on(game.board))
        self._take_turn(game)

    def _take_turn(self, game: _Game) -> None:
        """Only the side to move may end a game. A follower leaves it to the initiator to claim a draw."""
        if game.board.turn is not game.color:
            return
        if not game.board.legal_moves:
            self._end(dxp.I_LOSE)
        elif self._settings.games and game.board.is_game_over():
            self._end(dxp.DRAW)
        elif game.moves_left == 0:
            self._end(dxp.UNKNOWN)
        else:
            self._think(game)

    def _think(self, game: _Game) -> None:
        limits, game.turn_began = self._limits, time.perf_counter()
        clock = Clock(game.seconds - sum(game.spent.values()), 0.0, game.moves_left) if game.seconds else None
        if limits.movetime and clock and clock.remaining > 2 * limits.movetime:
            clock = None
        limits = limits._replace(clock=clock) or _UNTIMED
        self._search = self._engine.start(game.board, limits, on_done=self._play, in_game=True)

    def _play(self, search: Search) -> None:
        with self._lock:
            game = self._game
            if search is not self._search or game is None:
                return
            self._search = None
            try:
                move = search.wait().pv[0]
            except (ValueError, OSError) as error:
                self._log(printable(f"The search failed: {error}"))
                move = game.board.legal_moves[0]
            self._send(dxp.MoveMessage.of(move, time.perf_counter() - game.turn_began))
            game.spent[game.board.ply] = time.perf_counter() - game.turn_began
            game.board.push(move)
            for notice in self._engine.take_notices():
                self._log(printable(notice))

    def _cancel_search(self) -> None:
        search, self._search = self._search, None
        if search:
            search.stop()
            with suppress(ValueError, OSError):
                search.wait()

    def _end(self, reason: int, last_game: bool = False) -> None:
        self._cancel_search()
        if self._game:
            outcome = self._game.board.outcome()
            verdict = "unfinished" if not outcome else "draw" if outcome.winner is None else f"{outcome.winner} wins"
            self.games_played += 1
            self._log(f"Game {self.games_played}: {verdict} after {self._game.board.ply} plies")
        self._game, self._awaits_end = None, True
        self._over = last_game or self.games_played == self._settings.games
        self._send(dxp.GameEnd(reason, self._over))

    def _on_end(self, message: dxp.GameEnd) -> None:
        if self._game:
            self._end(dxp.UNKNOWN, message.last_game)
        self._over |= message.last_game
        if self._awaits_end and not self._over:
            self._offer_game()
        self._awaits_end = False

    def _on_back_request(self, request: dxp.BackRequest) -> None:
        game = self._game
        if game is None:
            raise ValueError("no game is in progress")
        ply = 2 * (request.number - 1) + request.turn - game.board.root().turn
        if not 0 <= ply <= game.board.ply:
            raise ValueError(f"the game has had no move {request.number} with {request.turn} to play")
        self._cancel_search()
        while game.board.ply > ply:
            game.board.pop()
            game.spent.pop(game.board.ply, None)
        self._send(dxp.BackAnswer(dxp.ACCEPTED))
        self._take_turn(game)

    def _on_chat(self, text: str) -> None:
        """DXP has no move time and no depth, so we take the two chat messages with which Moby Dam sets them."""
        match = _CONSOLE.fullmatch(text)
        if not match:
            self._log(printable(f"Chat: {text[: dxp.MAX_CHAT]}"))
        elif match[1] == "time":
            self._limits = self._limits._replace(movetime=int(match[2]) / 1000 or self._settings.limits.movetime)
        else:
            self._limits = self._limits._replace(depth=min(int(match[2]), MAX_DEPTH) or self._settings.limits.depth)
