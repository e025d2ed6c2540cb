"""Builds and verifies the tables of a variant, one material at a time on all threads."""

import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from engine._support.checks import MAX_THREADS, check_range, physical_memory
from engine._support.threads import all_threads
from engine.board import Board
from engine.endgame._index import Numbering
from engine.endgame._probe import DRAW, EXACT_PIECES, MAX_PIECES
from engine.endgame._solve import Solver
from engine.endgame._stream import Encoder, page_count
from engine.endgame._workspace import Unpacked, Workspace
from engine.endgame.files import SUFFIX, DatabaseError, Tally, stream_seed, table_path, write_table
from engine.endgame.material import Material, materials
from engine.endgame.shelf import Shelf
from engine.pieces import Color
from engine.variants import Variant

Progress = Callable[[Material, int, int], object]  # the table in hand, the work done, and the work in all
Result = TypeVar("Result")

_JOB_INDICES = 1 << 19
_JOB_PAGES = 64
_ABANDONED_SECONDS = 60
_NANOSECONDS_PER_INDEX = {False: 40, True: 55}  # by whether kings fly
_BYTES_PER_INDEX = {False: 0.05, True: 0.25}  # by whether distances are to the end of the game


class Estimate(NamedTuple):
    """What a build still has to do. Time and disk are rough."""

    tables: int
    seconds: float
    memory_bytes: int
    disk_bytes: int


class _Run:
    """Works through a list of tables, holding in memory only those that the rest of the list leads to."""

    def __init__(self, variant: Variant, folder: Path, pieces: int, threads: int | None) -> None:
        self.variant, self.pieces = variant, check_range("pieces", pieces, 2, MAX_PIECES)
        self.threads = all_threads() if threads is None else check_range("threads", threads, 1, MAX_THREADS)
        self.shelf = Shelf(variant, folder, checked_pieces=pieces)
        self.workspace = Workspace(self.shelf.indexer)

    def work(self, material: Material) -> int:
        return 2 * material.indices(self.variant)

    def run(
        self, todo: Sequence[Material], step: Callable[[Material], Iterable[float]], progress: Progress | None
    ) -> None:
        """`step` yields the share of its table that is done."""
        done, total = 0, sum(map(self.work, todo))
        with ThreadPoolExecutor(self.threads) as self._pool:
            for material, held in zip(todo, _held(todo), strict=True):
                self.workspace.keep_only(held)
                for successor in material.successors():
                    if successor not in self.workspace:
                        self.restore(successor, with_distance=material.pieces <= EXACT_PIECES)
                for share in step(material):
                    if progress:
                        progress(material, done + int(share * self.work(material)), total)
                done += self.work(material)
        self.workspace.keep_only(())

    def each(self, job: Callable[[int], Result], arguments: Iterable[int]) -> list[Result]:
        return list(self._pool.map(job, arguments))

    def in_ranges(self, job: Callable[[int, int], Result], total: int, step: int = _JOB_INDICES) -> list[Result]:
        return self.each(lambda start: job(start, start + step), range(0, total, step))

    def blank(self, material: Material) -> Unpacked:
        table = Unpacked(Numbering(self.shelf.indexer, material))
        self.workspace.add(table)
        return table

    def restore(self, material: Material, *, with_distance: bool) -> Unpacked:
        table = self.blank(material)
        if not all(self.in_ranges(partial(table.restore, self.shelf.prober, with_distance), self.work(material))):
            contradiction = DatabaseError(table_path(self.shelf.folder, material), "contradicts the other tables")
            raise next(iter(self.shelf.faults()), contradiction)
        return table

    def fen(self, side: int, bitboards: tuple[int, int, int]) -> str:
        return Board.from_bitboards(self.variant, Color(side), *bitboards).fen()

    def tallies(self, table: Unpacked, counts: Sequence[dict[int, int]]) -> list[Tally]:
        found = []
        for side, by_code in enumerate(counts):
            wins = {code: total for code, total in by_code.items() if code % 2 and code != DRAW}
            losses = sum(total for code, total in by_code.items() if not code % 2)
            fen = self.fen(side, table.example(side, max(wins))) if wins else None
            found.append(Tally(sum(wins.values()), by_code.get(DRAW, 0), losses, max(wins, default=0), fen))
        return found


def _held(todo: Sequence[Material]) -> list[set[Material]]:
    """For each table, those that it or a later one leads to."""
    needed: set[Material] = set()
    return [needed := needed | material.successors() for material in reversed(todo)][::-1]


