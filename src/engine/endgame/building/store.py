"""The parts that a build has unpacked, within its memory. What does not fit is unpacked again when it is needed."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from engine._platform.processor import widest
from engine.board import rule_set_for
from engine.endgame._index import Indexer
from engine.endgame.building._formations import Formations, KingSets
from engine.endgame.building._part import Part, Results
from engine.endgame.building._planes import LARGE_WORDS, Ledger
from engine.endgame.groups import Group, PartKey, formation_count
from engine.variants import Variant

if TYPE_CHECKING:
    from engine.endgame.building import _captures
else:
    _captures = widest("engine.endgame.building._captures")

Thing = TypeVar("Thing")
Fill = Callable[[PartKey, Part], bool]  # gives a part its stored values, and says whether captures are among them
_Kept = OrderedDict[Hashable, Any]  # the next to go first

_MOST_FOR_SMALL = 150 << 20  # bytes
_SHARE_IN_USE = 0.9  # of the memory for large planes; the rest is for spares
_MOST_MAPPINGS = 50_000  # Linux allows a process 65,530.


class Store:
    """Threads may share it. It must be closed.

    The system never gets back what small planes have taken, so they have a share of the memory that is theirs alone.
    """

    def __init__(self, variant: Variant, memory: int, fill: Fill) -> None:
        self._variant, self._fill = variant, fill
        self._for_small = min(memory // 8, _MOST_FOR_SMALL)
        self._for_large = memory - 2 * self._for_small  # Gaps between the small ones take about as much again.
        self._indexer, self._ledger = Indexer(rule_set_for(variant)), Ledger(self._make_room)
        self._small: _Kept = OrderedDict()
        self._large: _Kept = OrderedDict()
        self._makers: dict[Hashable, threading.Lock] = {}
        self._lock = threading.RLock()
        self._is_closed = False

    def close(self) -> None:
        """Work that is still going on soon raises CancelledError."""
        with self._lock:
            self._is_closed = True
            self._small.clear()
            self._large.clear()
            self._ledger.limit_spares(0)

    def _make_room(self) -> None:
        if self._is_closed:
            raise CancelledError
        with self._lock:
            while self._ledger.small > self._for_small and self._small:
                self._small.popitem(last=False)
            in_use = self._for_large * _SHARE_IN_USE
            while self._large and (self._ledger.large > in_use or self._ledger.mappings > _MOST_MAPPINGS):
                self._large.popitem(last=False)
            self._ledger.limit_spares(self._for_large - self._ledger.large)

    def _kept(self, words: int) -> _Kept:
        """Where a thing goes whose planes have so many."""
        return self._large if words >= LARGE_WORDS else self._small

    def _keep(self, kept: _Kept, name: Hashable, thing: object) -> None:
        with self._lock:
            if not self._is_closed:
                kept[name] = thing

    def _get(self, name: Hashable, words: int, make: Callable[[], Thing], *, renews: bool = True) -> Thing:
        with self._lock:
            kept = self._kept(words)
            if name in kept:
                if renews:
                    kept.move_to_end(name)
                found: Thing = kept[name]
                return found
            maker = self._makers.setdefault(name, threading.Lock())
        with maker:
            found = kept.get(name) or make()
            self._keep(kept, name, found)
            self._makers.pop(name, None)
        return found

    def _king_sets(self, kings: int) -> KingSets:
        size = formation_count(self._variant, Group((), kings))
        return self._get(kings, size, lambda: KingSets(self._indexer, self._ledger, kings))

    def _formations(self, group: Group) -> Formations:
        king_sets, size = self._king_sets(group.kings), formation_count(self._variant, group)
        return self._get(group, size, lambda: Formations(self._indexer, self._ledger, group, king_sets))

    def blank(self, key: PartKey) -> Part:
        return Part(self._ledger, self._formations(key.movers), self._formations(key.waiters))

    def settle_captures(
        self, key: PartKey, part: Part, unhurried: Part | None = None, *, only_after_crowning: bool = False
    ) -> bool:
        """Whether any may lead to a late position. Given the part as solved with no count, those count as draws."""
        crowned = self._king_sets(key.movers.kings + bool(key.movers.rows))
        captures = _captures.Captures(part, crowned, partial(self._results, unhurried is not None))
        captures.settle(only_after_crowning, unhurried)
        return captures.met_late

    def add(self, key: PartKey, part: Part) -> None:
        part.keep_values_only()
        self._keep(self._kept(key.words(self._variant)), key, part)

    def after_advance(self, key: PartKey, *, crowns: bool) -> Part:
        """Only the next wave leads to a part, and only one part by a crowning, so neither use prolongs its stay."""
        if crowns:
            return self._at_hand(key) or self._restore(key, only_after_crowning=True)
        return self._get(key, key.words(self._variant), lambda: self._restore(key), renews=False)

    def _at_hand(self, key: PartKey) -> Part | None:
        return self._small.get(key) or self._large.get(key)

    def _results(
        self, in_time: bool, rows: Sequence[int], kings: int, foe_rows: Sequence[int], foe_kings: int
    ) -> Results:
        key = PartKey(Group(tuple(foe_rows), foe_kings), Group(tuple(sorted(rows)), kings))
        words = formation_count(self._variant, key.movers) * -(-formation_count(self._variant, key.waiters) // 32)

        def make(in_time: bool) -> Results:
            part = self._at_hand(key) or self._restore(key)
            return Results(part.in_time() if in_time else part)

        results = self._get((key, False), words, partial(make, False))
        return self._get((key, True), words, partial(make, True)) if in_time and results.has_late else results

    def _restore(self, key: PartKey, *, only_after_crowning: bool = False) -> Part:
        part = self.blank(key)
        if not self._fill(key, part):
            self.settle_captures(key, part, only_after_crowning=only_after_crowning)
        part.keep_values_only()
        return part
