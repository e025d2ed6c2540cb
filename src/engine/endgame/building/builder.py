"""Builds and verifies the tables of a variant: small endings in format 1, and the rest in format 2."""

import math
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from engine._support.checks import MAX_THREADS, check_range, physical_memory
from engine._support.threads import all_threads
from engine.endgame._probe import EXACT_PIECES
from engine.endgame.building import costs, small
from engine.endgame.building.checker import Checker
from engine.endgame.building.costs import MB, Estimate
from engine.endgame.building.large import PROBE_CACHE_MB, Worker
from engine.endgame.building.packed import is_whole
from engine.endgame.building.schedule import Schedule, running, share_done
from engine.endgame.building.stints import WORK_SUFFIX, Unfinished, total_tallies
from engine.endgame.files import PLAIN, SUFFIX, DatabaseError, Tally, damaged, table_path
from engine.endgame.groups import PartKey
from engine.endgame.material import Material
from engine.endgame.shelf import Shelf
from engine.variants import Variant

Progress = Callable[[Material, int, int], object]  # the table in hand, the work done, and the work in all

_ABANDONED_SECONDS = 60
_MAX_MEMORY_MB = 1 << 30


class _Meter:
    """Work is counted in the nanoseconds that it is expected to take, from where this run began."""

    def __init__(self, variant: Variant, shares: dict[Material, float], progress: Progress | None) -> None:
        self._shares, self._progress = dict(shares), progress
        self._costs = {material: costs.nanoseconds(variant, material) for material in shares}
        self._done, self._total = 0.0, sum(self._costs[each] * (1 - share) for each, share in shares.items())

    def __call__(self, material: Material, share: float) -> None:
        self._done += (share - self._shares[material]) * self._costs[material]
        self._shares[material] = share
        if self._progress:
            self._progress(material, min(round(self._done), int(self._total) + 1), int(self._total) + 1)


class _Run:
    def __init__(self, variant: Variant, folder: Path, threads: int | None, memory_mb: int | None) -> None:
        self.variant, self.folder = variant, folder
        self.threads = all_threads() if threads is None else check_range("threads", threads, 1, MAX_THREADS)
        self._memory = None if memory_mb is None else check_range("memory", memory_mb, 1, _MAX_MEMORY_MB) * MB
        self._shelf = Shelf(variant, folder, PROBE_CACHE_MB)

    def memory(self, least: int) -> int:
        """The most that it will use, or a ValueError if that is too little."""
        most = self._memory or physical_memory() or least
        if least > most:
            have = "the limit is" if self._memory else "there are"
            raise ValueError(f"the tables need {-(-least // MB)} MB of memory, and {have} {most // MB} MB")
        return self._memory or max(least, costs.default_memory(self.threads))

    def _is_intact(self, material: Material) -> bool:
        file = self._shelf.files[material]
        if file.version != PLAIN:
            return is_whole(self.variant, material, file)
        for reader in file.readers:
            reader.check()
        return not file.fault


