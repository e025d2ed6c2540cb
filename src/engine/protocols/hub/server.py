"""The engine's end of Hub, version 2."""

import threading
from collections.abc import Callable, Iterable, Iterator

from engine._alphabeta.worker import MAX_DEPTH
from engine._board import Move
from engine._support.checks import parse_limit, parse_real, parse_whole
from engine._support.version import __version__
from engine.board import Board
from engine.errors import FenError, quoted
from engine.protocols.hub.format import (
    BOT_DIALECTS,
    DEFAULT_DIALECT,
    DIALECTS,
    Dialect,
    format_score,
    format_value,
    get_dialect,
    parse_line,
)
from engine.protocols.server import AUTHOR, Server
from engine.results import SearchResult
from engine.search import DEFAULT_LIMITS, Engine, Limits
from engine.search.options import NO_PROGRESS, OPTIONS, Option, find_option
from engine.timing import Clock

# Bots configure Scan, so its names are used where it has one.
_RENAMED = {
    "endgame_pieces": "bb-size",
    "endgame_cache_mb": "bb-cache",
    "book_variety": "book-margin",
    "move_overhead_ms": "move-overhead",
}
_PARAMETERS = {
    _RENAMED.get(option.keyword, option.keyword.replace("_", "-")): option
    for option in OPTIONS
    if option.keyword not in ("variant", "hash_mb", "multipv")
}
_PONDER = Option("ponder", "ponder", False, "Tells the GUI to send go ponder")
_NO_PROGRESS = NO_PROGRESS._replace(name="no-progress-moves")
_BOT_PARAMETER = "initial-time"  # Only lidraughts-bot sends it.
_ENTRIES_PER_MB_LOG = 16  # Scan's entries take 16 bytes.
_TT_SIZE = Option("tt-size", "hash_mb", 22, "The table holds 2 to this power entries", _ENTRIES_PER_MB_LOG, 36)
_NUDGE_SECONDS = 0.01
_NUDGES = 100  # one for each line that the client may have left in its buffer


def _declaration(name: str, option: Option, value: object) -> str:
    if isinstance(option.default, bool):
        kind = "bool"
    elif isinstance(option.default, int):
        kind = f"int min={option.low} max={option.high}"
    else:
        kind = f'enum values="{" ".join(option.choices)}"' if option.choices else "string"
    return f"param name={name} value={format_value(value)} type={kind}"


def _limits(level: dict[str, str]) -> Limits:
    clock = None
    if "time" in level:
        increment = max(parse_real("inc", level.get("inc", "0")), 0.0)
        moves = max(parse_whole("moves", level.get("moves", "0")), 0)
        # Hub adds the increment before the move, and a Clock after it.
        clock = Clock(parse_real("time", level["time"]) + increment, increment, moves or None)
    return Limits(
        parse_real("move-time", level["move-time"]) if "move-time" in level else None,
        parse_limit("depth", level["depth"], MAX_DEPTH) if "depth" in level else None,
        parse_limit("nodes", level["nodes"]) if "nodes" in level else None,
        clock=clock,
    )


