"""Worker processes on this machine.

The pools of the standard library, loky and Pebble either cannot cut a running job short and let it clean up, or leave
their workers behind when the parent is killed. A match needs both, so that no engine plays on for nobody.
"""

import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import islice
from typing import Any

from engine.jobs.worker import CLOSE_SECONDS, FROZEN_FLAG, POLL_SECONDS

_JOBS_PER_WORKER = 2  # one running and one waiting, so that no worker idles while a result is handled
_BOOTSTRAP = "import sys; sys.path[:] = sys.argv[1:]; from engine.jobs.worker import serve; serve()"


def as_finished(submit: Callable[[Any], Any], jobs: Iterator[Any], workers: Callable[[], int]) -> Iterator[Any]:
    """Keeps a few jobs per worker in flight. `submit` returns a future."""
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    pending: set[Any] = set()
    while True:
        for job in islice(jobs, max(0, _JOBS_PER_WORKER * workers() - len(pending))):
            future = submit(job)
            pending.add(future)
            future.add_done_callback(finished.put)
        if not pending:
            return
        try:
            future = finished.get(timeout=POLL_SECONDS)
        except queue.Empty:
            continue
        pending.remove(future)
        yield future.result()


def run_on_processes(work: bytes, jobs: Iterator[Any], workers: int) -> Generator[Any, None, None]:
    with ThreadPoolExecutor(workers, "crownhead-job") as threads, closing(Pool(work)) as pool:
        yield from as_finished(lambda job: threads.submit(pool.run, job), jobs, lambda: workers)


class _WorkerProcess:
    """A child that runs one job at a time, and ends when its input does: on request, or because the parent died."""

    def __init__(self, work: bytes) -> None:
        self._unsent_work = work
        self._process = subprocess.Popen(
            [sys.executable, *([FROZEN_FLAG] if hasattr(sys, "frozen") else ["-c", _BOOTSTRAP, *map(str, sys.path)])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl-C goes to the parent alone, which knows that the jobs it cuts short have no result.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout

    def run(self, job: object) -> Any:
        request, self._unsent_work = self._unsent_work + pickle.dumps(job), b""
        try:
            self._requests.write(request)
            self._requests.flush()
            result, error, trace = pickle.load(self._replies)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.cancel()
            raise ChildProcessError(f"a worker process ended with status {self._process.wait()}") from None
        if error is not None:
            raise error from ChildProcessError(trace)
        return result

    def cancel(self) -> None:
        with suppress(OSError):
            self._requests.close()

    def wait(self) -> None:
        try:
            self._process.wait(CLOSE_SECONDS + 1)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._replies.close()


class Pool:
    """As many worker processes as there are threads calling `run` at once."""

    def __init__(self, work: bytes) -> None:
        self._work = work
        self._lock = threading.Lock()
        self._started: list[_WorkerProcess] = []
        self._idle: list[_WorkerProcess] = []
        self._closed = False

    def run(self, job: object) -> Any:
        with self._lock:
            if self._closed:
                raise ChildProcessError("the jobs were cancelled")
            if not self._idle:
                self._started.append(_WorkerProcess(self._work))
                self._idle.append(self._started[-1])
            worker = self._idle.pop()
        try:
            return worker.run(job)
        finally:
            self._idle.append(worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._started:
            worker.cancel()
        for worker in self._started:
            worker.wait()
