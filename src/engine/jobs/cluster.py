"""Runs jobs on the workers of a Dask cluster."""

import logging
import math
import pickle
import threading
import time
import uuid
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from engine._support.text import printable
from engine.errors import how_to_install
from engine.jobs.pool import Pool, as_finished

_CONNECT_SECONDS = 10.0
_ABANDONED_SECONDS = 20.0
_UNMANNED_SECONDS = 60.0  # time for lost workers to be replaced


class _NoWorkersLeft(Exception):
    pass


def run_on_cluster(work: bytes, jobs: Iterator[Any], address: str) -> Generator[Any, None, None]:
    try:
        import distributed
    except ImportError:
        raise ValueError(f"a cluster needs Dask: {how_to_install('distributed')}") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"no Dask scheduler answers at {address}: {error}") from None
    run_id, failure, last_manned = uuid.uuid4().hex, None, math.inf

    def run(*arguments: Any) -> Any:
        """Being local, this travels as code. A name that a worker cannot import would end that worker."""
        from engine.jobs.cluster import _run_on_dask_worker

        return _run_on_dask_worker(*arguments)

    def submit(job: object) -> Future[Any]:
        # As bytes, because Dask looks inside tuples and lists for tasks of its own.
        return _fetched(client.submit(run, run_id, work, pickle.dumps(job), pure=False))

    def threads() -> int:
        nonlocal last_manned
        if client.status != "running":
            raise dask.comm.CommClosedError
        if count := sum(client.nthreads().values()):
            last_manned = time.monotonic()
        elif time.monotonic() - last_manned > _UNMANNED_SECONDS:
            raise _NoWorkersLeft
        return max(1, int(count))

    # It would log tracebacks of what is raised here in one line.
    with _silenced("distributed"), _silenced("distributed.client"), client:
        try:
            for result, failure in as_finished(submit, jobs, threads):
                if failure is not None:
                    break
                yield result
        except _NoWorkersLeft:
            raise ConnectionError(f"the cluster at {address} has lost all its workers") from None
        except dask.KilledWorker:
            raise ConnectionError(f"the cluster at {address} gave up a job whose workers kept dying") from None
        except (dask.comm.CommClosedError, dask.CancelledError):
            raise ConnectionError(f"lost the Dask scheduler at {address}") from None
        except Exception as error:  # Dask has many ways to say that a machine cannot load a job.
            cause = printable(" ".join(str(error).split())[:200])
            advice = "does every machine, the scheduler too, have this version of Crownhead?"
            raise ConnectionError(f"the cluster at {address} cannot run a job ({cause}): {advice}") from None
        finally:
            if client.status == "running":
                with suppress(Exception):
                    client.run(_end_run, run_id, on_error="ignore")
    if failure is not None:
        raise failure


def _fetched(remote: Any) -> Future[Any]:
    """Dask's future is done while the result is still on a worker. If that one is lost, asking waits for another."""
    local: Future[Any] = Future()

    def fetch() -> None:
        try:
            local.set_result(remote.result())
        except BaseException as error:
            local.set_exception(error)

    # Dask has one thread for the callbacks of the whole process, so none may wait in it.
    remote.add_done_callback(lambda _: threading.Thread(target=fetch, daemon=True).start())
    return local


@contextmanager
def _silenced(name: str) -> Iterator[None]:
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)


class _Lease:
    """A Dask worker's processes for one run. A client that is killed cannot end them, so they also end when idle."""

    def __init__(self, work: bytes) -> None:
        self.pool = Pool(work)
        self.running = 0
        self.expiry: threading.Timer | None = None


_leases: dict[str, _Lease] = {}
_leases_lock = threading.RLock()


def _run_on_dask_worker(run_id: str, work: bytes, job: bytes) -> tuple[Any, Exception | None]:
    """Jobs run in child processes here too: they can be cancelled, share no GIL, and end if the worker is killed."""
    with _leased_pool(run_id, work) as pool:
        try:
            return pool.run(pickle.loads(job)), None
        except Exception as error:  # As a value, so that what Dask raises is always the cluster's own trouble.
            return None, error


@contextmanager
def _leased_pool(run_id: str, work: bytes) -> Iterator[Pool]:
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
