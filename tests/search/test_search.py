import time
from functools import partial

import pytest
from support import play, random_game, random_position

import engine
from engine import Board, Score
from engine._alphabeta.tuning import PARAMETERS, tuned_values
from engine.workbench import Bench, attempts, bare_engine, bench_positions

WIN = Score.from_win_in(1).value + 1
# A change to the search or the weights changes these, and must come with a match that justifies it.
Engine = partial(engine.Engine, endgame_pieces=0)  # Tables would answer the small endings in the search's place.
SIGNATURES = {
    "american": 62_862,
    "turkish": 208_261,
    "turkish-federation": 203_844,
    "international": 111_213,
    "russian": 69_075,
    "brazilian": 55_875,
    "italian": 87_337,
    "spanish": 88_157,
    "czech": 82_987,
    "pool": 60_153,
    "killer": 113_689,
    "breakthrough": 108_264,
    "antidraughts": 74_976,
    "frisian": 166_228,
    "frysk": 55_150,
}


def minimax(player, board, depth, ply=0):
    """To depth 4, within which only the root can recur, and that is no draw."""
    moves = board.legal_moves
    if not moves:
        return WIN - ply - 1 if board.outcome().winner is board.turn else ply - WIN
    if ply and board.outcome():
        return 0
    if depth <= 0 and not moves[0].is_capture:
        return player.evaluate(board).value
    scores = []
    for move in moves:
        board.push(move)
        scores.append(-minimax(player, board, depth - 1, ply + 1))
        board.pop()
    return max(scores)


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_without_selectivity_the_search_is_minimax(variant):
    player = Engine(variant, hash_mb=1, selective=False)
    boards = [Board(variant, random_game(variant, seed, 6 + 5 * seed).fen()) for seed in range(12)]
    for board in filter(lambda board: not board.outcome(), boards + [random_position(variant, n) for n in range(12)]):
        depth = max(each for each in range(1, 7) if each == 1 or board.perft(each) < 6000)
        player.new_game()
        assert player.search(board, depth=min(depth, 4)).score.value == minimax(player, board, min(depth, 4)), board


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_every_line_of_multipv_has_its_minimax_score(variant):
    board, player = Board(variant, random_game(variant, 1, 8).fen()), Engine(variant, hash_mb=1, selective=False)
    lines = player.search(board, depth=3, multipv=256).lines
    assert {line.move for line in lines} == set(board.legal_moves)
    assert [line.score for line in lines] == sorted((line.score for line in lines), reverse=True)
    for line in lines:
        assert line.score.value == -minimax(player, play(board.copy(), str(line.move)), 2, 1)


@pytest.mark.parametrize(("variant", "signature"), SIGNATURES.items())
def test_bench_signature(variant, signature):
    boards = [board for _, board in bench_positions(variant)]
    assert Bench.of(attempts(bare_engine(), boards, engine.Limits(depth=10))).nodes == signature


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_a_node_limit_is_exact_and_repeats(variant):
    player, board = Engine(variant, hash_mb=1), random_game(variant, 2, 4)
    first = player.search(board, nodes=30_000)
    player.search(Board(variant), depth=6)
    player.new_game()
    assert player.search(board, nodes=30_000)._replace(seconds=0) == first._replace(seconds=0)
    assert first.nodes == 30_000


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_the_principal_variation_is_legal(variant):
    player = Engine(variant, hash_mb=1)
    for seed in range(30):
        board = random_position(variant, seed)
        result = player.search(board, nodes=3000)
        assert bool(result.pv) == bool(board.legal_moves)
        assert play(board, " ".join(map(str, result.pv))).move_stack == list(result.pv)


def test_win_distances_count_down_through_the_table():
    board, player = Board("international", "W:WK42:B22"), Engine("international", hash_mb=1)
    for plies in (7, -6, 5, -4, 3, -2, 1):
        result = player.search(board, depth=20)
        assert result.score.win_in == plies
        board.push(result.move)
    result = player.search(board, depth=5)
    assert (result.move, result.score.win_in) == (None, 0)


def test_a_lost_side_takes_a_repetition_from_the_games_history():
    fen = "W:WK29:BK4,K3,K2"
    board = play(Board("american", fen), "29-25 4-8 25-29 8-4 29-25 4-8 25-29 8-4")
    player = Engine(hash_mb=1)
    assert player.search(Board("american", fen), depth=8).score.value < -100
    player.new_game()
    assert player.search(board, depth=8).score.value == 0


