import re
import shlex
from collections import Counter

import pytest
from match.playing import DEEP, PAIR, SHALLOW, play, refusal, saved_games
from support import CROWNHEAD, variants_with_quick

from engine import pdn
from engine.cli import run
from engine.match import Match, MatchSettings
from engine.protocols import Limits


@pytest.mark.parametrize("variant", variants_with_quick("american", "turkish", "international", "russian", "frysk"))
def test_the_deeper_side_wins_and_the_file_agrees(capsys, tmp_path, variant):
    path = tmp_path / "out.pdn"
    engines = ("--engine", "name=deep depth=6 option.Hash=1", "--engine", SHALLOW)
    report, _ = play(capsys, *engines, "--variant", variant, "--games", 10, "--pdn", path)
    assert report["games"] == sum(report["terminations"].values()) == 10
    assert report["wins"] > report["losses"] and report["elo"] > 0 < report["elo_error"]
    games = list(pdn.read(path))
    winners = Counter()
    for game in games:
        winner, reason = game.end_board().outcome()
        assert (game.tags["Result"], game.tags["Termination"]) == (pdn.result_text(game.variant, winner), reason)
        assert re.fullmatch(r"[-+](\d+\.\d\d|W\d*)/\d+ \d+\.\d{4}s", game.nodes[-1].comment)
        winners[None if winner is None else game.player(winner)] += 1
    assert [winners[name] for name in ("deep", None, "shallow")] == [report[key] for key in ("wins", "draws", "losses")]
    for first, second in zip(games[::2], games[1::2], strict=True):
        assert (first.moves[:3], first.tags["White"]) == (second.moves[:3], second.tags["Black"])


def test_parallel_games_and_subprocess_engines_play_the_same_games(capsys, tmp_path):
    command = shlex.quote(shlex.join(CROWNHEAD))
    piped = ("--engine", f"{DEEP} cmd={command}", "--engine", f"name=shallow depth=1 cmd={command} proto=hub")
    play(capsys, *PAIR, "--games", 6, "--pdn", tmp_path / "here.pdn")
    play(capsys, *PAIR, "--games", 6, "--pdn", tmp_path / "parallel.pdn", "--concurrency", 2)
    assert saved_games(tmp_path / "parallel.pdn") == saved_games(tmp_path / "here.pdn")
    report, _ = play(capsys, *piped, "--games", 2, "--pdn", tmp_path / "piped.pdn")
    assert [engine["forfeits"] for engine in report["engines"]] == [{}, {}]
    assert len(saved_games(tmp_path / "piped.pdn")) == 2


@pytest.mark.parametrize(("options", "games"), [((), [6, 6, 6]), (("--gauntlet",), [6, 3, 3])])
def test_tournaments(capsys, options, games):
    arguments = [*PAIR, "--engine", SHALLOW, "--games", "3", *options]
    report, _ = play(capsys, *arguments)
    assert [engine["name"] for engine in report["engines"]] == ["deep", "shallow #2", "shallow #3"]
    assert [engine["games"] for engine in report["engines"]] == games
    assert sum(engine["wins"] - engine["losses"] for engine in report["engines"]) == 0
    assert report["engines"][0]["rating"] is None and "deep won every game" in report["notes"][0]
    assert run(["match", *arguments]) == 0
    row = next(line for line in capsys.readouterr().out.splitlines() if re.match(r"\d deep ", line))
    assert "{wins}/{draws}/{losses}".format(**report["pairings"][0]) in row


def test_an_sprt_stops_once_it_is_decided(capsys):
    strong = "depth=5 option.Hash=1"
    for engines, verdict in (((strong, SHALLOW), "H1"), ((SHALLOW, strong), "H0")):
        report, _ = play(capsys, "--engine", engines[0], "--engine", engines[1], "--sprt", "0,100")
        assert (report["sprt"]["result"], report["finished"]) == (verdict, True)
        assert report["games"] < 200


def test_repeated_games_are_pointed_out_and_never_fed_to_an_sprt(capsys):
    report, log = play(capsys, *PAIR, "--openings", "start", "--games", 4)
    assert "2 distinct games of 4" in log and len(report["warnings"]) == 1
    report, log = play(capsys, *PAIR, "--openings", "start", "--sprt", "0,5")
    assert (report["games"], report["sprt"]["result"], log) == (2, None, "")
    for varied in ("movetime=0.1", "tc=1", "depth=1 level=easy", "depth=1 option.Threads=2"):
        assert Match(MatchSettings([DEEP, varied], openings=["start"])).schedule.warning is None


def test_an_engines_own_limits_replace_the_matchs():
    own, shared = MatchSettings(["movetime=2", ""], limits=Limits(depth=3)).players
    assert (own.limits, shared.limits) == (Limits(movetime=2), Limits(depth=3))
    assert MatchSettings(["", ""]).players[0].limits == Limits(movetime=0.1)


def test_the_book_is_off_unless_asked_for(capsys, tmp_path):
    play(capsys, *PAIR, "--openings", "start", "--games", 1, "--pdn", tmp_path / "out.pdn")
    assert "/3 " in next(pdn.read(tmp_path / "out.pdn")).nodes[0].comment


def test_names_stay_text(capsys, tmp_path):
    name, path = '[red]a"] *\n[Result "0-0\x1b[2J \\ {é', tmp_path / "out.pdn"
    arguments = ["--engine", f"depth=1 name={shlex.quote(name)}", "--engine", DEEP, "--games", "1", "--pdn", str(path)]
    assert run(["match", *arguments]) == 0
    assert '[red]a"] *\\n[Result "0-0\\x1b[2J \\ {é vs deep' in capsys.readouterr().out
    (game,) = pdn.read(path)
    assert game.tags["Black"] == '[red]a"] * [Result "0-0\\x1b[2J \\ {é'
    assert play(capsys, *arguments, "--resume")[0]["games"] == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--games 0", "number of games"),
        ("--movetime nan", "move time"),
        ("--movetime 0", "move time"),
        ("--depth -1", "depth"),
        ("--margin -1", "margin"),
        ("--tc fast", "--tc"),
        ("--sprt 5,0", "--sprt"),
        ("--sprt 0,5 --engine depth=2", "two engines"),
        ("--resign 0", "--resign"),
        ("--draw score=x", "whole number"),
        ("--resume", "--pdn"),
        ("--openings three-move --variant russian", "neither a file nor a set"),
        ("--engine option.Hsah=1", "unknown option"),
        ("--engine cmd=no-such-program", "cannot start"),
        ("--pdn no/such/folder/out.pdn", "out.pdn"),
    ],
)
def test_mistakes_get_one_line(capsys, options, cause):
    assert cause in refusal(capsys, *PAIR, *options.split())


def test_one_engine_is_no_match(capsys):
    assert "--engine" in refusal(capsys, "--engine", DEEP)
