import pytest
from support import random_game

import engine
from engine.web.hops import choices, describe_move

TWO_WAYS = "W:W30:B26,25,18,17"


def by_square(board, route):
    return {choice.pop("square"): choice for choice in choices(board, route)}


def reachable(board, route):
    """The moves that picking hop after hop can end in."""
    for choice in choices(board, route):
        if choice["hop"]:
            yield from [choice] if "move" in choice else reachable(board, choice["route"])


def test_two_chains_with_the_same_ends_are_told_apart_by_their_first_hop():
    found = by_square(engine.Board("american", TWO_WAYS), [30])
    assert found == {
        14: {"hop": False},
        21: {"hop": True, "route": [30, 21, 14], "victims": [25, 17], "move": "30x21x14"},
        23: {"hop": True, "route": [30, 23, 14], "victims": [26, 18], "move": "30x23x14"},
    }


def test_a_shared_first_hop_leads_to_a_second_choice():
    board = engine.Board("american", "W:W30:B26,18,19")
    assert by_square(board, [30])[23] == {"hop": True, "route": [30, 23], "victims": [26]}
    assert by_square(board, [30])[16]["move"] == "30x23x16"
    assert sorted(by_square(board, [30, 23])) == [14, 16]


def test_a_round_trip_is_animated_the_way_it_was_entered():
    board = engine.Board("american", "W:WK22:B18,19,26,27")
    found = by_square(board, [22])
    assert found[15]["victims"] == [18, 19, 27, 26]
    assert found[31]["victims"] == [26, 27, 19, 18]
    assert found[15]["move"] == found[31]["move"]


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_hops_reach_every_legal_move_and_no_other(variant):
    for seed in range(2):
        board = random_game(variant, seed, 120)
        while board.move_stack:
            board.pop()
            origins = {move.origin for move in board.legal_moves}
            found = [choice for origin in origins for choice in reachable(board, [origin])]
            assert {choice["move"] for choice in found} == set(map(str, board.legal_moves))
            for choice in found + [describe_move(move) for move in board.legal_moves]:
                move = board.parse_move(choice["move"])
                assert sorted(choice["victims"]) == sorted(move.captured)
                assert len(choice["route"]) == 1 + max(1, len(move.captured))
