"""Draws a board as SVG. The picture has no ids, styles or scripts, so any number of them can share a page."""

import math
from collections.abc import Iterable, Sequence
from html import escape
from itertools import pairwise
from typing import Protocol

from engine._board import Move
from engine._support.checks import check_range
from engine.errors import how_to_install
from engine.notation import parse_squares
from engine.pieces import Color, Piece
from engine.variants import Variant

Route = Move | str | Sequence[int]
Arrow = Route | tuple[Route, str]
Point = tuple[float, float]

GREEN, RED = "#15803d", "#dc2626"
_FONTS = ("DejaVu Sans", "Arial", "Liberation Sans", "Helvetica", "sans-serif")
_CELL = 50
_LIGHT, _DARK, _DAMA_DARK, _FRAME, _LABEL = "#f0dfc0", "#b58a5f", "#dcc39b", "#4a3423", "#2b1c10"
_PIECE_COLORS = (("#fbf8f1", "#6f6657", "#b8860b"), ("#2a2624", "#8a817a", "#f2c94c"))  # face, rings and crown
_CROWN = "m-9 6-2-12 6 5 5-8 5 8 6-5-2 12z"
_HEAD_LENGTH, _HEAD_WIDTH = 17, 11
_TAIL_GAP = 16  # leaves a king's crown in sight


class Drawable(Protocol):
    """What a drawing needs of a Board."""

    @property
    def variant(self) -> Variant: ...
    @property
    def turn(self) -> Color: ...
    def pieces(self) -> dict[int, Piece]: ...
    def fen(self) -> str: ...
    def parse_move(self, move: str) -> Move: ...
    def moves_along(self, squares: Iterable[int]) -> list[Move]: ...


def board_svg(
    board: Drawable, *, arrows: Iterable[Arrow] = (), numbers: bool = True, flipped: bool = False, size: int = 400
) -> str:
    """White is at the bottom unless `flipped`, and `size` is in pixels.

    An arrow is a Move, a move's text or square numbers, or a pair of one of those and a colour.
    """
    size = check_range("size", size, 1, 100_000)
    layout = _Layout(board.variant, flipped, numbers)
    arrows = [arrows] if isinstance(arrows, str | Move) else arrows
    parts = [
        layout.squares(),
        *(_piece(layout.centre(square), piece) for square, piece in board.pieces().items()),
        layout.labels() if numbers else "",
        *(_arrow(board, layout, arrow) for arrow in arrows),
    ]
    title = escape(f"{board.variant.title}, {board.turn} to move: {board.fen()}")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}" role="img" '
        f'viewBox="0 0 {layout.width} {layout.width}"><title>{title}</title>{"".join(parts)}</svg>'
    )


