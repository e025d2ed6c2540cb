"""The order of a build's jobs, and where they run."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from engine.endgame.building import costs
from engine.endgame.building.large import Done, Job, Worker
from engine.endgame.building.stints import Stint, divide
from engine.endgame.material import Material
from engine.jobs import run_jobs
from engine.jobs.pool import as_finished
from engine.variants import Variant


class _Table:
    def __init__(self, stints: Sequence[Stint], done: set[int]) -> None:
        self.stints, self.done = stints, done
        self.waiting: list[int | None] = [*(number for number in range(len(stints)) if number not in done), None]

    def is_ready(self, number: int | None) -> bool:
        return len(self.done) == len(self.stints) if number is None else self.stints[number].after <= self.done


class Schedule:
    """Gives out the jobs that can start, earliest first. When it has none, it may have more after `finish`.

    `done_before` names the stints of a table that need not be done. The jobs that are out need `memory` at most.
    """

    def __init__(
        self, variant: Variant, todo: Sequence[Material], done_before: Callable[[Material], set[int]], memory: float
    ) -> None:
        self._variant, self._done_before, self._memory = variant, done_before, memory
        self._left = {material: material.successors() for material in todo}
        self._tables: dict[Material, _Table] = {}
        self._needs: dict[Job, int] = {}

    def __iter__(self) -> Iterator[Job]:
        return self

    def __next__(self) -> Job:
        for material, successors in self._left.items():
            if successors.isdisjoint(self._left):
                if material not in self._tables:
                    self._tables[material] = _Table(divide(self._variant, material).stints, self._done_before(material))
                table = self._tables[material]
                for number in filter(table.is_ready, table.waiting):
                    pairs = [] if number is None else table.stints[number].pairs
                    need = max((costs.memory_for_parts(self._variant, pair) for pair in pairs), default=0)
                    if not self._needs or sum(self._needs.values()) + need <= self._memory:
                        table.waiting.remove(number)
                        self._needs[Job(material, number)] = need
                        return Job(material, number)
                    break
        raise StopIteration

    def finish(self, job: Job) -> float:
        """Returns the share of its table that is now done."""
        del self._needs[job]
        table = self._tables[job.material]
        if job.stint is None:
            del self._left[job.material], self._tables[job.material]
            return 1
        table.done.add(job.stint)
        return share_done(table.stints, table.done)


def share_done(stints: Sequence[Stint], done: set[int]) -> float:
    return sum(stints[number].work for number in done) / sum(stint.work for stint in stints)


@contextmanager
def running(worker: Worker, schedule: Schedule, threads: int, cluster: str | None) -> Iterator[Iterator[Done]]:
    """On one machine threads do the jobs, since they can share what they unpack."""
    if cluster is not None:
        with run_jobs(worker, schedule, cluster=cluster) as results:
            yield results
        return
    worker.open()
    with ThreadPoolExecutor(threads, "crownhead-table") as pool, closing(worker):
        yield as_finished(lambda job: pool.submit(worker, job), schedule, lambda: threads)
