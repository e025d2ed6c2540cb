"""The ways to read a record: a variant, and how its squares are named."""

import re
from collections.abc import Callable
from functools import lru_cache

from engine.board import Board
from engine.fen import bare_fen, has_runs
from engine.notation import parse_squares, plain_text
from engine.variants import VARIANTS, Variant

_ALGEBRAIC_SQUARE = re.compile(r"[a-h][1-8]")
_ANY_SQUARE = re.compile(r"[a-h]?[0-9]+")
_SWAP_COLORS = str.maketrans("wb", "bw")


def _fields(fen: str) -> list[str]:
    """A field's first letter is its colour: the b of `:B1,2` is no file."""
    return [field.strip() for field in bare_fen(fen).split(":")]


class Dialect:
    """The variant's own notation."""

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


class _Algebraic(Dialect):
    """Chess squares for a variant that has numbers. Some sites also turn the board, and call the first mover White."""

    def __init__(self, variant: Variant, turned: bool) -> None:
        super().__init__(variant)
        self._turned = turned
        squares = range(1, variant.squares + 1)
        self._numbers = {variant.algebraic_name(at): str(squares[-at] if turned else at) for at in squares}
        self.square_names = ("", *sorted(self._numbers, key=lambda name: int(self._numbers[name])))

    def _numbered(self, text: str) -> str:
        def number(name: re.Match[str]) -> str:
            touches = name.start() and name.string[name.start() - 1].isdigit()
            return "-" * bool(touches) + self._numbers.get(name[0], name[0])

        return _ALGEBRAIC_SQUARE.sub(number, text)

    def _parse_squares(self, move: str) -> tuple[int, ...]:
        return parse_squares(self.variant, self._numbered(plain_text(move)))

    def own_fen(self, fen: str) -> str:
        fields = _fields(fen)
        numbered = [field[:1] + self._numbered(field[1:]) for field in fields]
        if numbered == fields:
            return fen
        return ":".join(field.translate(_SWAP_COLORS) if self._turned else field for field in numbered).upper()


def _dialects(inference: str) -> list[Dialect]:
    variants = [each for each in VARIANTS.values() if each.inference == inference]
    borrowers = [each for each in variants if each.size == 8 and not each.algebraic and inference == "usual"]
    return [
        *map(Dialect, sorted(variants, key=lambda each: (each.algebraic, each.squares, each.game_type))),
        *(_Algebraic(variant, turned) for variant in borrowers for turned in (True, False)),
    ]


# In order of preference, for a record that fits several.
DIALECTS = (*_dialects("usual"), *_dialects("rare"), *_dialects("never"))
