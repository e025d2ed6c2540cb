import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from endgame_support import contents
from match.playing import PAIR, SHALLOW, games_begun, play, refusal, saved_games, scripted, started
from match.watching import is_gone, wait_until
from support import CROWNHEAD, report

from engine import Board
from engine.endgame import Database
from engine.jobs import run_jobs
from engine.match import Match, MatchSettings

distributed = pytest.importorskip("distributed")


@contextmanager
def running_cluster(folder, worker_count, worker_environment=None):
    """The address of a real scheduler on loopback, its workers' processes, and its own."""
    contact = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments, env=None):
            loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *loopback, "--scheduler-file", str(contact)]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        worker = ("worker", "--no-nanny", "--nthreads", "1", "--local-directory", folder)
        workers = [start(*worker, env=worker_environment) for _ in range(worker_count)]
        wait_until(lambda: contact.exists() and contact.read_text(encoding="utf-8").rstrip().endswith("}"))
        address = json.loads(contact.read_text(encoding="utf-8"))["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(worker_count, timeout=120)
        yield address, workers, scheduler


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("dask"), 2) as running:
        yield running


def test_jobs_arrive_as_they_were_sent(cluster):
    with run_jobs(len, [(print, "not a task"), [1, 2, 3]], cluster=cluster[0]) as results:
        assert sorted(results) == [2, 3]


def test_an_unfit_engine_is_refused_and_no_engine_is_left(capsys, tmp_path, cluster):
    engines = ("--engine", scripted("none", tmp_path), "--engine", "cmd=no-such-program")
    assert "cannot start" in refusal(capsys, *engines, "--cluster", cluster[0])
    report, _ = play(capsys, *engines[:3], SHALLOW, "--games", 4, "--cluster", cluster[0])
    assert report["games"] == 4
    assert all(map(is_gone, started(tmp_path)))


def test_a_tuning_runs_on_the_cluster(capsys, cluster):
    tuning = ("--engine", "option.Hash=1", "--parameter", "FutilityMargin=60,0,200", "--depth", 2, "--games", 8)
    assert report(capsys, "tune", *tuning, "--cluster", cluster[0])["games"] == 8


def test_endgame_tables_are_the_same_though_a_worker_is_killed(tmp_path):
    board, alone = Board(fen="W:WK4,5,K15:BK1,16"), Database("american", tmp_path / "alone")
    alone.build(board)
    shared, told = Database("american", tmp_path / "shared"), []
    with running_cluster(tmp_path, 2) as (address, workers, _):

        def kill_one(material, done, total):
            told.append(material)
            if material.pieces == 5:
                workers[0].kill()

        shared.build(board, progress=kill_one, cluster=address)
    assert sum(material.pieces == 5 for material in told) >= 8
    assert contents(shared.folder) == contents(alone.folder)


def test_a_worker_without_the_package_gets_one_line(capsys, tmp_path):
    (tmp_path / "engine.py").write_text("raise ImportError('no engine here')", encoding="utf-8")
    (tmp_path / "dask").mkdir()
    with running_cluster(tmp_path / "dask", 1, os.environ | {"PYTHONPATH": str(tmp_path)}) as (address, _, _):
        assert "have this version of Crownhead?" in refusal(capsys, *PAIR, "--games", 2, "--cluster", address)


def test_losing_every_worker_ends_the_match_and_keeps_its_games(monkeypatch, tmp_path):
    monkeypatch.setattr("engine.jobs.cluster._UNMANNED_SECONDS", 0.2)
    match = Match(MatchSettings(PAIR[1::2], games=400))

    def kill_the_worker(record):
        time.sleep(0.3)  # It finishes another game, whose result must not be waited for.
        workers[0].kill()

    with running_cluster(tmp_path, 1) as (address, workers, _), pytest.raises(ConnectionError, match="lost all its"):
        match.play(tmp_path / "games.pdn", cluster=address, on_game=kill_the_worker)
    assert games_begun(tmp_path / "games.pdn") >= 1


def test_a_match_survives_the_loss_of_a_worker(capsys, tmp_path, cluster):
    address, workers, _ = cluster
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


@pytest.mark.slow
def test_losing_the_scheduler_ends_the_match_with_one_line(tmp_path):
    path = tmp_path / "out.pdn"
    with running_cluster(tmp_path, 1) as (address, _, scheduler):
        command = [*CROWNHEAD, "match", *PAIR, "--games", "5000", "--cluster", address, "--pdn", path]
        with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as match:
            try:
                wait_until(lambda: games_begun(path))
                scheduler.kill()
                _, error = match.communicate(timeout=120)
            finally:
                match.kill()
    assert match.returncode == 1 and len(error.splitlines()) == 1 and address in error, error
    assert saved_games(path)
