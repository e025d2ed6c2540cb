"""The engine's end of the UCI-like protocol."""

import re
import threading
import time
from collections.abc import Callable

from engine._alphabeta.tuning import tuned_values
from engine._alphabeta.worker import MAX_DEPTH
from engine._board import Move
from engine._moves.perft import Perft
from engine._support.checks import parse_limit, parse_real, parse_whole
from engine._support.text import printable
from engine._support.version import __version__
from engine.board import Board
from engine.errors import quoted
from engine.pieces import Color
from engine.protocols.server import AUTHOR, Job, Server
from engine.protocols.uci.format import ANALYSE_MODE_OPTION, ERROR_PREFIX, format_score
from engine.results import Line, SearchResult
from engine.search import Engine, Limits
from engine.search.options import NO_PROGRESS, OPTIONS, TUNING_OPTIONS, Option, find_option
from engine.timing import Clock
from engine.variants import DEFAULT_VARIANT, Variant

_PONDER = Option("Ponder", "ponder", False, "Tells a GUI that it may send go ponder")
_ANALYSE_MODE = Option(ANALYSE_MODE_OPTION, "analyse_mode", True, "Off, a forced move is always played at once")
_EMPTY = "<empty>"
_TIMES = ("wtime", "btime", "winc", "binc", "movetime")
_GO_FLAGS = ("infinite", "ponder")
_GO_KEYWORDS = (*_TIMES, *_GO_FLAGS, "movestogo", "depth", "nodes", "mate", "searchmoves", "perft")
_SETOPTION = re.compile(r"\S+ name (.+?)(?: value(?: (.*))?)?", re.IGNORECASE)
_MATE_MARGIN = 8  # plies searched beyond a wanted win, which reductions may hide
_PERFT_QUIT_GRACE = 1.0  # Scripts written for chess engines follow `go perft` with `quit` and expect the count.


def _declaration(option: Option) -> str:
    if isinstance(option.default, bool):
        kind = f"check default {str(option.default).lower()}"
    elif isinstance(option.default, int):
        kind = f"spin default {option.default} min {option.low} max {option.high}"
    elif option.choices:
        kind = f"combo default {option.default} var {' var '.join(option.choices)}"
    else:
        kind = f"string default {option.default or _EMPTY}"
    return f"option name {option.name} type {kind}"


def _go_arguments(line: str) -> tuple[dict[str, str], list[str]]:
    """Each keyword's value, and the words that belong to none."""
    arguments: dict[str, str] = {}
    keyword, strays = "", []
    for word in line.split()[1:]:
        if word in _GO_KEYWORDS:
            keyword, arguments[word] = word, ""
        elif keyword == "searchmoves" and not word.isalpha():
            arguments[keyword] += f" {word}"
        elif keyword not in ("", "searchmoves", *_GO_FLAGS) and not arguments[keyword]:
            arguments[keyword] = word
        else:
            keyword = ""
            strays.append(word)
    return arguments, strays


def _limits(arguments: dict[str, str], turn: Color) -> Limits:
    seconds = {name: parse_real(name, arguments[name]) / 1000 for name in _TIMES if name in arguments}
    period = parse_whole("movestogo", arguments.get("movestogo", "0")) or None
    own_time, own_increment = ("wtime", "winc") if turn is Color.WHITE else ("btime", "binc")
    limits = Limits(
        seconds.get("movetime"),
        parse_limit("depth", arguments["depth"], MAX_DEPTH) if "depth" in arguments else None,
        parse_limit("nodes", arguments["nodes"]) if "nodes" in arguments else None,
        clock=Clock(seconds[own_time], seconds.get(own_increment, 0.0), period) if own_time in seconds else None,
    )
    if seconds and not (limits or arguments.keys() & {"infinite", "mate"}):
        raise ValueError(f"{turn} is to move, so go needs {own_time}")
    return limits


