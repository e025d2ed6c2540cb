import json
import signal
import subprocess
import sys

import psutil
import pytest
from match.playing import DEEP, PAIR, SHALLOW, games_begun, play, refusal, saved_games, scripted, started
from match.watching import is_gone, wait_until
from support import CROWNHEAD

from engine.match import Match, MatchSettings


def launch(*arguments):
    command = [*CROWNHEAD, "match", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")


def test_a_killed_match_resumes_with_no_game_lost_or_doubled(capsys, tmp_path):
    whole, broken = tmp_path / "whole.pdn", tmp_path / "broken.pdn"
    for _ in range(2):
        games = games_begun(broken) + 5
        with launch(*PAIR, "--games", 5000, "--concurrency", 2, "--pdn", broken, "--resume") as process:
            try:
                wait_until(lambda games=games: games_begun(broken) >= games)
                assert "another match" in refusal(capsys, *PAIR, "--pdn", broken, "--resume")
            finally:
                process.kill()
    total = max(saved_games(broken)) + 10
    resumed, _ = play(capsys, *PAIR, "--games", total, "--pdn", broken, "--resume")
    expected, _ = play(capsys, *PAIR, "--games", total, "--pdn", whole)
    assert saved_games(broken) == saved_games(whole)
    for key in ("games", "wins", "draws", "pentanomial", "elo", "terminations"):
        assert resumed[key] == expected[key]
    assert resumed["engines"][0]["mean_depth"] == expected["engines"][0]["mean_depth"]


def test_a_file_cut_short_resumes(tmp_path):
    settings = MatchSettings([DEEP, SHALLOW], games=2, openings=["start"], max_moves=2)
    path = tmp_path / "out.pdn"
    Match(settings).play(path)
    whole, expected = path.read_bytes(), saved_games(path)
    around_the_joint = range(whole.index(b"*") - 3, whole.index(b"*") + 30)
    for length in [*range(0, len(whole), 17), *around_the_joint, *range(len(whole) - 4, len(whole) + 1)]:
        path.write_bytes(whole[:length])
        replayed = []
        Match(settings).play(path, resume=True, on_game=replayed.append)
        assert len(replayed) == 2 - whole[:length].count(b"*")
        assert saved_games(path) == expected


def test_a_file_saved_again_on_windows_resumes(capsys, tmp_path):
    path = tmp_path / "out.pdn"
    play(capsys, *PAIR, "--games", 3, "--pdn", path)
    edited = b"\xef\xbb\xbf" + path.read_bytes().rstrip().replace(b"\n", b"\r\n")
    path.write_bytes(edited)
    assert play(capsys, *PAIR, "--games", 4, "--pdn", path, "--resume")[0]["games"] == len(saved_games(path)) == 4
    assert path.read_bytes().startswith(edited)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "--resume to go on"),
        ("--resume --seed 1", "a different --seed,"),
        ("--resume --variant russian", "a different --variant\n"),
        ("--resume --engine depth=2", "a different --engine\n"),
        ("--resume --sprt 0,5", "a different --sprt\n"),
        ("--resume --ponder", "a different --ponder\n"),
        ("--resume --max-moves 99", "a different --max-moves\n"),
        ("--resume --margin 3", "a different --margin\n"),
        ("--resume --games 1", "beyond --games 1"),
        ("--overwrite --engine cmd=no-such-program", "cannot start"),
    ],
)
def test_a_refusal_leaves_the_file_alone(capsys, tmp_path, options, cause):
    path = tmp_path / "out.pdn"
    play(capsys, *PAIR, "--games", 2, "--pdn", path)
    before = path.read_bytes()
    assert cause in refusal(capsys, *PAIR, "--pdn", path, *options.split())
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: b"my notes", "not written by"),
        (lambda text: text + b'[Event "Club"]\n1. 11-15 1-0', "game 3: it was not written by"),
        (lambda text: text + text, "round 1 is there twice"),
        (lambda text: text.replace(b"*", b"", 1), "game 1: it has no end"),
        (lambda text: text.replace(b'[Round "2"]', b'[Round "x"]'), "game 2: its Round"),
        (lambda text: text.replace(b'Settings "2 ', b'Settings "3 '), "later version"),
    ],
)
def test_other_files_are_not_resumed(capsys, tmp_path, damage, cause):
    path = tmp_path / "out.pdn"
    play(capsys, *PAIR, "--games", 2, "--pdn", path)
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert cause in refusal(capsys, *PAIR, "--pdn", path, "--resume")
    assert path.read_bytes() == damaged
    play(capsys, *PAIR, "--games", 1, "--pdn", path, "--overwrite")
    assert list(saved_games(path)) == [1]


def test_a_decided_sprt_stays_decided(capsys, tmp_path):
    arguments = (*PAIR, "--sprt", "0,150", "--pdn", tmp_path / "out.pdn")
    first, again = play(capsys, *arguments)[0], play(capsys, *arguments, "--resume")[0]
    assert (again["games"], again["sprt"]) == (first["games"], first["sprt"])


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("concurrency", [1, 2])
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_no_process_outlives_a_stopped_match(tmp_path, stop, concurrency):
    engines = ("--engine", scripted("stall", tmp_path), "--engine", SHALLOW)
    with launch(
        *engines, "--tc", 600, "--concurrency", concurrency, "--pdn", tmp_path / "out.pdn", "--json"
    ) as process:
        try:
            wait_until(lambda: len(started(tmp_path)) == 2 * concurrency)
            family = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
            process.send_signal(getattr(signal, stop))
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    wait_until(lambda: all(map(is_gone, family)))
    if stop == "SIGINT":
        assert (process.returncode, json.loads(out)["games"], json.loads(out)["finished"]) == (130, 0, False)
        assert "run the same command with --resume" in err and "Traceback" not in err