class HubServer(Server):
    """With `nudge`, blank lines follow each answer until the next command, to wake a client that misreads its pipe."""

    URGENT = frozenset({"ping", "stop", "ponder-hit", "quit"})
    EXCLUSIVE = frozenset({"go", "set-param", "new-game", "init", "pos"})
    END_OF_INPUT_GRACE = 1.0  # Hub takes the end of input for a crash of the GUI.

    def __init__(
        self, write: Callable[[bytes], object], dialect: Dialect = DEFAULT_DIALECT, *, nudge: bool = False
    ) -> None:
        super().__init__(write, Engine(dialect.variant))
        self._chosen = self._dialect = dialect
        self._level, self._is_infinite, self._level_is_used = Limits(), False, True
        self._ponders = self._is_bot = False
        self._no_progress_moves: int | None = None
        self._refused: set[str] = set()  # "variant" or "position", until a good one comes
        self._nudge, self._heard = nudge, threading.Event()
        self._commands = {
            "hub": self._introduce,
            "set-param": self._set_parameter,
            "init": lambda line: self._conclude("ready"),
            "new-game": lambda line: self._engine.new_game(),
            "pos": self._position,
            "level": self._set_level,
            "go": self._go,
            "ping": lambda line: self._say("pong"),
            "stop": self._stop,
            "ponder-hit": self._ponderhit,
            "quit": self._quit,
        }

    def serve(self, lines: Iterable[bytes]) -> None:
        def noticed() -> Iterator[bytes]:
            for line in lines:
                self._heard.set()
                yield line

        try:
            super().serve(noticed() if self._nudge else lines)
        finally:
            self._heard.set()

    def _unknown(self, command: str) -> None:
        """Hub asks both ends to ignore what they do not know."""

    def _unread(self, raw: bytes) -> None:
        if raw.split(None, 1)[:1] == [b"pos"]:
            self._refused.add("position")

    def _error_line(self, message: str) -> str:
        return f"error message={format_value(message)}"

    def _notice_line(self, message: str) -> str:
        """Not an `error`, which makes some clients give up the game, and not an `info`, which must be numeric."""
        return f"notice message={format_value(message)}"

    def _conclude(self, *lines: str) -> None:
        """Says something that the client is waiting for."""
        self._heard.set()
        if self._nudge:
            self._heard = threading.Event()
            threading.Thread(target=self._keep_nudging, args=(self._heard,), daemon=True).start()
        self._say(*self._notices(), *lines)

    def _keep_nudging(self, heard: threading.Event) -> None:
        for _ in range(_NUDGES):
            if heard.wait(_NUDGE_SECONDS):
                return
            self._say("")

    def _introduce(self, line: str) -> None:
        settings = self._engine.options
        variant = find_option("variant")._replace(choices=tuple(DIALECTS))
        self._conclude(
            f"id name=Crownhead version={__version__} author={format_value(AUTHOR)}",
            _declaration("variant", variant, self._chosen.name),
            _declaration(_TT_SIZE.name, _TT_SIZE, int(settings["hash_mb"]).bit_length() - 1 + _ENTRIES_PER_MB_LOG),
            *(_declaration(name, option, settings[option.keyword]) for name, option in _PARAMETERS.items()),
            _declaration(_PONDER.name, _PONDER, self._ponders),
            _declaration(_NO_PROGRESS.name, _NO_PROGRESS, self._no_progress_moves or 0),
            "wait",
        )

    def _set_parameter(self, line: str) -> None:
        arguments = parse_line(line)[1]
        if "name" not in arguments or "value" not in arguments:
            raise ValueError("write it like: set-param name=threads value=2")
        name, value = arguments["name"].lower(), arguments["value"]
        if name == "variant":
            self._refused.add("variant")
            self._choose(get_dialect(value))
            self._refused.remove("variant")
        elif name == _BOT_PARAMETER:
            self._is_bot = True
            self._choose(self._chosen)
        elif name == _PONDER.name:
            self._ponders = bool(_PONDER.parse(value))
        elif name == _NO_PROGRESS.name:
            self._no_progress_moves = int(_NO_PROGRESS.parse(value)) or None
            self._board = self._board.with_no_progress_moves(self._no_progress_moves)
        elif name == _TT_SIZE.name:
            self._engine.set_option("hash_mb", 1 << (int(_TT_SIZE.parse(value)) - _ENTRIES_PER_MB_LOG))
        elif name in _PARAMETERS:
            option = _PARAMETERS[name]
            self._engine.set_option(option.keyword, option._replace(name=name).parse(value))
        else:
            names = ", ".join(["variant", _TT_SIZE.name, *_PARAMETERS, _PONDER.name, _NO_PROGRESS.name])
            raise ValueError(f"unknown parameter {quoted(name)}: choose from {names}")

    def _choose(self, dialect: Dialect) -> None:
        dialect = BOT_DIALECTS.get(dialect, dialect) if self._is_bot else dialect
        if dialect is not self._dialect:
            self._use(dialect, Board(dialect.variant, no_progress_moves=self._no_progress_moves))
        self._chosen = dialect

    def _use(self, dialect: Dialect, board: Board) -> None:
        if dialect.variant is not self._board.variant:
            self._engine.set_option("variant", dialect.variant)
        self._dialect, self._board = dialect, board

    def _dialect_for(self, position: str) -> Dialect:
        """Clients seldom say the variant, but on two of the three boards the length of a position does."""
        if len(position) == self._chosen.variant.squares + 1:
            return self._chosen
        fitting = [dialect for dialect in DIALECTS.values() if len(position) == dialect.variant.squares + 1]
        if DEFAULT_DIALECT not in fitting and len({dialect.variant.family for dialect in fitting}) > 1:
            names = ", ".join(dialect.name for dialect in fitting)
            raise FenError(f"a position of this size fits {names}: choose one with set-param or --variant")
        return fitting[0] if fitting else self._chosen

    def _position(self, line: str) -> None:
        self._refused.add("position")
        arguments = parse_line(line)[1]
        if "pos" not in arguments and "start" not in arguments:
            raise ValueError("write it like: pos pos=POSITION, with moves=... in double quotes if there are any")
        if line.count('"') % 2 or any(key[0].isdigit() for key in arguments):
            raise ValueError("the moves must stand between a pair of double quotes")
        position = arguments.get("pos")
        dialect = self._chosen if position is None else self._dialect_for(position)

        def set_up() -> Board:
            board = Board(dialect.variant) if position is None else dialect.parse_position(position)
            return board.with_no_progress_moves(self._no_progress_moves) if self._no_progress_moves else board

        start = (dialect, self._no_progress_moves, position)
        self._use(dialect, self._history.read(start, set_up, arguments.get("moves", ""), dialect.parse_move))
        self._refused.remove("position")

    def _set_level(self, line: str) -> None:
        """The lines before one search add up, and hold until new ones come."""
        arguments, adds_up = parse_line(line)[1], not self._level_is_used
        self._level = Limits.of(self._level if adds_up else None, **_limits(arguments)._asdict())
        self._is_infinite = "infinite" in arguments or (adds_up and self._is_infinite)
        self._level_is_used = False

    def _go(self, line: str) -> None:
        mode, limits, infinite = parse_line(line)[1], self._level, self._is_infinite
        if self._refused:  # A move for some earlier position would pass for an answer.
            self._level_is_used = True
            self._conclude(self._error_line(f"there is no move, since the {max(self._refused)} was refused"), "done")
            return
        analysing = "analyze" in mode or "analyse" in mode
        if analysing and (self._level_is_used or not limits):
            limits, infinite = Limits(), True
        self._level_is_used = True
        moves = self._board.legal_moves if analysing else []  # Naming them keeps the book out of it.
        limits = limits if infinite else limits or DEFAULT_LIMITS
        self._search(limits, moves, infinite=infinite, ponder="ponder" in mode, in_game=not analysing)

    def _info_lines(self, result: SearchResult) -> list[str]:
        if not result.pv:
            return []
        return [
            f"info depth={result.depth} score={format_score(result.score)} nodes={result.nodes}"
            f' time={result.seconds:.3f} nps={result.nps / 1e6:.1f} pv="{" ".join(self._texts(result.pv))}"'
        ]

    def _answer(self, pv: tuple[Move, ...]) -> None:
        self._conclude(f"done move={' ponder='.join(self._texts(pv[:2]))}" if pv else "done")

    def _texts(self, moves: Iterable[Move]) -> Iterator[str]:
        return map(self._dialect.format_move, moves)
