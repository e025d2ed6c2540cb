"""Runs jobs on local processes or a Dask cluster, and yields their results as they finish.

    with run_jobs(work, jobs, workers=4) as results:
        for result in results:
            ...

`work` is a picklable callable from an importable module (not `__main__`). Each worker process calls its own copy with
one job after another, so an object can keep engines running between jobs. Its `close` method, if any, is called last.
"""

import _thread
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from itertools import islice
from typing import IO, Any, TypeVar

from engine.limits import check_range

__all__ = ["MAX_WORKERS", "run_jobs", "usable_cores"]

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_WORKERS = 1024
_JOBS_PER_WORKER = 2  # one running and one waiting, so that no worker idles while a result is handled
_POLL_SECONDS = 0.2  # Windows cannot interrupt an endless wait.
_CLOSE_SECONDS = 5.0
_CONNECT_SECONDS = 10.0
_ABANDONED_SECONDS = 20.0
_BOOTSTRAP = "import sys; sys.path[:] = sys.argv[1:]; from engine.jobs import _serve; _serve()"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    *,
    workers: int = 1,
    cluster: str | None = None,
) -> AbstractContextManager[Iterator[Result]]:
    """The results of `work(job)`, in the order in which they finish. Leaving the `with` block cancels the rest.

    `jobs` is read only as workers become free, so it may be endless. A job's exception is raised to the caller.
    One worker means the calling process. `cluster` is the address of a Dask scheduler: each of its workers' threads
    then runs one job at a time, and a job may run twice if a worker is lost, though it gives one result.
    """
    check_range("the number of workers", workers, 1, MAX_WORKERS)
    if cluster is not None:
        return closing(_run_on_cluster(pickle.dumps(work), iter(jobs), cluster))
    if workers > 1:
        return closing(_run_on_processes(pickle.dumps(work), iter(jobs), workers))
    return closing(_run_here(work, jobs))


def _run_here(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
    try:
        for job in jobs:
            yield work(job)
    finally:
        getattr(work, "close", lambda: None)()


def _as_finished(submit: Callable[[Any], Any], jobs: Iterator[Any], workers: Callable[[], int]) -> Iterator[Any]:
    """Keeps a few jobs per worker in flight. `submit` returns a future, of Dask or of the standard library."""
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
            future = finished.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            continue
        pending.remove(future)
        yield future.result()


def _run_on_processes(work: bytes, jobs: Iterator[Any], workers: int) -> Generator[Any, None, None]:
    with ThreadPoolExecutor(workers, "crownhead-job") as threads, closing(_Pool(work)) as pool:
        yield from _as_finished(lambda job: threads.submit(pool.run, job), jobs, lambda: workers)


class _WorkerProcess:
    """A child that runs one job at a time, and ends when its input does: on request, or because the parent died."""

    def __init__(self, work: bytes) -> None:
        self._unsent_work = work
        self._process = subprocess.Popen(
            [sys.executable, "-c", _BOOTSTRAP, *map(str, sys.path)],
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
            self._process.wait(_CLOSE_SECONDS + 1)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._replies.close()


class _Pool:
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


def _serve() -> None:
    """A worker process's whole life."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a job prints must not be taken for a reply.
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt, EOFError, BrokenPipeError):
        work = pickle.load(requests)
        try:
            threading.Thread(target=_read_jobs, args=(requests, inbox), daemon=True).start()
            while True:
                with suppress(queue.Empty):
                    replies.write(_attempt(work, inbox.get(timeout=_POLL_SECONDS)))
                    replies.flush()
        finally:
            signal.signal(signal.SIGINT, lambda *_: None)
            getattr(work, "close", lambda: None)()
    os._exit(0)  # An ordinary exit would try once more to flush a reply that nobody reads.


def _attempt(work: Callable[[Any], Any], job: object) -> bytes:
    try:
        return pickle.dumps((work(job), None, ""))
    except Exception as error:
        return pickle.dumps((None, error, traceback.format_exc()))


def _read_jobs(requests: IO[bytes], inbox: "queue.SimpleQueue[Any]") -> None:
    try:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                inbox.put(pickle.load(requests))
    finally:
        if hasattr(signal, "pthread_kill"):  # Unlike interrupt_main, this also ends a blocking call.
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        else:
            _thread.interrupt_main()
        threading.Timer(_CLOSE_SECONDS, os._exit, (1,)).start()


def _run_on_cluster(work: bytes, jobs: Iterator[Any], address: str) -> Generator[Any, None, None]:
    try:
        import distributed
    except ImportError:
        raise ValueError("a cluster needs Dask: pip install 'crownhead[cluster]'") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"no Dask scheduler answers at {address}: {error}") from None
    run_id = uuid.uuid4().hex

    def submit(job: object) -> Any:
        # As bytes, because Dask looks inside tuples and lists for tasks of its own.
        return client.submit(_run_on_dask_worker, run_id, work, pickle.dumps(job), pure=False)

    def threads() -> int:
        if client.status != "running":
            raise dask.comm.CommClosedError
        return max(1, sum(client.nthreads().values()))

    with _silenced("distributed.client"), client:  # It would log tracebacks of what is raised here in one line.
        try:
            yield from _as_finished(submit, jobs, threads)
        except dask.KilledWorker:
            raise ConnectionError(f"the cluster at {address} gave up a job whose workers kept dying") from None
        except (dask.comm.CommClosedError, dask.CancelledError):
            raise ConnectionError(f"lost the Dask scheduler at {address}") from None
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.run(_end_run, run_id, on_error="ignore")


@contextmanager
def _silenced(name: str) -> Iterator[None]:
    logger = logging.getLogger(name)
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


class _Lease:
    """A Dask worker's processes for one run. A client that is killed cannot end them, so they also end when idle."""

    def __init__(self, work: bytes) -> None:
        self.pool = _Pool(work)
        self.running = 0
        self.expiry: threading.Timer | None = None


_leases: dict[str, _Lease] = {}
_leases_lock = threading.RLock()


def _run_on_dask_worker(run_id: str, work: bytes, job: bytes) -> Any:
    """Jobs run in child processes here too: they can be cancelled, share no GIL, and end if the worker is killed."""
    with _leased_pool(run_id, work) as pool:
        return pool.run(pickle.loads(job))


@contextmanager
def _leased_pool(run_id: str, work: bytes) -> Iterator[_Pool]:
    with _leases_lock:
        lease = _leases.setdefault(run_id, _Lease(work))
        lease.running += 1
        if lease.expiry:
            lease.expiry.cancel()
    try:
        yield lease.pool
    finally:
        with _leases_lock:
            lease.running -= 1
            if not lease.running:
                lease.expiry = threading.Timer(_ABANDONED_SECONDS, _expire, (run_id,))
                lease.expiry.daemon = True
                lease.expiry.start()


def _end_run(run_id: str) -> None:
    """The closed pool stays until it expires, to refuse the run's jobs that are still queued."""
    with _leased_pool(run_id, b"") as pool:
        pool.close()


def _expire(run_id: str) -> None:
    with _leases_lock:
        if run_id in _leases and not _leases[run_id].running:
            _leases.pop(run_id).pool.close()
