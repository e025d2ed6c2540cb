import pytest

from engine import Board, Engine, Line, Score, coach
from engine.coach.reasons import why_bad

SHOT = "W:W27,31:B17,19"  # White gives a man with 27-23, and takes all that Black has


@pytest.fixture
def engine():
    with Engine("american", hash_mb=1) as player:
        yield player


def line(board, moves, value):
    board = board.copy()
    return Line(tuple(board.push(move) for move in moves.split()), Score(value))


def test_a_blunder_gets_a_reason_and_a_better_line(engine):
    judgement = coach.judge_move(engine, Board("american", "B:WK18:BK10"), "10-14", depth=8)
    assert (judgement.mark, judgement.verdict) == ("??", "blunder")
    assert judgement.reason == "allows 18x9, which wins a king"
    assert str(judgement.better.move) in ("10-6", "10-7") and judgement.loss > 0.25


def test_a_forced_move(engine):
    judgement = coach.judge_move(engine, Board("american", "W:W18:B1,14"), "18x9", depth=4)
    assert (judgement.verdict, judgement.mark, judgement.loss, judgement.better) == ("forced", "", 0, None)


def test_an_ordinary_move_gets_no_mark(engine):
    judgement = coach.judge_move(engine, Board(), "11-15", depth=8)
    assert (judgement.mark, judgement.reason, judgement.better) == ("", "", None)


def test_a_winning_sacrifice_is_hinted_praised_and_missed(engine):
    board = Board("american", SHOT)
    advice = coach.hint(engine, board, depth=8)
    assert (str(advice.move), advice.reason) == ("27-23", "wins two men for one")
    assert coach.judge_move(engine, board, advice.move, depth=8).mark == "!"
    assert coach.judge_move(engine, board, "31-26", depth=8).reason == "misses 27-23, which wins two men for one"


@pytest.mark.parametrize(
    ("fen", "played", "value", "best", "reason"),
    [
        ("B:W18,32:B1,10", "10-14 18x9", -100, "1-5", "allows 18x9, which wins a man"),
        ("B:W18,32:B1,10", "10-14", -100, "1-5", "leaves a worse position than 1-5"),
        ("B:W18,32:B1,10", "10-14", -400, "1-5", "leaves a losing position, where 1-5 holds"),
        ("B:W18,32:B1,3,10", "10-14 18x9", -100, "1-5", "allows 18x9, which wins back a man"),
        ("B:W10,32:B2,12", "2-6 10x1", -100, "12-16", "allows 10x1, which wins a man"),
        ("B:W5,32:B1,12", "1-6 5-1", -100, "12-16", "allows 5-1, which gets a king"),
        ("B:W21,32:B1,12", "1-6 21-17", Score.from_win_in(-30).value, "12-16", "allows 21-17, which wins by force"),
    ],
)
def test_reasons(fen, played, value, best, reason):
    board = Board("american", fen)
    assert why_bad(board, line(board, played, value), line(board, best, 0)) == reason


def test_hints_at_the_end_of_a_game(engine):
    assert coach.hint(engine, Board("american", "W:W18:B1,14"), depth=2).reason == "is the only legal move"
    with pytest.raises(ValueError, match="game is over"):
        coach.hint(engine, Board("american", "W:W:B1"))


@pytest.mark.parametrize("options", [{"level": "easy"}, {"book": True}])
def test_the_coach_refuses_a_weakened_search(engine, options):
    engine.configure(options)
    with pytest.raises(ValueError, match="level max with no opening book"):
        coach.judge_move(engine, Board(), "11-15", depth=2)
