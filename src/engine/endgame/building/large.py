"""Does the jobs that build tables of format 2, in a thread or on a cluster's worker."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine._platform.processor import widest
from engine._support.threads import usable_cores
from engine.board import Board
from engine.endgame.building import costs
from engine.endgame.building._part import Part
from engine.endgame.building.packed import Packed
from engine.endgame.building.stints import Stint, Unfinished, counting_for
from engine.endgame.building.store import Store
from engine.endgame.files import PLAIN, Counting, DatabaseError, TableFile, Tally, damaged, table_path
from engine.endgame.groups import PartKey
from engine.endgame.material import Material
from engine.endgame.shelf import Shelf
from engine.pieces import Color
from engine.variants import Variant

if TYPE_CHECKING:
    from engine.endgame.building import _steps
else:
    _steps = widest("engine.endgame.building._steps")

PROBE_CACHE_MB = 48


class Job(NamedTuple):
    material: Material
    stint: int | None  # None joins the stints into the table


class Done(NamedTuple):
    job: Job
    tallies: dict[PartKey, Tally]


class Worker:
    """Threads may share one. It is pickled only before its first job. With no `memory` it takes a core's share."""

    def __init__(self, variant: Variant, folder: Path, memory: int | None) -> None:
        self.variant, self.folder, self._memory = variant, folder, memory
        self._unkept: dict[PartKey, Packed] = {}  # of the stints in hand
        self._unfinished: dict[Material, Unfinished] = {}

    def open(self) -> None:
        memory = self._memory or costs.default_memory(1, 1 / usable_cores())
        self._shelf, self._lock = Shelf(self.variant, self.folder, PROBE_CACHE_MB), threading.Lock()
        self._store = Store(self.variant, memory - costs.OVERHEAD, self._fill)

    def close(self) -> None:
        if hasattr(self, "_store"):
            self._store.close()

    def __call__(self, job: Job) -> Done:
        if not hasattr(self, "_store"):
            self.open()
        return Done(job, self._do(job))

    def _do(self, job: Job) -> dict[PartKey, Tally]:
        """A job may be done twice, and another build may finish its table meanwhile."""
        work = self._work_on(job.material)
        try:
            if not work.table.exists():
                if job.stint is None:
                    work.join()
                else:
                    work.keep(job.stint, list(self._pack_stint(work, job.stint)))
        except (DatabaseError, OSError):
            if not work.table.exists():
                raise
        for key in work.stints[job.stint].parts if job.stint is not None else ():
            self._unkept.pop(key, None)
        if work.table.exists():
            work.remove()
            self._unfinished.pop(job.material, None)
        return {}

    def _work_on(self, material: Material) -> Unfinished:
        with self._lock:
            work = self._unfinished.get(material) or Unfinished(self.variant, self.folder, material)
            self._unfinished[material] = work
            return work

    def _pack_stint(self, work: Unfinished, number: int) -> Iterator[tuple[Packed, Tally]]:
        counting = counting_for(self.variant)
        for key, part, tally in self.solve_stint(work.stints[number], counting):
            self._unkept[key] = Packed.of(self.variant, key, part, counting.stage_plies)
            yield self._unkept[key], tally

    def solve_stint(self, stint: Stint, counting: Counting) -> Iterator[tuple[PartKey, Part, Tally]]:
        """A part keeps its stages until the next is asked for."""
        for pair in stint.pairs:
            solved, met_late = self._solve(pair, counting.stage_plies)
            if counting.idle_plies and (met_late or max(part.longest for part in solved) > counting.idle_plies):
                for part, in_time in zip(solved, self._solve(pair, *counting, solved)[0], strict=True):
                    part.find_doubts(in_time)
                del in_time
            for key, part in zip(pair.both_turns(), solved, strict=True):
                fen = self._fen(*part.longest_win()) if part.longest else None
                yield key, part, Tally(*part.counts(), part.longest, fen)
                self._store.add(key, part)

    def _solve(
        self, pair: PartKey, stage_plies: int, idle_plies: int = 0, unhurried: Sequence[Part | None] = (None, None)
    ) -> tuple[list[Part], bool]:
        """And whether they may lead to a late position.

        With `idle_plies`, and the parts as solved without them, only what keeps within that count.
        """
        keys = pair.both_turns()
        solved = [self._store.blank(key) for key in keys]
        late = list(map(self._store.settle_captures, keys, solved, unhurried))
        is_over = self.variant.crowning_wins and pair.movers.kings + pair.waiters.kings > 0
        sides = list(map(_steps.Side, solved))
        for key, side in zip(keys, sides, strict=True):
            for row, after in () if is_over else key.advances().items():
                late.append(self._advance(side, row, after, in_time=idle_plies > 0))
            side.begin(is_over, self.variant.no_move_wins or (is_over and not key.waiters.kings))
        for attacker, defender in () if is_over else zip(sides, reversed(sides), strict=True):
            _steps.Attack(attacker, defender).run(stage_plies, idle_plies)
        return solved, any(late)

    def _advance(self, side: "_steps.Side", row: int, key: PartKey, *, in_time: bool) -> bool:
        if not key.words(self.variant):  # That row is full.
            return False
        part = self._store.after_advance(key, crowns=row == 0)
        side.advance(row, part.in_time() if in_time else part)
        return part.has_late

    def _fen(self, side: int, white: int, black: int, kings: int) -> str:
        return Board.from_bitboards(self.variant, Color(side), white, black, kings).fen()

    def _file(self, material: Material) -> TableFile | None:
        with self._lock:
            if material not in self._shelf.files and table_path(self.folder, material).exists():
                self._shelf.open(material)
            return self._shelf.files.get(material)

    def _fill(self, key: PartKey, part: Part) -> bool:
        material = key.material.stronger_first()
        file, packed = self._file(material), self._unkept.get(key)
        if file and file.version == PLAIN:
            for needed in material.needed_tables() - self._shelf.files.keys():
                self._file(needed)
            if not part.look_up(self._shelf.prober):
                raise self._shelf.why_no_answer(material)
            return True
        if file:
            path, packed = file.path, Packed.read(self.variant, key, file)
        else:
            work = self._work_on(material)
            path, packed = work.folder, packed or work.kept(work.stint_of[key])[key].read()
        part.doubts = None if packed.doubts is None else self._store.blank(key)
        if not packed.unpack(part):
            raise damaged(path)
        return False
