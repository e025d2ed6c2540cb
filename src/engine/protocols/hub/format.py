"""Hub's text, for both ends: lines, scores, and each variant's way of writing positions and moves."""

import re
from collections.abc import Sequence
from functools import lru_cache

from engine._board import Move
from engine.board import Board
from engine.errors import FenError, IllegalMoveError, MalformedMoveError, quoted
from engine.notation import MAX_MOVE_LENGTH
from engine.pieces import Color, Piece
from engine.results import Score
from engine.variants import (
    AMERICAN,
    ANTIDRAUGHTS,
    BREAKTHROUGH,
    FRISIAN,
    FRYSK,
    INTERNATIONAL,
    VARIANTS,
    Variant,
    get_variant,
)

_ARGUMENT = re.compile(r'([^\s="]+)(?:\s*=\s*(?:"([^"]*)"|(?![^\s="]*=)([^\s"]*)))?')
_MOVE = re.compile(r"[0-9]{1,2}(?:[-x][0-9]{1,2})+")
_WIN = 10_000  # in hundredths of a man, less one for each ply
_LONGEST_WIN = 999
_UNPROVEN = 8000  # the most that a score without a proof shows
_PIECES = {piece.symbol: piece for piece in (Piece(color, king) for color in Color for king in (False, True))}


def parse_line(line: str) -> tuple[str, dict[str, str]]:
    """The command and its arguments. A flag's value is empty."""
    command, rest = (*line.split(None, 1), "", "")[:2]
    return command, {key: in_quotes or bare for key, in_quotes, bare in _ARGUMENT.findall(rest)}


def format_value(value: object) -> str:
    """The syntax has no escape, so a double quote becomes a single one."""
    text = str(value).lower() if isinstance(value, bool) else str(value).replace('"', "'")
    return text if re.fullmatch(r"[^\s=]+", text) else f'"{text}"'


def format_score(score: Score) -> str:
    plies = score.win_in
    if plies is None:
        most = _WIN - _LONGEST_WIN - 1 if score.is_proven else _UNPROVEN
        hundredths = max(-most, min(score.value, most))
    else:
        hundredths = (_WIN - min(abs(plies), _LONGEST_WIN)) * (1 if plies > 0 else -1)
    return f"{hundredths / 100:.2f}"


def parse_score(hundredths: float) -> Score:
    value = round(hundredths)
    if abs(value) < _WIN - _LONGEST_WIN:
        return Score(value)
    plies = max(_WIN - abs(value), 0)
    return Score.from_win_in(max(plies, 1) if value > 0 else -plies)


class Dialect:
    """`turned` position strings show the board from the other side, with the colours swapped.

    Moves on a board with algebraic names count squares from a1, unless `from_the_top`.
    """

    def __init__(self, name: str, variant: Variant, *, turned: bool = False, from_the_top: bool = False) -> None:
        self.name, self.variant, self._turned = name, variant, turned
        squares: Sequence[int] = range(1, variant.squares + 1)
        self._string_order = squares[::-1] if turned else squares
        if variant.algebraic and not from_the_top:
            squares = sorted(squares, key=lambda square: variant.coordinates(square)[::-1])
        self._squares = dict(enumerate(squares, 1))
        self._numbers = {square: number for number, square in self._squares.items()}
        self._parse_squares = lru_cache(maxsize=1 << 12)(self._read_squares)

    def format_position(self, board: Board) -> str:
        pieces = board.pieces()
        text = "WB"[board.turn] + "".join(pieces[at].symbol if at in pieces else "e" for at in self._string_order)
        return self._recoloured(text)

    def parse_position(self, text: str) -> Board:
        length = self.variant.squares + 1
        if len(text) != length:
            raise FenError(f"a position of {self.name} has {length} characters, not {len(text)}")
        if not re.fullmatch("[WBwb][wbWBe]*", text):
            raise FenError("a position is W or B for the side to move, then one of w, b, W, B and e for each square")
        side, *symbols = list(self._recoloured(text))
        pieces = {at: _PIECES[symbol] for at, symbol in zip(self._string_order, symbols, strict=True) if symbol != "e"}
        return Board.from_pieces(self.variant, _PIECES[side].color, pieces)

    def format_move(self, move: Move) -> str:
        origin, target = self._numbers[move.origin], self._numbers[move.target]
        if not move.is_capture:
            return f"{origin}-{target}"
        return "x".join(map(str, (origin, target, *sorted(self._numbers[victim] for victim in move.captured))))

    def parse_move(self, board: Board, text: str) -> Move:
        """From, to and every victim; failing that, a capture's ends or its path, as long as they fit one move."""
        squares = self._parse_squares(text)
        try:
            return find_move(board, squares[0], squares[1], squares[2:])
        except IllegalMoveError:
            found = board.moves_along(squares)
            if len(found) == 1:
                return found[0]
        legal = board.legal_moves
        listed = " ".join(map(self.format_move, legal[:12])) + (" ..." if len(legal) > 12 else "")
        raise IllegalMoveError(f"illegal move {text}: the legal moves are {listed or 'none'}", board.fen())

    def _read_squares(self, text: str) -> tuple[int, ...]:
        if len(text) <= MAX_MOVE_LENGTH and _MOVE.fullmatch(text):
            squares = tuple(self._squares.get(int(number), 0) for number in text.replace("-", "x").split("x"))
            if all(squares):
                return squares
        raise MalformedMoveError(f"{quoted(text)} is not a move: write it like 32-28, or 28x19x23 with its victims")

    def _recoloured(self, text: str) -> str:
        return text.translate(str.maketrans("wbWB", "bwBW")) if self._turned else text


def find_move(board: Board, origin: int, target: int, victims: Sequence[int]) -> Move:
    """The legal move with those ends and victims, which is how Hub and DXP name one."""
    captured = tuple(sorted(victims))
    for move in board.legal_moves:
        if move.origin == origin and move.target == target and move.captured == captured:
            return move
    text = "x".join(map(str, (origin, target, *victims))) if victims else f"{origin}-{target}"
    raise IllegalMoveError(f"illegal move {text}", board.fen())


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("normal", INTERNATIONAL),
        Dialect("bt", BREAKTHROUGH),
        Dialect("losing", ANTIDRAUGHTS),
        *(Dialect(name, variant) for name, variant in VARIANTS.items()),
        Dialect("english", AMERICAN, turned=True),
    )
}
DEFAULT_DIALECT = DIALECTS["normal"]
_FRYSK_AS_FRISIAN = Dialect(FRISIAN.name, FRYSK)  # To other engines it is only another position.
# lidraughts-bot is tied to pydraughts 0.5.7, which numbers moves as it does positions.
BOT_DIALECTS = {
    dialect: Dialect(dialect.name, dialect.variant, from_the_top=True)
    for dialect in DIALECTS.values()
    if dialect.variant.algebraic and not dialect.variant.orthogonal
}


def get_dialect(name: str) -> Dialect:
    if name.lower() == "standard":  # as lidraughts and pydraughts call it
        return DEFAULT_DIALECT
    try:
        return DIALECTS.get(name.lower()) or DIALECTS[get_variant(name).name]
    except ValueError:
        raise ValueError(f"unknown variant {quoted(name)}: choose from {', '.join(DIALECTS)}") from None


def dialects_of(variant: Variant) -> list[Dialect]:
    """The most usual first."""
    return [dialect for dialect in (*DIALECTS.values(), _FRYSK_AS_FRISIAN) if dialect.variant is variant]
