"""Tables of format 1, which are held whole: builds those of small endings, and verifies any."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import TypeVar

from engine.board import Board
from engine.endgame._index import Numbering
from engine.endgame._probe import DRAW, EXACT_PIECES
from engine.endgame._stream import page_count
from engine.endgame.building._runs import Encoder
from engine.endgame.building._solve import Solver
from engine.endgame.building._workspace import Unpacked, Workspace
from engine.endgame.files import PLAIN, DatabaseError, Tally, stream_seed, table_path, write_file
from engine.endgame.material import Material
from engine.endgame.shelf import Shelf
from engine.pieces import Color
from engine.variants import Variant

Report = Callable[[Material, float], object]  # the table in hand, and the share of it that is done
Result = TypeVar("Result")

_JOB_INDICES = 1 << 19
_JOB_PAGES = 64


def _held(todo: Sequence[Material]) -> list[set[Material]]:
    """For each table, those that it or a later one leads to."""
    needed: set[Material] = set()
    return [needed := needed | material.successors() for material in reversed(todo)][::-1]


def memory_for(variant: Variant, todo: Sequence[Material]) -> int:
    memory, loaded = 0, set[Material]()
    for material, held in zip(todo, _held(todo), strict=True):
        loaded = (loaded & held) | material.successors() | {material}
        # The solver has a flag for each index, and its slices are the whole table at most.
        own = material.indices(variant) * (2 if material.white_men else 3)
        memory = max(memory, 2 * (sum(each.indices(variant) for each in loaded) + own))
    return memory


class WholeTables:
    """Works through a list of tables on all threads, holding in memory only those that the rest of it leads to."""

    def __init__(self, shelf: Shelf, threads: int) -> None:
        self.shelf, self.variant, self.threads = shelf, shelf.variant, threads
        self.workspace = Workspace(shelf.indexer)

    def build(self, todo: Sequence[Material], report: Report) -> None:
        self._run(todo, self._build_table, report)

    def verify(self, todo: Sequence[Material], report: Report) -> None:
        """Confirms every stored value and distance by the legal moves of its position."""
        self._run(todo, self._verify_table, report)

    def _run(self, todo: Sequence[Material], step: Callable[[Material], Iterable[float]], report: Report) -> None:
        with ThreadPoolExecutor(self.threads) as self._pool:
            for material, held in zip(todo, _held(todo), strict=True):
                self.workspace.keep_only(held)
                for successor in material.successors():
                    if successor not in self.workspace:
                        self._restore(successor, with_distance=material.pieces <= EXACT_PIECES)
                for share in step(material):
                    report(material, share)
        self.workspace.keep_only(())

    def _each(self, job: Callable[[int], Result], arguments: Iterable[int]) -> list[Result]:
        return list(self._pool.map(job, arguments))

    def _in_ranges(self, job: Callable[[int, int], Result], total: int, step: int = _JOB_INDICES) -> list[Result]:
        return self._each(lambda start: job(start, start + step), range(0, total, step))

    def _size(self, material: Material) -> int:
        return 2 * material.indices(self.variant)

    def _blank(self, material: Material) -> Unpacked:
        table = Unpacked(Numbering(self.shelf.indexer, material))
        self.workspace.add(table)
        return table

    def _restore(self, material: Material, *, with_distance: bool) -> Unpacked:
        table = self._blank(material)
        if not all(self._in_ranges(partial(table.restore, self.shelf.prober, with_distance), self._size(material))):
            raise self.shelf.why_no_answer(material)
        return table

    def _fen(self, side: int, bitboards: tuple[int, int, int]) -> str:
        return Board.from_bitboards(self.variant, Color(side), *bitboards).fen()

    def _tallies(self, table: Unpacked, counts: Sequence[dict[int, int]]) -> list[Tally]:
        found = []
        for side, by_code in enumerate(counts):
            wins = {code: total for code, total in by_code.items() if code % 2 and code != DRAW}
            losses = sum(total for code, total in by_code.items() if not code % 2)
            fen = self._fen(side, table.example(side, max(wins))) if wins else None
            found.append(Tally(sum(wins.values()), by_code.get(DRAW, 0), losses, max(wins, default=0), fen))
        return found

    def _build_table(self, material: Material) -> Iterable[float]:
        table = self._blank(material)
        solver = Solver(self.workspace, table, self.variant.size)
        shares = self.threads if self._size(material) > _JOB_INDICES else 1
        for wave in range(solver.waves):
            yield wave / solver.waves
            self._each(partial(solver.solve, wave, shares=shares), range(shares))
        counts = self._each(table.tally, range(material.sides))
        streams = [
            self._encode(solver, material, side, distances, max(by_code.keys() - {DRAW}, default=0))
            for side, by_code in enumerate(counts)
            for distances in (False, True)
        ]
        fields = {"tallies": self._tallies(table, counts), "streams": list(map(len, streams))}
        write_file(table_path(self.shelf.folder, material), PLAIN, self.variant, material, fields, streams)
        self.shelf.open(material)
        yield 1

    def _encode(self, solver: Solver, material: Material, side: int, distances: bool, longest: int) -> bytes:
        weights = [1 / (moves + 1) for moves in range(longest // 2 + 1)] if distances else [1.0] * 3
        encoder = Encoder(weights, stream_seed(self.variant, material, 2 * side + distances))
        pages = page_count(material.indices(self.variant))
        return encoder.join(
            [*chain(*self._in_ranges(partial(solver.encode, encoder, side, distances), pages, _JOB_PAGES))]
        )

    def _verify_table(self, material: Material) -> Iterable[float]:
        file = self.shelf.files[material]
        yield 0
        table = self._restore(material, with_distance=True)
        yield 0.5
        for fault in filter(None, self._in_ranges(partial(self.workspace.first_fault, table), self._size(material))):
            raise DatabaseError(file.path, f"is wrong about {self._fen(*fault)}, so delete it")
        if self._tallies(table, self._each(table.tally, range(material.sides))) != file.tallies:
            raise DatabaseError(file.path, "counts its positions wrongly, so delete it")
        yield 1
