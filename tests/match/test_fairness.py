"""What would make a match unfair is refused before it, or pointed out after it."""

import re
from pathlib import Path

import pytest
from match.playing import PAIR, SHALLOW, play, refusal, scripted
from support import CROWNHEAD, refused, report

from engine import Board, Clock, Color, Outcome
from engine.match.adjudication import PositionJudge
from engine.protocols import EngineRefusedError, open_player

HUB = f"""cmd='"{CROWNHEAD[0]}" -m engine hub'"""
KING_RUN = "W:WK46,45,50:B3,4,5,15:+0+346"


def test_hub_gets_all_its_limits_on_one_line(capsys, tmp_path):
    options = ("--variant", "international", "--depth", 2, "--nodes", 9999, "--tc", "9+1", "--max-moves", 8)
    found, _ = play(capsys, "--engine", HUB, "--engine", "name=own", *options, "--games", 1, "--log", tmp_path / "log")
    levels = re.findall(r"> level.*", (tmp_path / "log").read_text())
    assert levels and all(re.fullmatch(r"> level depth=2 nodes=9999 time=\S+ inc=1.0000", line) for line in levels)
    assert (found["engines"][0]["mean_depth"], found["warnings"]) == (2, [])


@pytest.mark.parametrize(("seconds", "level"), [(60, "move-time=0.0100"), (0.1, "move-time=0.0100 time=0.1000")])
def test_hub_is_told_of_a_clock_beside_a_move_time_only_when_it_runs_low(seconds, level):
    with open_player(f"{HUB} movetime=0.01", "international") as player:
        player.play(Board("international"), clock=Clock(seconds))
        assert f"> level {level}" in player.dialogue


@pytest.mark.parametrize(("fault", "limit"), [("none", "depth=6"), ("late", "movetime=0.01")])
def test_an_engine_that_goes_past_its_limit_is_named_also_after_a_resume(capsys, tmp_path, fault, limit):
    arguments = ("--engine", f"{scripted(fault, tmp_path)} {limit}", "--engine", SHALLOW, "--games", 1, "--margin", 9)
    for _ in range(2):
        (warning,) = play(capsys, *arguments, "--pdn", tmp_path / "out.pdn", "--resume")[0]["warnings"]
        assert f"went past its limit of {limit}" in warning


def test_a_kings_run_is_refused_where_hub_cannot_tell_of_it(capsys, tmp_path):
    (tmp_path / "run.txt").write_text(KING_RUN)
    options = ("--variant", "frisian", "--openings", tmp_path / "run.txt", "--games", 2, "--max-moves", 3)
    assert "king's steps" in refusal(capsys, "--engine", HUB, "--engine", SHALLOW, *options)
    assert play(capsys, *PAIR, *options)[0]["games"] == 2
    with open_player(HUB, "frisian") as player, pytest.raises(EngineRefusedError, match="king's steps"):
        player.play(Board("frisian", KING_RUN))


def test_a_frisian_game_that_goes_round_in_circles_is_adjudicated():
    board = Board("frisian", "W:WK26,K48:BK3,K25")
    judge, verdicts = PositionJudge(board.variant, None, False), []
    for move in ["26-31", "3-8", "31-26", "8-3"] * 2:
        board.push(move)
        verdicts.append(judge.verdict(board))
    assert verdicts == [None] * 7 + [Outcome(None, "adjudicated repetition")] and board.turn is Color.WHITE


@pytest.mark.parametrize("parameter", ["FutilityMargin=490,50,900,1", "FutilityMargin=9,-5,99,1", "Hash=2.0,1.0,4.0"])
def test_a_tuning_beyond_an_options_range_plays_no_game(capsys, tmp_path, parameter):
    engine = HUB.replace("hub", "uci --tuning")
    arguments = ("--engine", engine, "--parameter", parameter, "--depth", 1, "--state", tmp_path / "state")
    assert f"needs {parameter.split('=')[0]} to be" in refused(capsys, "tune", *arguments)
    assert not any(tmp_path.iterdir())


def test_games_of_another_version_are_pointed_out(capsys, tmp_path):
    path = tmp_path / "out.pdn"
    play(capsys, *PAIR, "--games", 2, "--pdn", path)
    assert not play(capsys, *PAIR, "--games", 3, "--pdn", path, "--resume")[0]["warnings"]
    path.write_text(re.sub(r'\[Crownhead ".*"', '[Crownhead "9.9"', path.read_text(), count=1))
    found, log = play(capsys, *PAIR, "--games", 4, "--pdn", path, "--resume")
    assert "Crownhead 9.9" in log and "Crownhead 9.9" in found["warnings"][0]


def test_a_match_and_the_rating_list_of_its_games_agree(capsys, tmp_path):
    engines = [word for depth in (2, 3, 4) for word in ("--engine", f"depth={depth} option.Hash=1")]
    played, _ = play(capsys, *engines, "--games", 12, "--pdn", Path(tmp_path, "out.pdn"))
    ratings = [
        {each["name"]: (round(each["rating"], 3), round(each["rating_error"], 3)) for each in found["engines"]}
        for found in (played, report(capsys, "rate", tmp_path / "out.pdn"))
    ]
    assert ratings[0] == ratings[1]
