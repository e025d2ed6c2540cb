"""The client's end of the UCI-like protocol."""

import re
import time
from itertools import takewhile

from engine._board import Move
from engine.board import Board
from engine.errors import quoted
from engine.pieces import Color
from engine.protocols.errors import EngineRefusedError
from engine.protocols.history import HistoryWriter
from engine.protocols.player import PlayResult, Request, Thought
from engine.protocols.remote import (
    MAX_DECLARED_OPTIONS,
    PipedPlayer,
    check_value,
    checked_move,
    declared_name,
    expected_reply,
    legal_line,
)
from engine.protocols.uci.format import ANALYSE_MODE_OPTION, ERROR_PREFIX, fields, parse_score
from engine.results import Score
from engine.search.options import NO_PROGRESS
from engine.variants import DEFAULT_VARIANT, VARIANTS

_OPTION_KEYWORDS = ("name", "type", "default", "min", "max", "var")
_SCORE = re.compile(r" score (cp|mate) ([-+]?\d{1,9})\b")
_DEPTH = re.compile(r" depth (\d{1,9})\b")
_PERFT_LINE = re.compile(r"(\S+) ?: (\d{1,20})")
_NODES = re.compile(r" nodes (\d{1,19})\b")


def _count(pattern: re.Pattern[str], info: str) -> int | None:
    found = pattern.search(info)
    return int(found[1]) if found else None


def _score(info: str) -> Score | None:
    found = _SCORE.search(info)
    return parse_score(found[1], int(found[2])) if found else None


def _thought(board: Board, info: str, seconds: float) -> Thought:
    moves = takewhile(lambda word: not word.isalpha(), info.partition(" pv ")[2].split())
    line = legal_line(board, moves, Board.parse_move)
    return Thought(max(seconds, 0.0), _score(info), _count(_DEPTH, info), _count(_NODES, info), *line)


def _go_command(request: Request, go: str) -> str:
    limits, clock = request.limits, request.limits.clock
    if clock:
        other = request.opponent_clock or clock
        white, black = (clock, other) if request.board.turn is Color.WHITE else (other, clock)
        go += f" wtime {max(int(white.remaining * 1000), 0)} btime {max(int(black.remaining * 1000), 0)}"
        go += f" winc {round(white.increment * 1000)} binc {round(black.increment * 1000)}"
        go += f" movestogo {clock.moves_to_go}" if clock.moves_to_go else ""
    go += f" movetime {max(round(limits.movetime * 1000), 1)}" if limits.movetime is not None else ""
    go += f" depth {limits.depth}" if limits.depth else ""
    return go + (f" nodes {limits.nodes}" if limits.nodes else "")


