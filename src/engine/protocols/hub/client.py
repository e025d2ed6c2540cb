"""The client's end of Hub: version 2, and version 1 as Scan 2.0 speaks it."""

import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from engine._board import Move
from engine._support.checks import parse_real, parse_whole
from engine._support.text import printable
from engine.board import Board
from engine.errors import quoted
from engine.protocols.errors import EngineRefusedError
from engine.protocols.history import HistoryWriter
from engine.protocols.hub.format import DEFAULT_DIALECT, Dialect, dialects_of, format_value, parse_line, parse_score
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
from engine.search import Limits
from engine.timing import Clock

Number = TypeVar("Number", int, float)
_NO_PROGRESS_PARAMETER = "no-progress-moves"
_MOVES_IN_HAND = 20
_VERSION_1_INFO = ("depth", "mean-depth", "score", "nodes", "time", "speed", "pv")
_VERSION_1_OPTIONS = ("book", "book-margin", "threads", "tt-size", "bb-size")  # Scan 2.0 declares none and takes any


def _number(info: Mapping[str, str], key: str, parse: Callable[[str, str], Number]) -> Number | None:
    """A garbled report does not spoil the move."""
    try:
        return parse(key, info[key])
    except (KeyError, ValueError):
        return None


def _binding_clock(request: Request) -> Clock | None:
    """Given both, Scan heeds the clock and not the move time. So the clock is left out while it allows that much."""
    clock, movetime = request.limits.clock, request.limits.movetime
    if clock and movetime is not None and movetime * _MOVES_IN_HAND < clock.remaining:
        return None
    return clock


def _level_command(request: Request) -> str:
    """One line, since some engines heed only the last."""
    limits, clock = request.limits, _binding_clock(request)
    words = ["level", *[f"depth={limits.depth}"] * bool(limits.depth), *[f"nodes={limits.nodes}"] * bool(limits.nodes)]
    if limits.movetime is not None:
        words.append(f"move-time={limits.movetime:.4f}")
    if clock:
        # Hub adds the increment before the move. Some engines never return from a negative time.
        remaining = max(clock.remaining, 0.001)
        increment = min(clock.increment, remaining / 2) if remaining <= clock.increment else clock.increment
        words += [f"moves={clock.moves_to_go}"] * bool(clock.moves_to_go)
        words += [f"time={remaining - increment:.4f}", *[f"inc={increment:.4f}"] * bool(increment)]
    return " ".join(words)