class Builder(_Run):
    """The tables of up to `pieces` that are missing from a folder, or damaged there: all, or those that one needs."""

    def __init__(
        self, variant: Variant, folder: Path, pieces: int, threads: int | None, only_for: Material | None = None
    ) -> None:
        super().__init__(variant, folder, pieces, threads)
        wanted = list(materials(pieces, variant))
        if only_for:
            needed = only_for.needed_tables() if only_for.stronger_first() in wanted else set()
            wanted = [material for material in wanted if material in needed]
        self.todo = [material for material in wanted if material not in self.shelf.files]

    def estimate(self) -> Estimate:
        memory, loaded = 0, set[Material]()
        for material, held in zip(self.todo, _held(self.todo), strict=True):
            loaded = (loaded & held) | material.successors() | {material}
            # The solver has a flag for each index, and its slices are the whole table at most.
            memory = max(memory, sum(map(self.work, loaded)) + self.work(material) * (2 if material.white_men else 3))
        seconds = sum(map(self.work, self.todo)) * _NANOSECONDS_PER_INDEX[self.variant.flying_kings] / 1e9
        disk = sum(self.work(each) * _BYTES_PER_INDEX[each.pieces <= EXACT_PIECES] for each in self.todo)
        return Estimate(len(self.todo), seconds / self.threads, memory, int(disk))

    def build(self, progress: Progress | None = None) -> None:
        needs, memory = self.estimate(), physical_memory()
        if memory is not None and needs.memory_bytes > memory:
            raise ValueError(
                f"the build needs {needs.memory_bytes >> 20} MB of memory, and there are {memory >> 20} MB"
            )
        self.shelf.folder.mkdir(parents=True, exist_ok=True)
        self._remove_leftovers()
        free = shutil.disk_usage(self.shelf.folder).free
        if needs.disk_bytes > 2 * free:  # Short of that it may fit, and a full disk costs only the table in hand.
            raise ValueError(f"the build needs about {needs.disk_bytes >> 20} MB of disk, and {free >> 20} MB are free")
        self.run(self.todo, self._build_table, progress)
        self.todo = []

    def _remove_leftovers(self) -> None:
        """Files that a killed build was writing. One that is still growing is another build's."""
        for path in self.shelf.folder.glob(f"*{SUFFIX}.*.partial"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                    path.unlink()

    def _build_table(self, material: Material) -> Iterable[float]:
        table = self.blank(material)
        solver = Solver(self.workspace, table, self.variant.size)
        shares = self.threads if self.work(material) > _JOB_INDICES else 1
        for wave in range(solver.waves):
            yield wave / solver.waves
            self.each(partial(solver.solve, wave, shares=shares), range(shares))
        counts = self.each(table.tally, range(material.sides))
        streams = [
            self._encode(solver, material, side, distances, max(by_code.keys() - {DRAW}, default=0))
            for side, by_code in enumerate(counts)
            for distances in (False, True)
        ]
        write_table(
            table_path(self.shelf.folder, material), self.variant, material, self.tallies(table, counts), streams
        )
        self.shelf.open(material)
        yield 1

    def _encode(self, solver: Solver, material: Material, side: int, distances: bool, longest: int) -> bytes:
        weights = [1 / (moves + 1) for moves in range(longest // 2 + 1)] if distances else [1.0] * 3
        encoder = Encoder(weights, stream_seed(self.variant, material, 2 * side + distances))
        pages = page_count(material.indices(self.variant))
        return encoder.join(
            [*chain(*self.in_ranges(partial(solver.encode, encoder, side, distances), pages, _JOB_PAGES))]
        )


class Verifier(_Run):
    """Confirms every stored value and distance by the legal moves of its position."""

    def verify(self, progress: Progress | None = None) -> int:
        """Returns the number of positions, or raises DatabaseError for the first fault."""
        todo = [material for material in self.shelf.files if material.pieces <= self.pieces]
        for fault in self.shelf.faults():
            raise fault
        for material in todo:
            for missing in material.successors() - self.shelf.files.keys():
                raise DatabaseError(table_path(self.shelf.folder, missing), "is missing")
        self.run(todo, self._verify_table, progress)
        return sum(sum(tally[:3]) for material in todo for tally in self.shelf.files[material].tallies)

    def _verify_table(self, material: Material) -> Iterable[float]:
        file = self.shelf.files[material]
        yield 0
        table = self.restore(material, with_distance=True)
        yield 0.5
        for fault in filter(None, self.in_ranges(partial(self.workspace.first_fault, table), self.work(material))):
            raise DatabaseError(file.path, f"is wrong about {self.fen(*fault)}, so delete it")
        if self.tallies(table, self.each(table.tally, range(material.sides))) != file.tallies:
            raise DatabaseError(file.path, "counts its positions wrongly, so delete it")
        yield 1
