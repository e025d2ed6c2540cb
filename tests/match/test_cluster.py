import json
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from match.playing import PAIR, SHALLOW, games_begun, play, refusal, saved_games, scripted, started
from match.watching import is_gone, wait_until

from engine.jobs import run_jobs
from engine.match import Match, MatchSettings

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The address of a real scheduler on loopback, and the processes of its two workers."""
    folder = tmp_path_factory.mktemp("dask")
    contact = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments):
            loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *loopback, "--scheduler-file", str(contact)]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", folder) for _ in range(2)]
        wait_until(lambda: contact.exists() and contact.read_text(encoding="utf-8").rstrip().endswith("}"))
        address = json.loads(contact.read_text(encoding="utf-8"))["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_jobs_arrive_as_they_were_sent(cluster):
    with run_jobs(len, [(print, "not a task"), [1, 2, 3]], cluster=cluster[0]) as results:
        assert sorted(results) == [2, 3]


def test_an_unfit_engine_is_refused_and_no_engine_is_left(capsys, tmp_path, cluster):
    engines = ("--engine", scripted("none", tmp_path), "--engine", "cmd=no-such-program")
    assert "cannot start" in refusal(capsys, *engines, "--cluster", cluster[0])
    report, _ = play(capsys, *engines[:3], SHALLOW, "--games", 4, "--cluster", cluster[0])
    assert report["games"] == 4
    assert all(map(is_gone, started(tmp_path)))


def test_a_match_survives_the_loss_of_a_worker(capsys, tmp_path, cluster):
    address, workers = cluster
    path, orphans = tmp_path / "cluster.pdn", []

    def kill_a_busy_worker(record):
        if not orphans and games_begun(path) >= 6:
            worker = next(each for each in map(psutil.Process, (worker.pid for worker in workers)) if each.children())
            orphans.extend(child.pid for child in worker.children())
            worker.kill()

    Match(MatchSettings(PAIR[1::2], games=40)).play(path, cluster=address, on_game=kill_a_busy_worker)
    play(capsys, *PAIR, "--games", 40, "--pdn", tmp_path / "local.pdn")
    assert saved_games(path) == saved_games(tmp_path / "local.pdn")
    assert orphans
    wait_until(lambda: all(map(is_gone, orphans)))