def test_the_search_sees_the_no_progress_count_and_plays_on_past_it():
    board = Board("american", "W:WK29:BK4,K3,K2", no_progress_moves=2)
    assert Engine(hash_mb=1).search(board, depth=8).score.value == 0
    board = play(Board("american", "W:WK22:BK11,K3", no_progress_moves=2), "22-17 3-7 17-22 7-10 22-18 11-15")
    assert board.outcome().reason == "no progress"
    assert Engine(hash_mb=1).search(board, depth=4).move.is_capture


def test_a_win_in_the_table_does_not_outlive_the_move_count():
    fen, player = "W:WK18,K9:BK10", Engine(hash_mb=1)
    assert player.search(Board(fen=fen), depth=12).score.win_in == 7
    assert not player.search(Board(fen=fen, no_progress_moves=3), depth=12).score.is_proven


def test_a_score_in_the_table_does_not_outlive_the_move_count():
    fen, player = "W:WK10,K3,K1:BK23,K8", Engine(hash_mb=1)
    assert player.search(Board(fen=fen), depth=12).score.value > 100
    assert player.search(Board(fen=fen, no_progress_moves=3), depth=12).score.value == 0
    assert player.search(Board(fen=fen), depth=12).score.value > 100


def test_the_score_falls_to_a_draw_as_a_games_count_runs_out():
    board, player = Board(fen="W:WK10,K1:BK27", no_progress_moves=11), Engine(hash_mb=1)
    assert player.search(board, depth=14).score.value > 100
    play(board, "1-5 27-32 5-9 32-28 9-13 28-24 13-17 24-20 17-13 20-24 13-9 24-28 9-5 28-32 5-1 32-27")
    assert abs(player.search(board, depth=12).score.value) < 20  # White may give up a king instead.


def test_a_search_that_is_cut_short_proves_nothing_new():
    board, player = Board("international", "W:WK12:BK10,27,K39"), Engine("international", hash_mb=1)
    for nodes in range(20, 3000, 7):
        player.new_game()
        reports = []
        result = player.search(board, nodes=nodes, on_info=reports.append)
        assert not result.score.is_proven
        assert len(reports) == 1 or (result.score, result.depth) == (reports[-2].score, reports[-2].depth)


def test_the_only_move_is_played_at_once_in_a_game_and_analysed_otherwise():
    forced, player = Board(fen="B:W18,21,23-32:B1-10,12,15"), Engine(hash_mb=1)
    assert player.search(forced, movetime=600, depth=10).depth == 10
    assert player.search(Board(), movetime=600, depth=10, searchmoves="11-15").depth == 10
    assert player.search(forced, movetime=600, depth=10, in_game=True).depth == 6
    assert player.search(forced, clock=engine.Clock(60_000), depth=10).depth == 6


def test_helper_threads_keep_to_the_depth():
    def dawdle(_):
        time.sleep(0.05)

    assert Engine(hash_mb=1, threads=16).search(Board(), depth=2, on_info=dawdle).nodes < 16 * 100


def test_tuned_numbers_are_options():
    def nodes(**options):
        return Engine(hash_mb=1, **options).search(Board(), depth=9).nodes

    shipped = tuned_values(engine.get_variant("american").search_tuning)
    assert nodes(**shipped) == nodes() < nodes(ReductionFullMoves=64) / 1.5
    assert all(each.low <= shipped[each.name] <= each.high for each in PARAMETERS)


def test_it_finds_a_combination():
    board = play(Board("international"), "33-28 18-22 31-27 22x31 36x27 19-24 39-33")
    assert Engine("international", hash_mb=1).search(board, depth=8).score.value < 60
    board = play(Board("international"), "32-28 18-23 37-32")
    result = Engine("international", hash_mb=1).search(board, depth=8)
    assert (str(result.move), result.score.value > 100) == ("23-29", True)


def test_the_position_with_the_most_moves_is_searched():
    fen = "W:WKa8,Kb8,Kc8,Ke8,Kf8,d6,Kf6,Kf5,Kd3,Kf3,Ka1,Kb1,Ke1:Bf7,a6,b6,c6,g6,e5,h5,d4,f4,a3,b3,c3,e3,g3,h3,f2"
    assert Engine("turkish", hash_mb=1).search(Board("turkish", fen), depth=3).score.value > 200


def test_the_deepest_search_stays_within_its_stacks():
    result = Engine(hash_mb=1).search(
        Board("american", "W:WK29:BK4", no_progress_moves=1000), depth=100, nodes=2_000_000
    )
    assert result.depth > 30