class UciPlayer(PipedPlayer):
    def position_command(self, board: Board) -> str:
        position, moves = self._history.write(board)
        return f"position {position} moves {moves}" if moves else f"position {position}"

    def read_move(self, board: Board, answer: str) -> Move:
        return checked_move(board, "".join(answer.split(None, 2)[1:2]), Board.parse_move)

    def _start(self) -> None:
        self._launch()
        self._history = HistoryWriter(self._position_text, str)
        self._no_progress_moves = self.variant.no_progress_moves
        self._knows_of_pondering = False
        self._declared: dict[str, list[tuple[str, str]]] = {}
        for line in self._exchange("uci", "uciok"):
            words = line.split()
            if words[:2] == ["id", "name"]:
                self.identity = " ".join(words[2:])
            elif words[:2] == ["option", "name"] and len(self._declared) < MAX_DECLARED_OPTIONS:
                described = fields(words[:1000], _OPTION_KEYWORDS)
                self._declared[described[0][1]] = described
        self._choose_variant()
        if ANALYSE_MODE_OPTION in self._declared:
            self._set(ANALYSE_MODE_OPTION, "false")
        for name, value in self.spec.options.items():
            self._set(name, value)
        for line in self._exchange("isready", "readyok"):
            if line.startswith(ERROR_PREFIX):
                raise EngineRefusedError(f"refused an option{line[len(ERROR_PREFIX) : 400]}")

    def _choose_variant(self) -> None:
        """An engine with no Variant option plays the protocol's default."""
        asked = [value.lower() for name, value in self.spec.options.items() if name.lower() == "variant"]
        if asked:  # The engine's own name for it may be one that we do not know.
            if any(asked[0] in (each.name, *each.aliases) for each in VARIANTS.values() if each is not self.variant):
                raise EngineRefusedError(f"is set to the variant {asked[0]}, but the game is {self.variant}")
            return
        if "variant" in map(str.lower, self._declared):
            offered = {text.lower() for _, text in self._declared[declared_name("variant", self._declared)]}
            self._set("variant", next((name for name in self.variant.aliases if name in offered), self.variant.name))
        elif self.variant is not DEFAULT_VARIANT:
            raise EngineRefusedError(f"does not play {self.variant}: it has no Variant option")

    def _set(self, name: str, value: str) -> None:
        name = declared_name(name, self._declared)
        described = dict(self._declared[name])
        choices = [text for keyword, text in self._declared[name] if keyword == "var"]
        choices = ["true", "false"] if described.get("type") == "check" else choices
        check_value(name, value, choices, described.get("min"), described.get("max"), described.get("type") == "spin")
        self.channel.send(f"setoption name {name} value {value}")

    def _position_text(self, root: Board) -> str:
        return "startpos" if root == Board(self.variant) else f"fen {root.fen()}"

    def _new_game(self) -> None:
        self.channel.send("ucinewgame")
        for _ in self._exchange("isready", "readyok"):
            pass

    def _ask(self, request: Request, go: str) -> None:
        moves = request.board.rule_set.no_progress_moves
        if moves != self._no_progress_moves and NO_PROGRESS.name in self._declared:
            self._no_progress_moves = moves
            self._set(NO_PROGRESS.name, str(moves))
        self.channel.send(self.position_command(request.board), _go_command(request, go))

    def _begin_ponder(self, request: Request) -> bool:
        if "Ponder" in self._declared and not self._knows_of_pondering:
            self._knows_of_pondering = True
            self._set("Ponder", "true")
        self._ask(request, "go ponder")
        return True

    def _abandon_ponder(self, deadline: float | None) -> None:
        self.channel.send("stop")
        self._await("bestmove", deadline)

    def _play(self, request: Request) -> PlayResult:
        board, channel = request.board, self.channel
        if request.is_ponder_hit:
            channel.send("ponderhit")
        else:
            self._ask(request, "go")
        started, exact, latest = time.perf_counter(), "", ""
        while not (line := channel.receive(request.deadline)).startswith("bestmove"):
            if (" multipv " in line and " multipv 1 " not in line) or line.startswith("info string"):
                continue
            latest = line if " score " in line or " nodes " in line else latest
            if " score " in line and "erbound" not in line:  # A lower or an upper bound is not a score.
                exact = line
                if request.on_thought:
                    request.on_thought(_thought(board, line, channel.received_at - started))
        move, words = self.read_move(board, line), line.split()
        reply = "".join(words[3:4]) if words[2:3] == ["ponder"] else ""
        return PlayResult(
            move,
            max(channel.received_at - started, 0.0),
            _score(exact),
            _count(_DEPTH, exact or latest),
            _count(_NODES, latest) or _count(_NODES, exact),
            expected_reply(board, move, reply, Board.parse_move),
        )

    def perft(self, board: Board, depth: int, timeout: float) -> list[tuple[str, int]]:
        counts = []
        with self._dying_on_error():
            self.channel.send(self.position_command(board), f"go perft {depth}")
            deadline = time.perf_counter() + timeout
            while not (line := self.channel.receive(deadline)).lower().startswith("nodes searched"):
                if line.startswith(("bestmove", "info depth", ERROR_PREFIX)):
                    raise EngineRefusedError(f"has no perft: it answered go perft with {quoted(line, 100)}")
                if count := _PERFT_LINE.fullmatch(line):
                    counts.append((count[1], int(count[2])))
            if not counts and re.match(r"\D*[1-9]", line):
                raise EngineRefusedError("gave a perft's total, but no line such as '9-13: 7' for each move before it")
        return counts
