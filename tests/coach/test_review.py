"""Where a game slipped, the exercises that come of it, and its combinations as puzzles."""

import pytest
from support import play, report

from engine import Board, Color, Engine, Limits, coach, pdn

TRAP = "1. 32-28 18-23 2. 37-32"
SHOT = "23-29 3. 34x23 17-22 4. 28x17 19x26"


def outplayed(variant, seed):
    """A game that a sound but shallow player loses to a deep one, by no great blunder."""
    board = Board(variant)
    with Engine(variant, 1, level="hard", seed=seed) as weak, Engine(variant, 1) as strong:
        while not board.is_game_over():
            is_strong = board.turn is Color.WHITE
            result = strong.search(board, nodes=30_000) if is_strong else weak.search(board)
            if is_strong and result.score.expected > 0.9:
                return pdn.Game.from_board(board, {"Result": pdn.result_text(board.variant, Color.WHITE)})
            board.push(result.move)
    return None


@pytest.mark.parametrize("variant", ["american", "international"])
def test_a_lost_game_always_has_a_slip_however_little_is_searched(variant):
    games = list(filter(None, (outplayed(variant, seed) for seed in range(1, 5))))
    assert games
    for game in games:
        analysis = coach.analyse_game(game, nodes=1000)
        (slip,) = (move for move in analysis.moves if move.is_slip)
        assert slip.board.turn is Color.BLACK and slip.judgement.better and slip.text[:-2] in analysis.conclusion
        assert "This is where the game slipped." in pdn.write_game(analysis.annotated())


def test_later_knowledge_counts():
    """Two plies see nothing of the shot, but the game goes on to show it."""
    game = next(pdn.read_text(f"{TRAP} {SHOT} 5. 41-37 11x22"))
    with Engine("international", 1) as engine:
        assert not coach.judge_move(engine, list(game.walk())[2][0], "37-32", depth=1).mark
    assert coach.analyse_game(game, depth=1).moves[2].judgement.mark == "??"


def test_a_win_after_a_draw_by_repetition_proves_nothing_before_it():
    there_and_back = "1-5 32-28 5-1 28-32 " * 2
    game = next(pdn.read_text(f'[FEN "B:WK32,K14:BK1"] {there_and_back} 1-6 32-28 6-10 14x7', "american"))
    moves = coach.analyse_game(game, depth=2).moves
    assert moves[8].judgement.played.score.is_proven and moves[7].judgement.played.score.value == 0


def test_a_game_that_was_lost_off_the_board_blames_no_move():
    analysis = coach.analyse_game(next(pdn.read_text('[Result "0-2"] 1. 32-28 19-23 0-2')), depth=6)
    assert analysis.slip is None and analysis.conclusion.startswith("No move lost the game for White")
    assert analysis.annotated().nodes[-1].remark == analysis.conclusion


def test_an_answer_as_bad_as_the_blunder_is_wrong_and_the_shown_one_is_right():
    board = Board("american", "B:W17,21,22,23,27,28,29,30,31,32:B1,2,3,5,6,10,11,14,15,16")
    exercise = coach.Exercise(board, "16-20", "6-9", 0.3)
    assert [exercise.judge(move).is_right for move in ("15-19", "16-20", exercise.solution().move)] == [
        False,
        False,
        True,
    ]
    assert exercise.judge("15-19") == exercise.judge("15-19") and "6-9" not in exercise.judge("15-19").reason


def test_another_good_move_is_right_too():
    exercise = coach.analyse_game(next(pdn.read_text(TRAP)), depth=8).moves[2].exercise
    other = "38-32" if str(exercise.better) == "33-29" else "33-29"
    assert exercise.judge(other).is_right
    wrong = exercise.judge("28-22")
    assert (wrong.is_right, str(wrong.punishment)) == (False, "17x28") and wrong.reason.startswith("allows 17x28")


GAMES = f"""
[Event "played"] {TRAP} {SHOT} *
[Event "again"] {TRAP} 12-18 *
[Event "trades"] 1. 32-28 19-23 2. 28x19 14x23 3. 33-28 23x32 4. 37x28 *
[Event "missed"] [FEN "W:W27,29,30,31:B1,3,17,19"] [GameType "21"] 12... 29-25 1-5 13. 30-26 *
[Event "two ways"] [FEN "W:W27,29,30,31,32:B17,19"] [GameType "21"] 1... 27-23 19x26 2. 31x13 *
"""


def test_puzzles_are_shots_with_one_solution_and_each_is_set_once(capsys, tmp_path):
    (tmp_path / "in.pdn").write_text(GAMES)
    found = report(capsys, "analyse", tmp_path / "in.pdn", "--depth", 8, "--puzzles", tmp_path / "out.pdn")
    played, missed = pdn.read(tmp_path / "out.pdn")
    assert (found["puzzles"], played.tags["Event"], missed.tags["Event"]) == (2, "played", "missed")
    assert played.board() == play(Board("international"), "32-28 18-23 37-32")
    assert (" ".join(map(str, played.moves)), played.white_lead) == ("23-29 34x23 17-22 28x17 19x28x37x26", -1)
    assert (str(missed.moves[0]), missed.first_number, missed.comment) == ("27-23", 12, "White to play and win.")
    assert "missed this, and played 12... 29-25" in missed.nodes[-1].comment


def test_puzzles_go_on_after_an_interruption(tmp_path):
    def press_ctrl_c(analysis):
        raise KeyboardInterrupt

    (tmp_path / "in.pdn").write_text(GAMES)
    arguments = {"file": tmp_path / "in.pdn", "limits": Limits(depth=8), "puzzles": tmp_path / "out.pdn"}
    with coach.FileAnalysis(**arguments) as job, pytest.raises(KeyboardInterrupt):
        job.run(hash_mb=1, on_game=press_ctrl_c)
    with coach.FileAnalysis(**arguments) as job:
        assert (job.done, len(job.puzzles)) == (1, 1)
        job.run(hash_mb=1)
    assert [game.tags["Event"] for game in pdn.read(tmp_path / "out.pdn")] == ["played", "missed"]
