"""Board: a position, the moves that led to it, and its text."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from engine._board import BoardCore, Move, with_fast_calls
from engine._moves.perft import Perft
from engine._rules import RuleSet
from engine._support.checks import MAX_NO_PROGRESS_MOVES, check_range
from engine.errors import AmbiguousMoveError, IllegalMoveError, MoveError
from engine.fen import check_pieces, format_fen, parse_fen, parse_runs
from engine.notation import fitting_moves, list_moves, parse_squares, refusal_reason
from engine.pieces import Color, Piece
from engine.variants import Variant, get_variant

_PIECES = [[Piece(color, False), Piece(color, True)] for color in Color]


@lru_cache(maxsize=64)
def rule_set_for(variant: Variant, no_progress_moves: int | None = None) -> RuleSet:
    if no_progress_moves is None:
        return rule_set_for(variant, variant.no_progress_moves)
    return RuleSet(variant, check_range("no_progress_moves", no_progress_moves, 1, MAX_NO_PROGRESS_MOVES))


@cache
def square_masks(variant: Variant) -> dict[int, int]:
    """Each square's bit in `Board.bitboards`."""
    return {square: 1 << bit for square, bit in enumerate(rule_set_for(variant).bits, 1)}


def _bitboards(variant: Variant, pieces: Mapping[int, Piece]) -> tuple[int, int, int]:
    masks, sides, kings = square_masks(variant), [0, 0], 0
    for square, piece in pieces.items():
        sides[piece.color] |= masks[square]
        kings |= masks[square] * piece.king
    return sides[0], sides[1], kings


@lru_cache(maxsize=64)
def _start(variant: Variant, no_progress_moves: int | None) -> tuple[RuleSet, Color, int, int, int]:
    pieces = {at: Piece(color, False) for color in Color for at in variant.start_squares(color)}
    return rule_set_for(variant, no_progress_moves), variant.first_mover, *_bitboards(variant, pieces)


