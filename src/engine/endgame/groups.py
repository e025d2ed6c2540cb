"""How a table of format 2 falls into parts, which _index.pxd describes."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import combinations_with_replacement
from math import comb, prod
from typing import NamedTuple

from engine.endgame.material import Material
from engine.variants import Variant


class Group(NamedTuple):
    """The formations of one side that have so many kings, and men in these rows."""

    rows: tuple[int, ...]  # rising; a man in row 0 is crowned by its next step
    kings: int

    @property
    def number(self) -> int:
        """Among those with as many men."""
        return sum(comb(row + nth, nth + 1) for nth, row in enumerate(self.rows))

    def advanced(self, row: int) -> "Group":
        """After a man has stepped forward from that row."""
        nth = self.rows.index(row)
        return Group(self.rows[:nth] + (row - 1,) * (row > 0) + self.rows[nth + 1 :], self.kings + (row == 0))


@cache
def formation_count(variant: Variant, group: Group) -> int:
    """With those in which a king stands on a man."""
    width = variant.squares // variant.size
    return prod(comb(width, men) for men in Counter(group.rows).values()) * comb(variant.squares, group.kings)


def _group_count(variant: Variant, men: int) -> int:
    return comb(variant.size - 2 + men, men)


@cache
def groups(variant: Variant, men: int, kings: int) -> list[Group]:
    """In order of their numbers. Those with more men in a row than it holds are among them, with no formation."""
    found = (Group(rows, kings) for rows in combinations_with_replacement(range(variant.size - 1), men))
    return sorted(found, key=lambda group: group.number)


class PartKey(NamedTuple):
    movers: Group
    waiters: Group

    @property
    def material(self) -> Material:
        """With the side to move as White."""
        return Material(len(self.movers.rows), self.movers.kings, len(self.waiters.rows), self.waiters.kings)

    def both_turns(self) -> list["PartKey"]:
        """It, and the part with the other side to move if that is another."""
        return [self] if self.movers == self.waiters else [self, PartKey(self.waiters, self.movers)]

    def number(self, variant: Variant, *, of_doubts: bool = False) -> int:
        """Its place among the `parts` of its table. Their doubts follow them, in the same order."""
        across, down = (_group_count(variant, len(group.rows)) for group in self)
        is_second = self.material != self.material.stronger_first()
        return (
            down * (is_second + of_doubts * self.material.sides) + self.waiters.number
        ) * across + self.movers.number

    def advances(self) -> dict[int, "PartKey"]:
        """The parts that a man's step leads to, by the row that it leaves."""
        return {row: PartKey(self.waiters, self.movers.advanced(row)) for row in self.movers.rows}

    def words(self, variant: Variant) -> int:
        """In a plane with a bit for each position."""
        return formation_count(variant, self.waiters) * -(-formation_count(variant, self.movers) // 64)


def part_count(variant: Variant, material: Material) -> int:
    return material.sides * _group_count(variant, material.white_men) * _group_count(variant, material.black_men)


def parts(variant: Variant, material: Material) -> Iterator[PartKey]:
    """In the order of a file, which has those with White to move first."""
    for men, kings, foe_men, foe_kings in material.stored_sides:
        for waiters in groups(variant, foe_men, foe_kings):
            for movers in groups(variant, men, kings):
                yield PartKey(movers, waiters)
