import math

import pytest
from support import play, random_game, random_position

import engine
from engine import Board, Engine
from engine.solver import solve
from engine.solver.prover import Allowance, Prover


def proofs(player, board, attacker, nodes):
    prover, allowance = Prover(player, board, attacker), Allowance(nodes, math.inf)
    while allowance and prover.open_among(board.legal_moves):
        prover.work_on(board.legal_moves, allowance)
    return prover


def winner_within(board, plies):
    """By plain minimax. None if neither side can force a win so soon."""
    if outcome := board.outcome():
        return outcome.winner
    winners, mover = set(), board.turn
    for move in board.legal_moves if plies else ():
        board.push(move)
        winners.add(winner_within(board, plies - 1))
        board.pop()
    return mover if mover in winners else mover.opponent if winners == {mover.opponent} else None


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_proofs_agree_with_minimax_and_their_lines_end_in_the_win(variant, threads):
    player, checked = Engine(variant, 1, threads, endgame_pieces=0), 0
    endings = [random_game(variant, seed) for seed in range(5)]
    for board in endings * 3:
        board.pop()
    for board in endings + [random_position(variant, seed) for seed in range(25)]:
        if board.is_game_over() or len(board.legal_moves) > 12:
            continue
        for attacker in engine.Color:
            prover = proofs(player, board, attacker, 3000)
            for move, wins in prover.wins.items():
                winner = winner_within(play(board.copy(), str(move)), 2)
                assert wins is None or winner is None or wins == (winner is attacker), (board, move)
                if wins:
                    end = play(board.copy(), " ".join(map(str, prover.line_from(move))))
                    # Threads share the findings with no lock, so now and then one is lost and the line stops short.
                    assert end.outcome().winner is attacker if end.outcome() else threads > 1, (board, move)
                    checked += 1
    assert checked > 2


def test_a_win_that_the_count_forestalls_is_disproven():
    player, fen = Engine(hash_mb=1, endgame_pieces=0), "W:WK18,K9:BK10"
    assert True in proofs(player, Board(fen=fen), engine.Color.WHITE, 10**5).wins.values()
    hurried = Board(fen=fen, no_progress_moves=1)
    assert set(proofs(player, hurried, engine.Color.WHITE, 10**5).wins.values()) == {False}


def test_a_win_may_not_repeat_a_position_of_the_game_once_too_often():
    player = Engine(hash_mb=1, endgame_pieces=0)
    board = play(Board(fen="W:WK2,30:B19,K23"), "2-6 23-27 6-2 27-23 2-6 23-27 6-2")
    key = board.parse_move("27-23")
    assert proofs(player, board, board.turn, 10**4).wins[key] is False
    fresh = Prover(player, board.without_history(), board.turn)
    fresh.work_on([key], Allowance(10**4, math.inf))
    assert fresh.wins.get(key) is not False


def test_kings_that_only_go_round_in_circles_are_not_called_drawn():
    solution = solve(Engine(hash_mb=1, endgame_pieces=0), Board(fen="W:WK1:BK32"), nodes=20_000)
    assert (solution.value, solution.proven, solution.keys) == ("unknown", False, [])


def test_the_allowance_holds_where_captures_alone_branch_for_ever():
    fen = "W:WKa8,Kb8,Kc8,Ke8,Kf8,d6,Kf6,Kf5,Kd3,Kf3,Ka1,Kb1,Ke1:Bf7,a6,b6,c6,g6,e5,h5,d4,f4,a3,b3,c3,e3,g3,h3,f2"
    board, allowance = Board("turkish", fen), Allowance(500, math.inf)
    Prover(Engine("turkish", 1), board, board.turn).work_on(board.legal_moves, allowance)
    assert -50 < allowance.nodes <= 0


def test_a_deadline_ends_a_search_that_has_no_other_limit():
    prover, allowance = Prover(Engine(hash_mb=1, threads=2), Board(), engine.Color.BLACK), Allowance(math.inf, 0.02)
    prover.work_on(Board().legal_moves, allowance)
    assert not allowance and not prover.wins


def test_the_proof_search_proves_what_a_search_of_one_ply_cannot():
    board = Board("international", "W:W11,23,28,33,38,41,50:B10,13,20,27,34,36,45")
    solution = solve(Engine("international", 1, endgame_pieces=0), board, depth=1, nodes=100_000)
    assert (solution.value, solution.proven, [str(line.move) for line in solution.keys]) == ("win", True, ["28-22"])
    assert solution.keys[0].score.is_proven and len(solution.lines) == len(board.legal_moves)