@with_fast_calls
class Board(BoardCore):
    """A game of one variant. `no_progress_moves` overrides the variant's count of idle moves to a draw."""

    __slots__ = ()

    def __init__(
        self, variant: str | Variant = "american", fen: str | None = None, *, no_progress_moves: int | None = None
    ) -> None:
        variant = get_variant(variant)
        if fen is None:
            BoardCore.__init__(self, *_start(variant, no_progress_moves))
            return
        turn, pieces = parse_fen(variant, fen)
        bitboards, runs = _bitboards(variant, pieces), parse_runs(variant, fen, turn, pieces)
        super().__init__(rule_set_for(variant, no_progress_moves), turn, *bitboards, runs)

    @classmethod
    def from_pieces(cls, variant: str | Variant, turn: Color, pieces: Mapping[int, Piece]) -> "Board":
        variant = get_variant(variant)
        check_pieces(variant, pieces)
        return cls.from_bitboards(variant, turn, *_bitboards(variant, pieces))

    @classmethod
    def from_bitboards(
        cls,
        variant: str | Variant,
        turn: Color,
        white: int,
        black: int,
        kings: int,
        king_runs: Mapping[Color, tuple[int, int]] | None = None,
    ) -> "Board":
        board = cls.__new__(cls)
        BoardCore.__init__(board, rule_set_for(get_variant(variant), None), turn, white, black, kings, king_runs or {})
        return board

    @property
    def variant(self) -> Variant:
        return self.rule_set.variant

    def with_no_progress_moves(self, moves: int | None) -> "Board":
        """The same game under another count of idle moves to a draw; None is the variant's own."""
        board = Board(self.variant, self.root().fen(), no_progress_moves=moves)
        for move in self.move_stack:
            board.push(move)
        return board

    def pieces(self) -> dict[int, Piece]:
        """The pieces by square number."""
        white, black, kings = self.bitboards
        occupied = white | black
        return {
            square: _PIECES[bool(black & mask)][bool(kings & mask)]
            for square, mask in square_masks(self.variant).items()
            if occupied & mask
        }

    @property
    def material(self) -> tuple[int, int, int, int]:
        """The numbers of White's men and kings, and of Black's."""
        white, black, kings = self.bitboards
        white_kings, black_kings = (white & kings).bit_count(), (black & kings).bit_count()
        return white.bit_count() - white_kings, white_kings, black.bit_count() - black_kings, black_kings

    def piece_at(self, square: int | str) -> Piece | None:
        number = self.variant.squares_by_name.get(square.lower()) if isinstance(square, str) else square
        if number is None or number not in square_masks(self.variant):
            raise ValueError(f"{self.variant.title} has no square {square!r}")
        return self.pieces().get(number)

    def fen(self) -> str:
        return format_fen(self.variant, self.turn, self.pieces(), self.king_runs)

    def parse_move(self, move: str | Move) -> Move:
        """The legal move that the text, or a Move from another position, stands for."""
        if isinstance(move, str):
            squares = parse_squares(self.rule_set.variant, move)
            found = fitting_moves(self, squares)
        elif isinstance(move, Move):
            squares = move.path
            found = [legal for legal in self.legal_moves if legal == move]
        else:
            raise TypeError(f"a move is a Move or its text, not {type(move).__name__}")
        if len(found) == 1:
            return found[0]
        text = str(move).strip()
        if found:
            raise AmbiguousMoveError(f"{text} is ambiguous: it fits {list_moves(found)}")
        if isinstance(move, Move) and move.variant.squares != self.variant.squares:
            raise IllegalMoveError(f"illegal move {text}: it is a move of {move.variant.title}", self.fen())
        reason = refusal_reason(self, self.pieces(), squares)
        raise IllegalMoveError(f"illegal move {' '.join(text.split())}: {reason}", self.fen())

    def is_legal(self, move: str | Move) -> bool:
        """Whether `push` would take it."""
        try:
            self.parse_move(move)
        except MoveError:
            return False
        return True

    def short_text(self, move: Move, capture_mark: str = "x") -> str:
        """A legal move by its ends alone, or in full where its ends would mean or fit another move."""
        names = self.variant.square_names
        if not move.is_capture:
            return f"{names[move.origin]}-{names[move.target]}"
        ends = (move.origin, move.target)
        return capture_mark.join(names[square] for square in (ends if self.moves_along(ends) == [move] else move.path))

    def perft(self, depth: int, *, routes: bool = False, threads: int = 1, hash_mb: int = 0) -> int:
        """The number of move sequences of `depth` plies, ignoring draws."""
        return Perft(routes=routes, threads=threads, hash_mb=hash_mb).total(self, depth)

    def svg(self, **options: Any) -> str:
        """A drawing of the position. The options are those of `engine.svg.board_svg`."""
        from engine.svg import board_svg

        return board_svg(self, **options)

    def _repr_svg_(self) -> str:
        return self.svg(arrows=self.move_stack[-1:])

    def __str__(self) -> str:
        variant, pieces = self.variant, self.pieces()
        lines = []
        for rank in reversed(range(variant.size)):
            row = [variant.square_at(file, rank) for file in range(variant.size)]
            cells = " ".join(" " if at is None else pieces[at].symbol if at in pieces else "." for at in row)
            numbers = [at for at in row if at is not None]
            lines.append(f"{rank + 1}  {cells}" if variant.algebraic else f"{numbers[0]:2}  {cells}  {numbers[-1]}")
        if variant.algebraic:
            lines.append("   " + " ".join("abcdefgh"))
        return "\n".join([*(line.rstrip() for line in lines), f"{self.turn} to move"])

    def __repr__(self) -> str:
        return f"Board({self.variant.name!r}, fen={self.fen()!r})"

    def __eq__(self, other: object) -> bool:
        """Boards are equal when their variant and position are, whatever their histories."""
        if not isinstance(other, Board):
            return NotImplemented
        mine, theirs = ((each.variant, each.turn, each.bitboards, each.king_runs) for each in (self, other))
        return mine == theirs

    def __copy__(self) -> "Board":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Board":
        return self.copy()

    def __reduce__(self) -> tuple[object, ...]:
        moves = [str(move) for move in self.move_stack]
        return _replay, (type(self), self.variant.name, self.root().fen(), self.rule_set.no_progress_moves, moves)


def after(board: Board, *moves: Move) -> Board:
    """A copy with those moves played."""
    board = board.copy()
    for move in moves:
        board.push(move)
    return board


def _replay(cls: type[Board], variant: str, fen: str, no_progress_moves: int, moves: list[str]) -> Board:
    """Stored pickles name this function, so its name and arguments are fixed."""
    board = cls.__new__(cls)
    Board.__init__(board, variant, fen, no_progress_moves=no_progress_moves)
    for move in moves:
        board.push(move)
    return board
