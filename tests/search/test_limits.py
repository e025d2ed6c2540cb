"""One Limits serves the engine, the coach and the players."""

import pytest

import engine
from engine import Board, Clock, Engine, Limits, coach
from engine.match import MatchSettings
from engine.protocols import TimeControl, open_player


@pytest.fixture
def player():
    with Engine(hash_mb=1) as player:
        yield player


def test_the_manuals_two_names_are_one_type():
    assert engine.protocols.Limits is Limits


def test_a_value_and_keywords_give_the_same_search(player):
    def nodes(*limits, **named):
        player.new_game()
        return player.search(Board(), *limits, **named).nodes

    assert nodes(Limits(depth=7)) == nodes(depth=7) == nodes(Limits(depth=2), depth=7) > nodes(depth=2)
    assert nodes(Limits(nodes=300), depth=50) == 300
    assert player.start(Board(), Limits(depth=3)).wait().depth == 3


@pytest.mark.parametrize("limits", [Limits(clock=Clock(0)), Limits(tc=TimeControl(0.001))])
def test_a_clock_is_heeded_by_the_engine_and_by_a_player(player, limits):
    """With no limit either would think for a second."""
    assert player.search(Board(), limits).nodes < 1000
    with open_player("option.Hash=1") as other:
        assert other.play(Board(), limits).nodes < 1000


def test_the_coach_takes_it(player):
    board = Board(fen="W:W27,31:B17,19")
    assert str(coach.hint(player, board, Limits(depth=8)).move) == "27-23"
    assert coach.judge_move(player, board, "31-26", Limits(depth=8)).mark == "??"
    assert coach.solve(player, Board(), Limits(depth=1)).lines[0].pv[1:] == ()


def test_a_text_is_no_time_control(player):
    with pytest.raises(TypeError, match="must be a TimeControl"):
        player.search(Board(), Limits(tc="10+0.1"))


def test_a_number_is_no_limit(player):
    with pytest.raises(TypeError, match="depth=10"):
        player.search(Board(), 10)


def test_a_match_takes_a_time_control_and_no_clock():
    with pytest.raises(ValueError, match="tc="):
        MatchSettings(["name=a", "name=b"], limits=Limits(clock=Clock(60)))
