"""The board in a terminal."""

from typing import TYPE_CHECKING

from engine.board import Board
from engine.variants import Variant

if TYPE_CHECKING:
    from rich.text import Text

_LIGHT, _MIDDLE, _DARK, _TOUCHED, _LABEL = "#d7af87", "#d78700", "#af5f00", "#5f875f", "#ffd7af"
_INKS = ("#ffffff", "#000000")


def _rows(variant: Variant, flipped: bool) -> list[list[int | None]]:
    order = range(variant.size)[:: -1 if flipped else 1]
    return [[variant.square_at(file, rank) for file in order] for rank in reversed(order)]


def plain_board(board: Board, flipped: bool) -> str:
    """Each square is its name, then its piece's letter."""
    names, letters = board.variant.square_names, {square: piece.symbol for square, piece in board.pieces().items()}
    return "".join(
        " ".join(f"{names[at]:>2}:{letters.get(at, '.')}" if at else "    " for at in row).rstrip() + "\n"
        for row in _rows(board.variant, flipped)
    )


def coloured_board(board: Board, flipped: bool) -> "Text":
    """Each square is two lines: its name, then its piece."""
    from rich.text import Text

    variant, pieces, picture = board.variant, board.pieces(), Text(no_wrap=True, overflow="crop")
    touched = board.move_stack[-1].path if board.move_stack else ()
    for y, row in enumerate(_rows(variant, flipped)):
        names, men = Text(" "), Text(" ")
        for x, square in enumerate(row):
            is_dark = (x + y) % 2 != variant.mirrored
            ground = _TOUCHED if square in touched else _DARK if is_dark else _MIDDLE if square else _LIGHT
            names.append(f"{variant.square_names[square or 0]:5}", f"{_LABEL} on {ground}")
            if piece := pieces.get(square or 0):
                men.append(" (K) " if piece.king else " (●) ", f"bold {_INKS[piece.color]} on {ground}")
            else:
                men.append("     ", f"on {ground}")
        picture.append_text(names + "\n" + men + "\n")
    return picture
