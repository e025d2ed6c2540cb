"""Balances of material, each of which is one table."""

from collections.abc import Iterator
from itertools import product
from math import comb, prod
from typing import NamedTuple

from engine.variants import Variant


class Material(NamedTuple):
    white_men: int
    white_kings: int
    black_men: int
    black_kings: int

    @property
    def pieces(self) -> int:
        return sum(self)

    @property
    def sides(self) -> int:
        """How many sides to move a table stores: with equal material, Black's positions mirror White's."""
        return 1 if self == self.swapped() else 2

    @property
    def stored_sides(self) -> tuple["Material", ...]:
        """For each of those, the material with the mover as White."""
        return (self, self.swapped())[: self.sides]

    def swapped(self) -> "Material":
        return Material(self.black_men, self.black_kings, self.white_men, self.white_kings)

    def stronger_first(self) -> "Material":
        """As tables have it."""
        return max(self, self.swapped(), key=lambda each: (each.white_men + each.white_kings, each.white_kings))

    def successors(self) -> set["Material"]:
        """The other tables that one move can lead to."""
        found = set()
        for men, kings, foe_men, foe_kings in (self, self.swapped()):
            for crowned, men_left, kings_left in product(
                range(min(men, 1) + 1), range(foe_men + 1), range(foe_kings + 1)
            ):
                if men_left or kings_left:
                    found.add(Material(men - crowned, kings + crowned, men_left, kings_left).stronger_first())
        return found - {self}

    def needed_tables(self) -> set["Material"]:
        """Its own, and all that any number of moves can lead to."""
        found, waiting = set(), {self.stronger_first()}
        while waiting:
            found |= waiting
            waiting = {successor for each in waiting for successor in each.successors()} - found
        return found

    @property
    def can_run_out_of_king_steps(self) -> bool:
        """Whether a side has, or can get, a king beside a man."""
        return any(men and men + kings > 1 for men, kings, _, _ in (self, self.swapped()))

    def indices(self, variant: Variant) -> int:
        """The size of its index, for one side to move."""
        for_men = variant.squares - variant.squares // variant.size
        return prod(map(comb, (for_men, variant.squares) * 2, self))

    def __str__(self) -> str:
        return "{}m{}k-{}m{}k".format(*self)


def materials(most_pieces: int, variant: Variant | None = None, per_side: int | None = None) -> Iterator[Material]:
    """Every table of up to so many pieces, each after all that it leads to, and soon after those of its own size.

    A table does not count a king's steps, so a variant that limits them has none where the limit could apply.
    """
    is_limited = variant is not None and variant.limits_king_steps
    for pieces in range(2, most_pieces + 1):
        for black in range(pieces // 2, 0, -1):
            white = pieces - black
            if per_side is not None and white > per_side:
                break
            for white_men, black_men in sorted(product(range(white + 1), range(black + 1)), key=sum):
                material = Material(white_men, white - white_men, black_men, black - black_men)
                if material == material.stronger_first() and not (is_limited and material.can_run_out_of_king_steps):
                    yield material


def materials_for(material: Material, variant: Variant) -> list[Material]:
    """The tables that one ending needs, in the same order. None, if the variant can have no table for it."""
    possible = list(materials(material.pieces, variant))
    needed = material.needed_tables() if material.stronger_first() in possible else set()
    return [each for each in possible if each in needed]
