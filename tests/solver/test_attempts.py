import pytest

from engine import Engine, Limits, pdn
from engine.solver.attempts import is_problem, rule_on, task_text

SHOT = '[GameType "21"] [FEN "W:W31,27,19:B17,12,5"]'


def ruling(text, *moves):
    (problem,) = pdn.read_text(text)
    board = problem.board()
    for move in moves:
        board.push(move)
    with Engine(problem.variant, hash_mb=8) as engine:
        verdict, reason, reply = rule_on(engine, problem, board, Limits(nodes=400_000))
    return verdict, reason.partition(".")[0], reply and str(reply)


@pytest.mark.parametrize(
    ("text", "task"),
    [
        (f'{SHOT} [Result "0-1"]', "White to play and win"),
        (f'{SHOT} [Result "1/2-1/2"] [White "White"] [Black "Red"]', "White to play and draw"),
        (f'{SHOT} [Result "1-0"]', "White to play, Black to win"),
        (f'{SHOT} [White "A composer"] 19-16', "White to play"),
        (f'{SHOT} [Event "White to move and draw"]', "White to play and draw"),
        (f'{SHOT} [Event "Study"] 19-16', None),
        (f"{SHOT} 19-16", None),
        (f'{SHOT} [White "Ann"] [Black "Ben"] {{White to play and win.}} 19-16', "White to play and win"),
        (f'{SHOT} [White "Ann"] [Black "Ben"] [Result "0-1"] 19-16', None),
        (SHOT, None),
        ('[FEN "W:W31-50:B1-20"] [Result "2-0"] 32-28', None),
        ('[FEN "W:W:B1"] [Result "1-0"]', None),
    ],
)
def test_what_is_a_problem_and_what_it_asks(text, task):
    (game,) = pdn.read_text(text)
    assert (task_text(game) if is_problem(game) else None) == task


def test_the_composers_line_is_defended_as_written_and_solved_at_its_end():
    problem = f"{SHOT} 19-16 12x19 27-23 19x26"
    assert ruling(problem, "19-16") == ("right", "is the solution's move", "12x19")
    assert ruling(problem, "19-16", "12x19", "27-23") == ("solved", "is the solution's move", "19x26")


def test_without_a_line_a_move_is_judged_by_what_it_achieves():
    problem = f'{SHOT} [Result "0-1"]'
    assert ruling(problem, "19-16") == ("right", "keeps the win", "12x19")
    assert ruling(problem, "19-16", "12x19", "31-26")[:2] == ("doubtful", "does not seem to win")
    assert ruling('[GameType "21"] [Result "0-1"] [FEN "W:WK27,K23:BK28,12"]', "27-24")[:2] == ("wrong", "does not win")
    assert ruling(problem, "19-16", "12x19", "27-23", "19x26", "31x13", "5-9", "13x6")[:2] == (
        "solved",
        "wins the game",
    )


def test_a_won_game_with_more_material_is_solved():
    problem = '[GameType "21"] [Result "0-1"] [FEN "W:W30,31,32:B26,18,4"]'
    assert ruling(problem, "30x14")[0] == "solved"


def test_a_problem_that_cannot_be_solved_is_called_so():
    verdict, reason, _ = ruling('[GameType "21"] [Result "0-1"] [FEN "W:WK1:BK32"]', "1-5")
    assert (verdict, reason) == ("wrong", "does not win, and nor does any other move")


def test_a_defender_who_moves_first_is_played_by_the_engine():
    problem = '[GameType "21"] [Result "0-1"] [FEN "B:W31,27,16:B17,12,5"]'
    assert ruling(problem) == ("right", "", "12x19")
    with pytest.raises(ValueError, match="White's move"):
        ruling(problem, "12x19")
