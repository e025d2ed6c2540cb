"""Python functions as players, and settings for each engine."""

import pytest
from match.playing import first_move, play, refusal

from engine import Limits, pdn
from engine.match import Match, MatchSettings

DEEP = "name=deep depth=4 option.Hash=1"


@pytest.mark.parametrize("concurrency", [1, 2])
def test_a_function_plays_and_its_match_resumes(tmp_path, concurrency):
    for games in (2, 4):
        match = Match(MatchSettings([first_move, DEEP], "russian", games=games, limits=Limits(movetime=1e-9)))
        found = match.play(tmp_path / "a.pdn", resume=games > 2, concurrency=concurrency)
    assert (found["losses"], found["engines"][0]["name"], found["engines"][0]["forfeits"]) == (4, "first_move", {})
    assert len(list(pdn.read(tmp_path / "a.pdn"))) == 4


def test_a_function_may_answer_in_text_and_spoil_its_board():
    def spoiler(board):
        return str(board.push(board.legal_moves[-1]))

    found = Match(MatchSettings([spoiler, first_move], games=2)).play()
    assert found["games"] == 2 and "illegal move" not in found["terminations"]


def test_an_illegal_move_forfeits_and_an_exception_reaches_the_programmer():
    assert Match(MatchSettings([lambda board: "1-32", DEEP], games=2)).play()["terminations"] == {"illegal move": 2}
    with pytest.raises(ZeroDivisionError):
        Match(MatchSettings([lambda board: 1 / 0, DEEP])).play()
    with pytest.raises(TypeError, match="must return a Move or its text, not NoneType"):
        Match(MatchSettings([lambda board: None, DEEP])).play()


def test_what_cannot_play_is_named():
    with pytest.raises(ValueError, match="other processes cannot import <lambda>"):
        Match(MatchSettings([lambda board: None, DEEP])).play(concurrency=2)
    with pytest.raises(TypeError, match="not int"):
        MatchSettings([3, DEEP])


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"openings": "start"}, r"a list, such as \['start'\]"),
        ({"sprt": "0,5"}, "must be a Sprt"),
        ({"resign": (400, 4)}, "must be a ResignRule"),
        ({"limits": Limits(tc="10+0.1")}, "must be a TimeControl"),
    ],
)
def test_a_setting_in_the_commands_spelling_is_named(setting, cause):
    with pytest.raises(TypeError, match=cause):
        MatchSettings([first_move, "depth=1"], **setting)


def test_each_gives_what_an_engine_does_not_have(capsys):
    each = "depth=1 level=easy option.Hash=1"
    own, shared = MatchSettings(["depth=2 option.level=hard", "name=b"], each=each).players
    assert (own.limits.depth, own.options) == (2, {"Hash": "1", "level": "hard"})
    assert (shared.limits.depth, shared.options) == (1, {"Hash": "1", "level": "easy"})
    found, _ = play(capsys, "--engine", "depth=2", "--engine", "name=b", "--each", each, "--games", 2)
    assert [(each["name"], each["limits"]) for each in found["engines"]] == [
        ("Crownhead depth=2", "depth=2"),
        ("b", "depth=1"),
    ]
    assert "for one engine" in refusal(capsys, "--engine", "", "--engine", "", "--each", "name=a")
