import itertools
import os
import subprocess
import sys

import pytest
from jobs.sample_jobs import Counter
from match.watching import is_gone, wait_until

from engine.jobs import run_jobs


def states(folder):
    return {int(path.name): path.read_text(encoding="utf-8") for path in folder.iterdir()}


@pytest.mark.parametrize("workers", [1, 3])
def test_every_job_gives_one_result(workers):
    with run_jobs(abs, range(-50, 0), workers=workers) as results:
        assert sorted(results) == list(range(1, 51))


def test_one_worker_is_the_calling_process(tmp_path):
    with run_jobs(Counter(tmp_path), [0, 0]) as results:
        assert list(results) == [(os.getpid(), 1), (os.getpid(), 2)]
    assert states(tmp_path) == {os.getpid(): "closed"}


def test_workers_keep_their_state_and_close_it(tmp_path):
    with run_jobs(Counter(tmp_path), [0.01] * 10, workers=2) as results:
        calls = dict(sorted(results))
    assert sum(calls.values()) == 10
    assert states(tmp_path) == dict.fromkeys(calls, "closed")
    assert len(calls) == 2 and all(map(is_gone, calls))


def test_endless_jobs_are_read_lazily():
    jobs = itertools.count()
    with run_jobs(abs, jobs, workers=2) as results:
        assert len(list(itertools.islice(results, 10))) == 10
    assert next(jobs) <= 14


def test_leaving_cancels_running_jobs(tmp_path):
    with run_jobs(Counter(tmp_path), [0, 1000, 1000], workers=2) as results:
        next(results)
        wait_until(lambda: len(states(tmp_path)) == 2)
    assert list(states(tmp_path).values()) == ["closed", "closed"]


def test_a_jobs_exception_reaches_the_caller():
    with pytest.raises(ValueError, match="invalid literal"), run_jobs(int, ["1", "x"], workers=2) as results:
        list(results)


def test_a_worker_that_dies_is_reported():
    with pytest.raises(ChildProcessError, match="status 7"), run_jobs(os._exit, [7], workers=2) as results:
        list(results)


def test_workers_close_and_end_when_the_parent_is_killed(tmp_path):
    script = (
        f"import sys; sys.path[:] = {sys.path!r}\n"
        "from engine.jobs import run_jobs; from jobs.sample_jobs import Counter\n"
        f"with run_jobs(Counter({str(tmp_path)!r}), [1000] * 2, workers=2) as results: list(results)"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        try:
            wait_until(lambda: len(states(tmp_path)) == 2)
        finally:
            parent.kill()
    wait_until(lambda: all(map(is_gone, states(tmp_path))))
    assert list(states(tmp_path).values()) == ["closed", "closed"]
