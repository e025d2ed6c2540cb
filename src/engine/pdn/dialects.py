"""The ways to read a record: a variant, how its squares are named, and what its sides are called."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import product

from engine.board import Board
from engine.errors import MalformedMoveError, quoted
from engine.fen import bare_fen, has_runs
from engine.notation import parse_squares, plain_text
from engine.variants import VARIANTS, Variant

_LETTERED_SQUARE = re.compile(r"[a-h][1-8]")
_ANY_SQUARE = re.compile(r"[a-h]?[0-9]+")
_RANGE = re.compile(r"(k?)([0-9]{1,2})-k?([0-9]{1,2})")
_SWAP_COLORS = str.maketrans("wb", "bw")


def _fields(fen: str) -> list[str]:
    """A field's first letter is its colour: the b of `:B1,2` is no file."""
    return [field.strip() for field in bare_fen(fen).split(":")]


class Dialect:
    """The variant's own notation."""

    swaps_colors = False  # whether the record calls White what the variant calls Black

    def __init__(self, variant: Variant) -> None:
        self.variant, self.square_names = variant, variant.square_names
        self.squares: Callable[[str], tuple[int, ...]] = lru_cache(maxsize=1 << 13)(self._parse_squares)
        self._known_board = lru_cache(maxsize=16)(self._parse_board)  # Some sites give every game the same FEN.

    def _parse_squares(self, move: str) -> tuple[int, ...]:
        return parse_squares(self.variant, move)

    def own_fen(self, fen: str) -> str:
        """The position in the variant's own notation."""
        return fen

    def has_squares_of(self, fen: str) -> bool:
        """Whether the squares that the FEN names are on this board, whatever else is wrong with it."""
        if has_runs(fen) and not self.variant.limits_king_steps:
            return False
        listings = ",".join(field[1:] for field in _fields(self.own_fen(fen)) if field[:1] in ("w", "b"))
        return all(name in self.variant.squares_by_name for name in _ANY_SQUARE.findall(listings))

    def board(self, fen: str | None) -> Board:
        return self._known_board(fen).copy()

    def _parse_board(self, fen: str | None) -> Board:
        return Board(self.variant, self.own_fen(fen) if fen else None)


class _Renamed(Dialect):
    """Chess squares for a variant that has numbers, or a board that is turned round, mirrored or recoloured."""

    def __init__(self, variant: Variant, lettered: bool, turned: bool, mirrored: bool, swaps_colors: bool) -> None:
        super().__init__(variant)
        self.swaps_colors, last = swaps_colors, variant.size - 1

        def name(square: int) -> str:
            square = variant.squares + 1 - square if turned else square
            file, rank = variant.coordinates(square)
            return f"{'abcdefghij'[last - file if mirrored else file]}{rank + 1}" if lettered else str(square)

        self.square_names = ("", *map(name, range(1, variant.squares + 1)))
        self._own_names = dict(zip(self.square_names, variant.square_names, strict=True))
        self._square = _LETTERED_SQUARE if lettered else _ANY_SQUARE

    def _translated(self, text: str) -> str:
        def own(name: re.Match[str]) -> str:
            touches = name.start() and name.string[name.start() - 1].isdigit()
            return "-" * bool(touches) + self._own_names.get(name[0].lstrip("0"), name[0])

        return self._square.sub(own, text)

    def _parse_squares(self, move: str) -> tuple[int, ...]:
        if not self._square.search(plain_text(move)):
            raise MalformedMoveError(f"{quoted(move)} names its squares in another way than the rest of its game")
        return parse_squares(self.variant, self._translated(plain_text(move)))

    def own_fen(self, fen: str) -> str:
        """A FEN that names its squares in another way than the moves do is taken as it stands."""
        fields = [_RANGE.sub(_spelled_out, field) for field in _fields(fen)]
        if not any(self._square.search(field[1:]) for field in fields):
            return fen
        return ":".join(map(self._own_field, fields)).upper()

    def _own_field(self, field: str) -> str:
        color = field[:1]
        if color not in ("w", "b"):
            return field
        return (color.translate(_SWAP_COLORS) if self.swaps_colors else color) + self._translated(field[1:])


def _spelled_out(squares: re.Match[str]) -> str:
    king, first, last = squares.groups()
    return ",".join(f"{king}{square}" for square in range(int(first), int(last) + 1)) or squares[0]


_renamed = cache(_Renamed)


def _borrows_letters(variant: Variant) -> bool:
    return variant.size == 8 and not variant.algebraic


def _in_letters(variant: Variant, swaps_colors: bool) -> Iterator[Dialect]:
    for turned, mirrored in product((True, False), (False, True)) if _borrows_letters(variant) else ():
        yield _renamed(variant, True, turned, mirrored, swaps_colors)


@cache
def lettered_dialects(variant: Variant) -> tuple[Dialect, ...]:
    """For a game that names its variant. Either side may be at the bottom, and either may be called White."""
    return (*_in_letters(variant, False), *_in_letters(variant, True))


@cache
def recoloured_dialects(variant: Variant, starts_on_first_square: bool) -> tuple[Dialect, ...]:
    """For a game in which the other colour starts, from the side of the first square (1 or a1) or from the far one."""
    is_usual = variant.algebraic or 1 in variant.start_squares(variant.first_mover)
    turned = starts_on_first_square != is_usual
    return (
        *(_renamed(variant, variant.algebraic, each, False, True) for each in (turned, not turned)),
        *_in_letters(variant, True),
    )


def _dialects(inference: str) -> list[Dialect]:
    variants = [each for each in VARIANTS.values() if each.inference == inference]
    borrowers = [each for each in variants if _borrows_letters(each) and inference == "usual"]
    return [
        *map(Dialect, sorted(variants, key=lambda each: (each.algebraic, each.squares, each.game_type))),
        *(_renamed(variant, True, turned, False, turned) for variant in borrowers for turned in (True, False)),
    ]


# In order of preference, for a record that fits several.
DIALECTS = (*_dialects("usual"), *_dialects("rare"), *_dialects("never"))
