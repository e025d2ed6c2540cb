"""What it takes to build tables: time, memory and disk."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine._support.checks import physical_memory
from engine.endgame._probe import EXACT_PIECES
from engine.endgame.building import small
from engine.endgame.groups import PartKey, formation_count, groups
from engine.endgame.material import Material
from engine.variants import Variant

MB = 1 << 20
OVERHEAD = 150 * MB  # Python, the plans, and a cache for probes
_USUAL_MEMORY = 4000 * MB
_MEMORY_PER_THREAD = 1000 * MB
_PLANES = 14  # of a part while it is solved: five, and more for the stages of long wins and for doubts
_MOST_FOR_SOURCES = 256 * MB  # the parts that its captures lead to


class _Rates(NamedTuple):
    """Fitted to the builds in docs/endgames.md. Times are a third over those, to suit slower machines as well."""

    word: tuple[float, float, float]  # nanoseconds with five pieces, by how many pieces one side is ahead
    growth: float  # of that with each further piece, as wins grow longer
    bytes_per_word: tuple[float, float, float]
    lone: tuple[float, float] = (1, 1)  # times the time, against one man or one king


_SHORT_KINGS = _Rates((135, 135, 110), 1.8, (1.2, 0.85, 0.15))
_FLYING_KINGS = _Rates((560, 560, 600), 1, (0.8, 0.85, 0.45))
_ORTHOGONAL = _Rates((800, 800, 800), 1.15, (1.45, 1.25, 0.7), (0.2, 4.5))  # A lone king there has many long chains.
_PART_NANOSECONDS = 300_000
_SMALL_INDEX_NANOSECONDS = 90


class Estimate(NamedTuple):
    """What a build still has to do. The memory is the least that it can do with; time and disk are rough."""

    tables: int
    seconds: float
    memory_bytes: int
    disk_bytes: int


def _rates(variant: Variant) -> _Rates:
    return _ORTHOGONAL if variant.orthogonal else _FLYING_KINGS if variant.flying_kings else _SHORT_KINGS


def _lead(material: Material) -> int:
    return min(abs(material.white_men + material.white_kings - material.black_men - material.black_kings), 2)


def memory_for_parts(variant: Variant, key: PartKey) -> int:
    """To solve it and the part with the other side to move."""
    plane = 8 * sum(each.words(variant) for each in key.both_turns())
    return _PLANES * plane + min(3 * _PLANES * plane, _MOST_FOR_SOURCES)


def _extent(variant: Variant, material: Material) -> tuple[int, int]:
    """A table's words and parts."""
    words = parts = 0
    for men, kings, foe_men, foe_kings in material.stored_sides:
        lanes = [size for group in groups(variant, men, kings) if (size := formation_count(variant, group))]
        waiters = [size for group in groups(variant, foe_men, foe_kings) if (size := formation_count(variant, group))]
        words += sum(waiters) * sum(-(-size // 64) for size in lanes)
        parts += len(waiters) * len(lanes)
    return words, parts


def nanoseconds(variant: Variant, material: Material) -> float:
    if material.pieces <= EXACT_PIECES:
        return 2 * material.indices(variant) * _SMALL_INDEX_NANOSECONDS
    rates, (words, parts) = _rates(variant), _extent(variant, material)
    word = rates.word[_lead(material)] * rates.growth ** (material.pieces - 5)
    if material.black_men + material.black_kings == 1:
        word *= rates.lone[material.black_kings]
    return word * words + _PART_NANOSECONDS * parts


def _disk_bytes(variant: Variant, material: Material) -> float:
    if material.pieces <= EXACT_PIECES:
        return material.indices(variant) / 2
    return _extent(variant, material)[0] * _rates(variant).bytes_per_word[_lead(material)]


def _largest_part(variant: Variant, material: Material) -> PartKey:
    return PartKey(
        *(
            max(groups(variant, men, kings), key=lambda group: formation_count(variant, group))
            for men, kings in (material[:2], material[2:])
        )
    )


def estimate(
    variant: Variant, todo: Sequence[Material], threads: int, share_done: Callable[[Material], float] = lambda _: 0
) -> Estimate:
    whole = [each for each in todo if each.pieces <= EXACT_PIECES]
    needs = [memory_for_parts(variant, _largest_part(variant, each)) for each in todo if each not in whole]
    memory = max([small.memory_for(variant, whole), *(need + OVERHEAD for need in needs)])
    left = {each: nanoseconds(variant, each) * (1 - share_done(each)) / 1e9 for each in todo}
    undivided = sum(left[each] for each in todo if not each.white_men + each.black_men)  # Kings alone make one stint.
    seconds = max(sum(left.values()) / threads, undivided)
    disk = sum(_disk_bytes(variant, each) * (1 - share_done(each)) for each in todo)
    return Estimate(len(todo), seconds, memory, int(disk))


def default_memory(threads: int, share_of_machine: float = 1) -> int:
    """More saves unpacking parts again, but leaves the machine half of what it has."""
    useful = max(_USUAL_MEMORY, threads * _MEMORY_PER_THREAD)
    return min(useful, int((physical_memory() or 2 * _USUAL_MEMORY) * share_of_machine / 2))