class _Layout:
    def __init__(self, variant: Variant, flipped: bool, numbers: bool) -> None:
        self._variant, self._flipped = variant, flipped
        self._margin = 22 if numbers and variant.algebraic else 6
        self.width = variant.size * _CELL + 2 * self._margin

    def _corner(self, file: int, rank: int) -> tuple[int, int]:
        last = self._variant.size - 1
        column, row = (last - file, rank) if self._flipped else (file, last - rank)
        return self._margin + column * _CELL, self._margin + row * _CELL

    def centre(self, square: int) -> Point:
        check_range("a square", square, 1, self._variant.squares)
        x, y = self._corner(*self._variant.coordinates(square))
        return x + _CELL / 2, y + _CELL / 2

    def squares(self) -> str:
        size, margin, mirrored = self._variant.size, self._margin, self._variant.mirrored
        corners = [self._corner(file, rank) for file in range(size) for rank in range((file + mirrored) % 2, size, 2)]
        dark = "".join(f"M{x} {y}h{_CELL}v{_CELL}h-{_CELL}z" for x, y in corners)
        return (
            f'<rect width="{self.width}" height="{self.width}" rx="6" fill="{_FRAME}"/>'
            f'<rect x="{margin}" y="{margin}" width="{size * _CELL}" height="{size * _CELL}" fill="{_LIGHT}"/>'
            f'<path d="{dark}" fill="{_DAMA_DARK if self._variant.orthogonal else _DARK}"/>'
        )

    def labels(self) -> str:
        """Files and ranks go on the frame, and numbers in their squares' corners."""
        variant, labels = self._variant, []
        if variant.algebraic:
            style = f'font-size="14" text-anchor="middle" fill="{_LIGHT}"'
            for index in range(variant.size):
                x, y = self._corner(index, index)
                labels += [(x + _CELL // 2, self.width - 7, "abcdefghij"[index]), (11, y + 30, str(index + 1))]
        else:
            style = f'font-size="11" fill="{_LABEL}"'
            for square in range(1, variant.squares + 1):
                x, y = self._corner(*variant.coordinates(square))
                labels.append((x + 1, y + 10, str(square)))
        texts = "".join(f'<text x="{x}" y="{y}">{text}</text>' for x, y, text in labels)
        return f'<g font-family="sans-serif" {style}>{texts}</g>'


def _piece(centre: Point, piece: Piece) -> str:
    face, rings, crown = _PIECE_COLORS[piece.color]
    x, y = centre
    place = f'cx="{x:g}" cy="{y:g}"'
    disc = f'<circle {place} r="17" fill="{face}" stroke="{_LABEL}" stroke-width="1.5"/>'
    if piece.king:
        return f'{disc}<path d="M{x:g} {y:g}{_CROWN}" fill="{crown}"/>'
    return f'{disc}<circle {place} r="11" fill="none" stroke="{rings}" stroke-opacity=".6"/>'


def _route(board: Drawable, route: Route) -> Sequence[int]:
    """Text that names a legal move is drawn along that move's whole path."""
    if isinstance(route, Move):
        return route.path
    squares = parse_squares(board.variant, route) if isinstance(route, str) else tuple(route)
    is_short = isinstance(route, str) and squares[0] < 0
    found = [board.parse_move(str(route))] if is_short else board.moves_along(squares)
    return (found[0].route_from(squares) or found[0].path) if len(found) == 1 else squares


def _arrow(board: Drawable, layout: _Layout, arrow: Arrow) -> str:
    route: Route
    match arrow:
        case (Move() | str() | [*_] as route, str(color)):
            pass
        case _:
            route, color = arrow, GREEN
    points = [layout.centre(square) for square in _route(board, route)]
    if len(points) < 2 or any(a == b for a, b in pairwise(points)):
        raise ValueError("an arrow needs two different squares")
    tail, neck = _towards(points[0], points[1], _TAIL_GAP), _towards(points[-1], points[-2], _HEAD_LENGTH)
    head = [points[-1], *(_towards(points[-1], points[-2], _HEAD_LENGTH, side) for side in (_HEAD_WIDTH, -_HEAD_WIDTH))]
    color = escape(color)
    return (
        f'<g opacity=".85"><polyline points="{points_text([tail, *points[1:-1], neck])}" fill="none" '
        f'stroke="{color}" stroke-width="8" stroke-linecap="round" stroke-linejoin="round"/>'
        f'<polygon points="{points_text(head)}" fill="{color}"/></g>'
    )


def _towards(start: Point, goal: Point, distance: float, aside: float = 0) -> Point:
    length = math.dist(start, goal)
    along_x, along_y = (goal[0] - start[0]) / length, (goal[1] - start[1]) / length
    return start[0] + distance * along_x - aside * along_y, start[1] + distance * along_y + aside * along_x


def points_text(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def as_png(svg: str) -> bytes:
    try:
        import resvg_py
    except ImportError:
        raise ValueError(f"a PNG needs resvg, though an SVG does not: {how_to_install('resvg_py')}") from None

    return bytes(resvg_py.svg_to_bytes(svg.replace('font-family="sans-serif"', f'font-family="{", ".join(_FONTS)}"')))
