"""Runs compiled work, which releases the GIL, on several threads."""

import os
from collections.abc import Callable, Iterable
from typing import TypeVar

from engine._support.checks import MAX_THREADS

Item = TypeVar("Item")
Result = TypeVar("Result")

SIGNAL_POLL_SECONDS = 0.05  # Windows cannot interrupt an endless wait.


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def all_threads() -> int:
    return min(usable_cores(), MAX_THREADS)


def map_in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, abandon: Callable[[], object] = lambda: None
) -> list[Result]:
    """The results in order. On Ctrl-C or an error, `abandon` must make the running calls return soon."""
    from concurrent.futures import ThreadPoolExecutor, wait

    with ThreadPoolExecutor(threads) as pool:
        try:
            results = []
            for job in [pool.submit(work, item) for item in items]:
                while not wait([job], SIGNAL_POLL_SECONDS).done:
                    pass
                results.append(job.result())
            return results
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            abandon()
            raise
