"""DamExchange's fixed-width messages, for both ends."""

import re
from collections.abc import Callable
from typing import NamedTuple

from engine._board import Move
from engine._support.version import __version__
from engine.board import Board
from engine.errors import quoted
from engine.pieces import Color
from engine.protocols.hub.format import DEFAULT_DIALECT, find_move

DEFAULT_PORT = 27531
VARIANT = DEFAULT_DIALECT.variant  # the only one that DXP has
TERMINATOR = "\0"
ENCODING = "latin-1"  # one byte a character, which fixed widths need
OUR_NAME = f"Crownhead {__version__}"
MAX_FIELD = 999  # minutes, and moves
MAX_CHAT = 126
ACCEPTED, WRONG_VERSION, REFUSED = 0, 1, 2
UNKNOWN, I_LOSE, DRAW = 0, 1, 2
_COLORS = "WZ"
_TO_HUB, _FROM_HUB = str.maketrans("zZ", "bB"), str.maketrans("bB", "zZ")


class GameRequest(NamedTuple):
    """Each side has `minutes` for `moves` moves. Zero moves means the whole game."""

    name: str
    follower: Color
    minutes: float
    moves: int
    board: Board

    def __str__(self) -> str:
        is_start = self.board == Board(VARIANT)
        position = "A" if is_start else "B" + DEFAULT_DIALECT.format_position(self.board).translate(_FROM_HUB)
        return f"R01{self.name:32.32}{_COLORS[self.follower]}{format_minutes(self.minutes)}{self.moves:03}{position}"


class GameAnswer(NamedTuple):
    name: str
    code: int

    def __str__(self) -> str:
        return f"A{self.name:32.32}{self.code}"


class MoveMessage(NamedTuple):
    seconds: int
    origin: int
    target: int
    victims: tuple[int, ...]

    @classmethod
    def of(cls, move: Move, seconds: float = 0) -> "MoveMessage":
        return cls(min(round(seconds), 9999), move.origin, move.target, move.captured)

    def on(self, board: Board) -> Move:
        return find_move(board, self.origin, self.target, self.victims)

    def __str__(self) -> str:
        squares = (self.origin, self.target, len(self.victims), *self.victims)
        return f"M{self.seconds:04}" + "".join(f"{square:02}" for square in squares)


class GameEnd(NamedTuple):
    reason: int  # for the sender: UNKNOWN, I_LOSE, DRAW, or 3 for a win
    last_game: bool

    def __str__(self) -> str:
        return f"E{self.reason}{self.last_game:d}"


class Chat(NamedTuple):
    text: str

    def __str__(self) -> str:
        return f"C{self.text[:MAX_CHAT]}"


class BackRequest(NamedTuple):
    """Back to where `turn` was to play its move of that number."""

    number: int
    turn: Color

    def __str__(self) -> str:
        return f"B{self.number:03}{_COLORS[self.turn]}"


class BackAnswer(NamedTuple):
    code: int

    def __str__(self) -> str:
        return f"K{self.code}"


Message = GameRequest | GameAnswer | MoveMessage | GameEnd | Chat | BackRequest | BackAnswer


def format_minutes(minutes: float) -> str:
    """Three characters, rounded down. The standard has whole minutes only; Moby Dam and we also read fractions."""
    hundredths = int(min(max(minutes, 0), MAX_FIELD) * 100 + 1e-6)
    if hundredths >= 1000 or hundredths % 100 == 0:
        return f"{hundredths // 100:03}"
    return f".{hundredths:02}" if hundredths < 100 else f"{hundredths // 100}.{hundredths // 10 % 10}"


def _color(letter: str) -> Color:
    return Color(_COLORS.index(letter))


def _request(name: str, follower: str, minutes: str, moves: str, position: str | None) -> GameRequest:
    board = DEFAULT_DIALECT.parse_position(position.translate(_TO_HUB)) if position else Board(VARIANT)
    return GameRequest(name.strip(), _color(follower), float(minutes), int(moves), board)


def _move(seconds: str, origin: str, target: str, count: str, victims: str) -> MoveMessage:
    if len(victims) != 2 * int(count):
        raise ValueError(f"the move announces {int(count)} captures and lists {len(victims) // 2}")
    return MoveMessage(int(seconds), int(origin), int(target), tuple(map(int, re.findall("..", victims))))


_GRAMMAR: dict[str, tuple[str, str, Callable[..., Message]]] = {
    "R": (
        "game request of version 01",
        r"01(.{32})([WZ])(\d\d\d|\d\.\d|\.\d\d)(\d\d\d)(?:A.{0,51}|B([WZ][wzWZe]{50}))",
        _request,
    ),
    "A": ("game acceptance", r"(.{32})(\d)", lambda name, code: GameAnswer(name.strip(), int(code))),
    "M": ("move", r"(\d{4})(\d\d)(\d\d)(\d\d)((?:\d\d){0,50})", _move),
    "E": ("game end", r"([0-3])([01])", lambda reason, stop: GameEnd(int(reason), stop == "1")),
    "C": ("chat message", r"(.{0,4096})", Chat),
    "B": ("take-back request", r"(\d\d\d)([WZ])", lambda number, turn: BackRequest(int(number), _color(turn))),
    "K": ("take-back answer", r"([0-2])", lambda code: BackAnswer(int(code))),
}


def parse_message(text: str) -> Message:
    if text[:1] not in _GRAMMAR:
        raise ValueError(f"{quoted(text)} is not a DXP message")
    kind, pattern, build = _GRAMMAR[text[0]]
    match = re.fullmatch(pattern, text[1:], re.ASCII | re.DOTALL)
    if not match:
        raise ValueError(f"{quoted(text)} is not a well-formed {kind}")
    return build(*match.groups())