class Builder(_Run):
    """Those of the wanted tables that are missing from a folder, or damaged there. They come after their successors."""

    def __init__(
        self,
        variant: Variant,
        folder: Path,
        wanted: Sequence[Material],
        threads: int | None = None,
        memory_mb: int | None = None,
        cluster: str | None = None,
        when_changed: Callable[[], object] = lambda: None,
    ) -> None:
        super().__init__(variant, folder, threads, memory_mb)
        self._cluster, self._kept_stints = cluster, cache(self._find_kept_stints)
        self._when_changed = when_changed
        self.todo = [each for each in wanted if each not in self._shelf.files or not self._is_intact(each)]

    def _find_kept_stints(self, material: Material) -> tuple[set[int], float]:
        """Those that an earlier build finished, and their share of the table."""
        if not table_path(self.folder, material).with_suffix(WORK_SUFFIX).exists():
            return set(), 0
        work, kept = Unfinished(self.variant, self.folder, material), set()
        for number in range(len(work.stints)):
            with suppress(DatabaseError):
                if all(part.read().is_sound() for part in work.kept(number).values()):
                    kept.add(number)
        return kept, share_done(work.stints, kept)

    def estimate(self) -> Estimate:
        return costs.estimate(self.variant, self.todo, self.threads, lambda material: self._kept_stints(material)[1])

    def build(self, progress: Progress | None = None) -> None:
        needs = self.estimate()
        whole = [each for each in self.todo if each.pieces <= EXACT_PIECES]
        memory: int | None = None
        if self._cluster is None or self._memory:
            memory = self.memory(needs.memory_bytes)
        else:  # The workers go by their own machines, but the small tables are built on this one.
            self.memory(small.memory_for(self.variant, whole))
        self._check_disk(needs.disk_bytes)
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._clear_away()
            self._build(whole, memory, progress)
        finally:
            self._when_changed()

    def _build(self, whole: Sequence[Material], memory: int | None, progress: Progress | None) -> None:
        meter = _Meter(self.variant, {each: self._kept_stints(each)[1] for each in self.todo}, progress)
        small.WholeTables(self._shelf, self.threads).build(whole, meter)
        if large := self.todo[len(whole) :]:
            for_jobs = math.inf if memory is None or self._cluster else memory - costs.OVERHEAD
            schedule = Schedule(self.variant, large, lambda each: set(self._kept_stints(each)[0]), for_jobs)
            worker = Worker(self.variant, self.folder.absolute(), memory)
            with running(worker, schedule, self.threads, self._cluster) as results:
                for job, _ in results:
                    if job.stint is None and not table_path(self.folder, job.material).exists():
                        raise ValueError(f"the workers do not share the folder {self.folder}")
                    meter(job.material, schedule.finish(job))
        self.todo = []

    def _check_disk(self, needed: int) -> None:
        folder = self.folder.absolute()
        free = shutil.disk_usage(next(each for each in (folder, *folder.parents) if each.exists())).free
        if needed > 2 * free:  # Short of that it may fit, and a full disk costs only the work in hand.
            raise ValueError(f"the build needs about {needed // MB} MB of disk, and {free // MB} MB are free")

    def _clear_away(self) -> None:
        """Damaged tables, and what a killed build was writing. A file that is still growing is another build's."""
        for material in self.todo:
            if self._shelf.has_seen(material):
                table_path(self.folder, material).unlink(missing_ok=True)
        for path in [*self.folder.glob(f"*{SUFFIX}.*.partial"), *self.folder.glob(f"*{WORK_SUFFIX}/*.partial")]:
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                    path.unlink()
        for path in self.folder.glob(f"*{WORK_SUFFIX}"):
            if path.with_suffix(SUFFIX).exists():
                shutil.rmtree(path, ignore_errors=True)


class Verifier(_Run):
    def verify(self, pieces: int, progress: Progress | None = None) -> int:
        """Of the tables of up to `pieces`. Returns the number of positions, or raises DatabaseError for a fault."""
        files = {material: file for material, file in self._shelf.files.items() if material.pieces <= pieces}
        for fault in self._shelf.faults():
            raise fault
        for material, file in files.items():
            for missing in material.successors() - files.keys():
                raise DatabaseError(table_path(self.folder, missing), "is missing")
            if not self._is_intact(material):
                raise damaged(file.path)
        whole = [material for material, file in files.items() if file.version == PLAIN]
        large = [material for material in files if material not in whole]
        memory = self.memory(max(small.memory_for(self.variant, whole), costs.estimate(self.variant, large, 1)[2]))
        meter = _Meter(self.variant, dict.fromkeys(files, 0), progress)
        small.WholeTables(self._shelf, self.threads).verify(whole, meter)
        self._verify_parts(large, memory, meter)
        return sum(file.positions for file in files.values())

    def _verify_parts(self, large: Sequence[Material], memory: int, meter: _Meter) -> None:
        schedule = Schedule(self.variant, large, lambda each: set(), memory - costs.OVERHEAD)
        tallies: dict[Material, dict[PartKey, Tally]] = {material: {} for material in large}
        with running(Checker(self.variant, self.folder, memory), schedule, self.threads, None) as results:
            for job, found in results:
                file = self._shelf.files[job.material]
                tallies[job.material] |= found
                if job.stint is None and total_tallies(job.material, tallies.pop(job.material)) != file.tallies:
                    raise DatabaseError(file.path, "counts its positions wrongly, so delete it")
                meter(job.material, schedule.finish(job))
