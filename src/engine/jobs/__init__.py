"""Runs jobs on local processes or a Dask cluster, and yields their results as they finish.

    with run_jobs(work, jobs, workers=4) as results:
        for result in results:
            ...

`work` is a picklable callable from an importable module (not `__main__`). Each worker process calls its own copy with
one job after another, so an object can keep engines running between jobs. Its `close` method, if any, is called last.
"""

import pickle
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing
from typing import TypeVar

from engine._support.checks import check_range
from engine._support.threads import usable_cores
from engine.jobs.cluster import run_on_cluster
from engine.jobs.pool import run_on_processes

__all__ = ["MAX_WORKERS", "run_jobs", "usable_cores"]

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_WORKERS = 1024


def run_jobs(
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    *,
    workers: int = 1,
    cluster: str | None = None,
) -> AbstractContextManager[Iterator[Result]]:
    """The results of `work(job)`, in the order in which they finish. Leaving the `with` block cancels the rest.

    `jobs` is read only as workers become free, so it may be endless. An iterator that has run out is asked again after
    each result, which may have made more jobs possible. A job's exception is raised to the caller.
    One worker means the calling process. `cluster` is the address of a Dask scheduler: each of its workers' threads
    then runs one job at a time, and a job may run twice if a worker is lost, though it gives one result.
    """
    check_range("the number of workers", workers, 1, MAX_WORKERS)
    if cluster is not None:
        return closing(run_on_cluster(pickle.dumps(work), iter(jobs), cluster))
    if workers > 1:
        return closing(run_on_processes(pickle.dumps(work), iter(jobs), workers))
    return closing(_run_here(work, jobs))


def _run_here(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
    try:
        for job in jobs:
            yield work(job)
    finally:
        getattr(work, "close", lambda: None)()
