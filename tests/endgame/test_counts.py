"""What is called proven holds under the draw counts."""

import random

import pytest
from endgame_support import random_ending
from exhaustive import Exhaustive
from support import play, report, variants_with_quick

from engine import VARIANTS, Board, Engine
from engine.coach import judge_move, solve
from engine.endgame import Database
from engine.variants import NO_COUNT

COUNTED = [name for name, each in VARIANTS.items() if each.material_rules or each.no_progress_moves < NO_COUNT]
WITH_IDLE_COUNT = [
    name for name in COUNTED if VARIANTS[name].no_progress_moves < NO_COUNT and name != "turkish-federation"
]
slow = pytest.mark.slow


def decisive_endings(database, pieces, total, no_progress_moves=None):
    """The longer half of a sample, since that is where counts run out."""
    rng, found = random.Random(pieces), []
    while len(found) < 2 * total:
        board = random_ending(database.variant, pieces, rng)
        # In dama, men that step sideways make the lines under a short count endless.
        is_endless = no_progress_moves and board.variant.orthogonal and sum(board.material[::2])
        if not (is_endless or board.is_game_over()) and (plies := database.probe(board).plies):
            found.append((plies, board.fen()))
    return [Board(database.variant, fen, no_progress_moves=no_progress_moves) for _, fen in sorted(found)[total:]]


def check_answers(database, boards, exhaustive):
    """Returns how many of the tables' wins are drawn."""
    player, drawn = Engine(database.variant, hash_mb=1), 0
    for board in boards:
        length, solution = exhaustive.length(board), solve(player, board, nodes=10**8)
        value = "draw" if length is None else database.probe(board).value
        assert (solution.value, solution.proven) == (value, True), board
        claimed = solution.lines[0].score.win_in
        assert claimed is None or abs(claimed) == length or sum(board.material) > 4, board
        assert database.is_in_time(board) == (length is not None), board
        drawn += length is None
    return drawn


@pytest.mark.parametrize("variant", COUNTED)
@pytest.mark.parametrize(
    ("pieces", "total"), [(3, 12), pytest.param(3, 300, marks=slow), pytest.param(4, 60, marks=slow)]
)
def test_the_tables_answer_as_an_exhaustive_search_does(built, variant, pieces, total):
    database = built(variant, pieces)
    check_answers(database, decisive_endings(database, pieces, total), Exhaustive(database))


@pytest.mark.parametrize(
    "variant", variants_with_quick("american", "turkish", "russian", "spanish", among=WITH_IDLE_COUNT)
)
@pytest.mark.parametrize("total", [60, pytest.param(400, marks=slow)])
def test_they_do_so_when_a_short_count_draws_many_wins(built, variant, total):
    database = built(variant, 3 if VARIANTS[variant].orthogonal else 4)
    boards = decisive_endings(database, min(database.pieces, 4), total, 1)
    assert check_answers(database, boards, Exhaustive(database, 1)) > 0


@pytest.mark.parametrize(("variant", "moves"), [("american", 6), ("russian", 2), ("frisian", None)])
def test_a_search_into_the_tables_proves_only_what_holds(built, variant, moves):
    database = built(variant, 4)
    exhaustive, proofs = Exhaustive(database, moves), 0
    player = Engine(variant, hash_mb=1, endgame_pieces=3)
    for board in decisive_endings(database, 4, 40, moves):
        score = player.search(board, nodes=30_000).score
        if score.is_proven:
            proofs += 1
            length = exhaustive.length(board)
            assert length is not None and abs(score.win_in or length) >= length, board
    assert proofs > 5


@pytest.mark.parametrize("variant", ["frisian", "frysk"])
@pytest.mark.parametrize("fen", ["W:WK2:BK31,K42", "B:WK6,K30:BK8,K31"])
def test_seven_moves_are_too_few_for_these_kings(capsys, built, variant, fen):
    solution = report(capsys, "solve", "--variant", variant, "--fen", fen)
    assert (solution["value"], solution["proven"]) == ("draw", True)
    board = Board(variant, fen)
    assert built(variant, 4).adjudicate(board) == (None, "endgame database")
    assert not Engine(variant, 1).search(board, movetime=0.001).score.is_proven
    for move in board.legal_moves:
        after = play(board.copy(), str(move))
        if Database(variant).adjudicate(after).winner is None:
            assert "?" not in judge_move(Engine(variant, 1), board, move, nodes=1000).mark


@slow
def test_larger_tables_do_not_turn_a_draw_into_a_win(built):
    database, board = built("frisian", 5), Board("frisian", "B:WK1,K28,K32:BK20,K39")
    solution = solve(Engine("frisian", 1), board, nodes=10**8)
    assert database.probe(board).value == "win" and (solution.value, solution.proven) == ("draw", True)


def test_a_win_that_has_not_been_checked_is_only_likely(built):
    built("russian", 4)
    board = Board("russian", "W:We3,a1,e1:BKf8")
    hurried, patient = (Engine("russian", 1).search(board, **limit).score for limit in ({"movetime": 0}, {"depth": 1}))
    assert (str(hurried), hurried.is_proven, hurried.win_in, hurried.expected) == ("likely win", False, None, 1)
    assert patient.is_proven


def test_a_win_that_must_repeat_a_position_once_too_often_is_a_draw(built):
    database = built("american", 4)
    board = play(Board(fen="W:WK2,30:B19,K23"), "2-6 23-27 6-2 27-23 2-6 23-27 6-2")  # Only 27-23 wins.
    assert database.is_in_time(board.without_history()) and database.is_in_time(board) is False
    assert Engine(hash_mb=1).search(board).score.value == 0


def test_a_proven_win_lists_proven_keys_only(capsys):
    found = report(capsys, "solve", "--variant", "russian", "--fen", "W:WKh8,g7,g3:Bd8,Ke1", "--nodes", 60000)
    assert (found["value"], found["proven"]) == ("win", True)
    assert "g3-f4" not in found["keys"] and all(line["win_in"] for line in found["lines"])


@pytest.mark.parametrize(("variant", "moves"), [("american", 1), ("russian", 1), ("frisian", None)])
def test_the_proof_search_settles_only_what_holds(built, variant, moves):
    database = built(variant, 4)
    exhaustive, player, settled = Exhaustive(database, moves), Engine(variant, 1, endgame_pieces=3), []
    for board in decisive_endings(database, 4, 30, moves):
        solution = solve(player, board, depth=1, nodes=30_000)
        if solution.proven:
            assert solution.value == ("draw" if exhaustive.length(board) is None else database.probe(board).value), (
                board
            )
            settled.append(solution.value)
    assert len(settled) > 10 and (moves is None or "draw" in settled)


def test_every_key_has_a_line_that_goes_on_through_the_tables(built):
    built("american", 4)
    board = Board(fen="W:W27,28,31,32:B17,19")
    keys = solve(Engine(hash_mb=1), board, nodes=50_000).keys
    ends = [play(board.copy(), " ".join(map(str, line.pv))) for line in keys]
    assert len(keys) > 1 and all(end.is_game_over() or end.ply > 30 for end in ends)
