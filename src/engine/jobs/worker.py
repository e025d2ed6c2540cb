"""A worker process: it reads its work and then jobs from standard input, and answers each on standard output."""

import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

POLL_SECONDS = 0.2  # Windows cannot interrupt an endless wait.
CLOSE_SECONDS = 5.0
FROZEN_FLAG = "--job-worker"  # makes a worker of the Windows download's crownhead.exe


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # On Windows, whatever touches a pipe that is being read waits.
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
                    replies.write(_attempt(work, inbox.get(timeout=POLL_SECONDS)))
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
        threading.Timer(CLOSE_SECONDS, os._exit, (1,)).start()
        # Unlike interrupt_main, a real signal also ends a sleep.
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGINT)
        else:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