class HubPlayer(PipedPlayer):
    """The greeting tells the versions apart: version 1 says `name`, not `id`."""

    version = 2
    dialect = DEFAULT_DIALECT

    def check_limits(self, limits: Limits) -> None:
        if self.version == 1 and limits.nodes:
            raise EngineRefusedError(f"{printable(self.name)} speaks Hub 1, which has no node limit")

    @classmethod
    def check_game(cls, board: Board) -> None:
        if board.variant.limits_king_steps and (root := board.root()).king_runs:
            raise EngineRefusedError(f"Hub has no way to tell an engine of the king's steps in a row in {root.fen()}")

    def position_command(self, board: Board) -> str:
        position, moves = self._history.write(board)
        return f'pos pos={position} moves="{moves}"' if moves else f"pos pos={position}"

    def read_move(self, board: Board, answer: str) -> Move:
        return checked_move(board, self._move_and_reply(answer)[0], self.dialect.parse_move)

    def _move_and_reply(self, answer: str) -> tuple[str, str]:
        arguments = parse_line(answer)[1]
        move = "".join(answer.split(None, 2)[1:2]) if self.version == 1 else arguments.get("move", "")
        return move, arguments.get("ponder", "")

    def _start(self) -> None:
        self._launch()
        self._greet()
        self._no_progress_moves = self.variant.no_progress_moves
        options = dict(self.spec.options)
        asked = next((options.pop(name) for name in list(options) if name.lower() == "variant"), None)
        self.dialect = self._choose_dialect(asked)
        self._history = HistoryWriter(self.dialect.format_position, self.dialect.format_move)
        if "variant" in self._declared:
            self._set("variant", self.dialect.name)
        for name, value in options.items():
            self._set(name, value)
        for line in self._exchange("init", "ready"):
            if line.startswith("error"):
                raise EngineRefusedError(f"refused an option: {parse_line(line)[1].get('message', line)[:400]}")

    def _greet(self) -> None:
        self._declared: dict[str, dict[str, str]] = {}
        self.version = 1 if self.spec.protocol == "hub1" else 2
        for line in self._exchange("hub", "wait"):
            command, arguments = parse_line(line[:10_000])
            if command == "id":
                self.identity = f"{arguments.get('name', '')} {arguments.get('version', '')}".strip()
            elif command == "name" and not self._declared:
                self.version, self.identity = 1, line[len("name") :].strip()
            elif command == "param" and len(self._declared) < MAX_DECLARED_OPTIONS:
                self._declared[arguments.get("name", "")] = arguments

    def _choose_dialect(self, asked: str | None) -> Dialect:
        """An engine that declares no variants plays International, unless the SPEC vouches for another."""
        offered = self._declared.get("variant", {}).get("values", "").split()
        fitting = [dialect for dialect in dialects_of(self.variant) if asked is None or dialect.name == asked.lower()]
        if not fitting:
            raise EngineRefusedError(f"is set to the variant {quoted(str(asked))}, but the game is {self.variant}")
        offered = offered or [asked.lower() if asked else DEFAULT_DIALECT.name]
        for dialect in fitting:
            if dialect.name in offered:
                return dialect
        names = ", ".join("normal (International)" if name == DEFAULT_DIALECT.name else name for name in offered)
        raise EngineRefusedError(f"does not play {self.variant}; it plays {names[:400]}")

    def _set(self, name: str, value: str) -> None:
        if self.version == 1:
            self.channel.send(f"set {declared_name(name, _VERSION_1_OPTIONS)} {value}")
            return
        name = declared_name(name, self._declared)
        described = self._declared[name]
        choices = ["true", "false"] if described.get("type") == "bool" else described.get("values", "").split()
        check_value(name, value, choices, described.get("min"), described.get("max"), described.get("type") == "int")
        self.channel.send(f"set-param name={format_value(name)} value={format_value(value)}")

    def _new_game(self) -> None:
        self.channel.send("new" if self.version == 1 else "new-game")
        for _ in self._exchange("ping", "pong"):
            pass

    def _ask(self, request: Request, go: str) -> None:
        moves = request.board.rule_set.no_progress_moves
        if moves != self._no_progress_moves and _NO_PROGRESS_PARAMETER in self._declared:
            self._no_progress_moves = moves
            self._set(_NO_PROGRESS_PARAMETER, str(moves))
        self.channel.send(self.position_command(request.board), _level_command(request), go)

    def _begin_ponder(self, request: Request) -> bool:
        if self.version > 1:
            self._ask(request, "go ponder")
        return self.version > 1

    def _abandon_ponder(self, deadline: float | None) -> None:
        self.channel.send("stop")
        self._await("done", deadline)

    def _play(self, request: Request) -> PlayResult:
        board, channel, ending = request.board, self.channel, "move" if self.version == 1 else "done"
        if self.version == 1:
            channel.send(*self._version_1_commands(request))
        elif request.is_ponder_hit:
            channel.send("ponder-hit")
        else:
            self._ask(request, "go think")
        started, report = time.perf_counter(), ""
        while (command := (line := channel.receive(request.deadline)).split(None, 1)[0]) != ending:
            if command == "info" and (self.version == 1 or "score=" in line):
                report = line
                if request.on_thought:
                    request.on_thought(self._thought(line, channel.received_at - started, board))
        move_text, reply_text = self._move_and_reply(line)
        move = checked_move(board, move_text, self.dialect.parse_move)
        reply = expected_reply(board, move, reply_text, self.dialect.parse_move)
        last = self._thought(report, channel.received_at - started)
        return PlayResult(move, last.seconds, last.score, last.depth, last.nodes, reply)

    def _thought(self, report: str, seconds: float, board: Board | None = None) -> Thought:
        """With its line of play only if there is a board to read that on."""
        if self.version == 1:
            info = dict(zip(_VERSION_1_INFO, report.split(None, len(_VERSION_1_INFO))[1:], strict=False))
        else:
            info = parse_line(report)[1]
        score = _number(info, "score", parse_real)
        return Thought(
            max(seconds, 0.0),
            None if score is None else parse_score(score if self.version == 1 else 100 * score),
            _number(info, "depth", parse_whole),
            _number(info, "nodes", parse_whole),
            *(((), "") if board is None else legal_line(board, info.get("pv", "").split(), self.dialect.parse_move)),
        )

    def _version_1_commands(self, request: Request) -> list[str]:
        """`go` sometimes plays its move and `pos` resets the limits, so each search is set up afresh."""
        board, limits, clock = request.board.copy(), request.limits, _binding_clock(request)
        moves = [f"move {self.dialect.format_move(board.pop())}" for _ in range(board.reversible_plies)]
        position = self.dialect.format_position(board)
        commands = [f"pos {position[0].lower()}{position[1:]}", *reversed(moves)]
        if limits.depth:
            commands.append(f"depth {limits.depth}")
        if clock:
            before_increment = max(int((clock.remaining - clock.increment) * 1000), 1)
            commands.append(f"level {clock.moves_to_go or 0} {before_increment} {round(clock.increment * 1000)}")
        elif limits.movetime is not None:
            commands.append(f"time {max(round(limits.movetime * 1000), 1)}")
        return [*commands, "go"]