class UciServer(Server):
    URGENT = frozenset({"isready", "stop", "ponderhit", "quit"})
    EXCLUSIVE = frozenset({"go", "setoption", "ucinewgame"})
    END_OF_INPUT_GRACE = None

    def __init__(
        self, write: Callable[[bytes], object], variant: Variant = DEFAULT_VARIANT, *, tuning: bool = False
    ) -> None:
        super().__init__(write, Engine(variant))
        self._listed = OPTIONS + TUNING_OPTIONS if tuning else OPTIONS
        self._no_progress_moves: int | None = None
        self._in_game = False
        self._commands = {
            "uci": self._introduce,
            "isready": lambda line: self._say(*self._notices(), "readyok"),
            "setoption": self._set_option,
            "ucinewgame": lambda line: self._engine.new_game(),
            "position": self._position,
            "go": self._go,
            "stop": self._stop,
            "ponderhit": self._ponderhit,
            "d": self._display,
            "debug": lambda line: None,
            "quit": self._quit,
        }

    def _unknown(self, command: str) -> None:
        raise ValueError(f"unknown command {quoted(command)}: choose from {', '.join(self._commands)}")

    def _error_line(self, message: str) -> str:
        return f"{ERROR_PREFIX}: {message}"

    def _notice_line(self, message: str) -> str:
        return f"info string {message}"

    def _introduce(self, line: str) -> None:
        values = {**tuned_values(self._engine.variant.search_tuning), **self._engine.options}
        current = [option._replace(default=values[option.keyword]) for option in self._listed]
        self._say(
            f"id name Crownhead {__version__}",
            f"id author {AUTHOR}",
            *map(_declaration, (*current, NO_PROGRESS, _PONDER, _ANALYSE_MODE)),
            "option name Clear Hash type button",
            "uciok",
        )

    def _set_option(self, line: str) -> None:
        match = _SETOPTION.fullmatch(line)
        if not match:
            raise ValueError("write it like: setoption name Hash value 64")
        name, value = match[1].strip(), match[2] or ""
        key = name.replace(" ", "").lower()
        if key == "clearhash":
            self._engine.new_game()
        elif key == _PONDER.name.lower():
            _PONDER.parse(value)
        elif key == _ANALYSE_MODE.name.lower():
            self._in_game = not _ANALYSE_MODE.parse(value)
        elif key == NO_PROGRESS.name.lower():
            self._no_progress_moves = int(NO_PROGRESS.parse(value)) or None
            self._board = self._board.with_no_progress_moves(self._no_progress_moves)
        else:
            own = NO_PROGRESS.name, _PONDER.name, _ANALYSE_MODE.name, "Clear Hash"
            option = find_option("variant" if key == "uci_variant" else name, own)
            self._engine.set_option(option.keyword, "" if value == _EMPTY else value)
            if self._board.variant is not self._engine.variant:
                self._board = self._set_up(None)

    def _set_up(self, fen: str | None) -> Board:
        return Board(self._engine.variant, fen, no_progress_moves=self._no_progress_moves)

    def _position(self, line: str) -> None:
        setup, _, moves = (line + " ").partition(" moves ")
        words = setup.split()[1:]
        if words != ["startpos"] and (len(words) < 2 or words[0] != "fen"):
            raise ValueError("write it like: position startpos [moves ...], or position fen FEN [moves ...]")
        fen = " ".join(words[1:]) or None
        start = (self._engine.variant, self._no_progress_moves, fen)
        self._board = self._history.read(start, lambda: self._set_up(fen), moves, Board.parse_move)

    def _display(self, line: str) -> None:
        board, outcome = self._board, self._board.outcome()
        lines = [str(board), f"Variant: {board.variant}", f"Fen: {board.fen()}", f"Key: {board.key:016X}"]
        lines.append(f"Legal moves: {' '.join(map(str, board.legal_moves)) or '(none)'}")
        if outcome:
            result = "draw" if outcome.winner is None else f"{outcome.winner} wins"
            lines.append(f"Outcome: {result} ({outcome.reason})")
        self._say(*lines)

    def _go(self, line: str) -> None:
        arguments, strays = _go_arguments(line)
        if strays:
            self._say(self._notice_line(printable(f"go skips {quoted(' '.join(strays))}, which it does not know")))
        if "perft" not in arguments:
            self._think(arguments)
            return
        perft = Perft(threads=int(self._engine.options["threads"]))
        task = (perft, self._board, parse_whole("perft", arguments["perft"]))
        self._job = Job(perft.stop, quit_grace=_PERFT_QUIT_GRACE)
        threading.Thread(target=self._count, args=task, name="crownhead-perft", daemon=True).start()

    def _think(self, arguments: dict[str, str]) -> None:
        limits, plies = _limits(arguments, self._board.turn), 0
        moves = list(map(self._board.parse_move, dict.fromkeys(arguments.get("searchmoves", "").split())))
        if "mate" in arguments:
            plies = 2 * parse_limit("mate", arguments["mate"], MAX_DEPTH) - 1
            limits = limits._replace(depth=limits.depth or min(plies + _MATE_MARGIN, MAX_DEPTH))
        infinite, ponder = "infinite" in arguments or not limits, "ponder" in arguments
        self._search(limits, moves, infinite=infinite, ponder=ponder, in_game=self._in_game, win_within=plies)

    def _count(self, perft: Perft, board: Board, depth: int) -> None:
        started = time.perf_counter()
        try:
            by_move = perft.divide(board, depth) if depth else {}
        except ValueError as error:
            self._complain(error)
        else:
            lines = [f"{move}: {leaves}" for move, leaves in by_move.items()]
            lines += [f"info time {round(1000 * (time.perf_counter() - started))}"]
            lines += [f"Nodes searched: {sum(by_move.values()) if depth else 1}"]
            self._say(*(["info string perft stopped"] if perft.stopped else lines))
        finally:
            self._job_done()

    def _info_lines(self, result: SearchResult) -> list[str]:
        if not result.pv:
            return [f"info depth 0 score {format_score(result.score)}"]
        wanted = int(self._engine.options["multipv"])
        lines = result.lines[:wanted] if wanted > 1 and result.lines else [Line(result.pv, result.score)]
        counts = f"nodes {result.nodes} nps {result.nps} hashfull {result.hashfull}"
        counts += f" tbhits {result.endgame_hits}" if result.endgame_hits else ""
        return [
            f"info depth {result.depth} seldepth {result.seldepth}{f' multipv {rank}' if wanted > 1 else ''}"
            f" score {format_score(line.score)} {counts} time {round(1000 * result.seconds)}"
            f" pv {' '.join(map(str, line.pv))}"
            for rank, line in enumerate(lines, 1)
        ]

    def _answer(self, pv: tuple[Move, ...]) -> None:
        self._say(*self._notices(), f"bestmove {' ponder '.join(map(str, pv[:2])) or '(none)'}")
