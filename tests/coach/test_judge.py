import pytest
from support import play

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
    assert judgement.reason == "loses by force: it allows 18x9, which takes Black's last piece"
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
    assert (str(advice.move), advice.reason) == ("27-23", "wins by force: it wins two men for one after 19x26 31x13")
    assert coach.judge_move(engine, board, advice.move, depth=8).mark == "!"
    assert coach.judge_move(engine, board, "31-26", depth=8).reason == f"misses 27-23, which {advice.reason}"


@pytest.mark.parametrize(
    ("fen", "played", "value", "best", "reason"),
    [
        ("B:W18,32:B1,10", "10-14 18x9", -100, "1-5", "allows 18x9, which wins a man"),
        ("B:W18,32:B1,10", "10-14", -40, "1-5", "leaves Black worse off than 1-5 would"),
        ("B:W18,32:B1,10", "10-14", -100, "1-5", "gets Black into trouble, while 1-5 holds"),
        ("B:W18,32:B1,10", "10-14", -400, "1-5", "leaves a losing position, while 1-5 holds"),
        ("B:W18,32:B1,3,10", "10-14 18x9", -100, "1-5", "allows 18x9, which takes a man"),
        ("B:W10,32:B2,12", "2-6 10x1", -100, "12-16", "allows 10x1, which makes a king and wins a man"),
        ("B:W5,32:B1,12", "1-6 5-1", -100, "12-16", "allows 5-1, which makes a king"),
        ("B:W21,32:B1,12", "1-6 21-17", Score.from_win_in(-30).value, "12-16", "loses by force, while 12-16 holds"),
    ],
)
def test_reasons(fen, played, value, best, reason):
    board = Board("american", fen)
    assert why_bad(board, line(board, played, value), line(board, best, 0)) == reason


@pytest.mark.parametrize(
    ("variant", "moves"), [("turkish", "d3-d4 b6-b5 d4-d5"), ("international", "31-26 18-23 33-29 13-18 29-24")]
)
@pytest.mark.parametrize("limit", [{"depth": 6}, {"nodes": 10_000}], ids=str)
def test_a_man_given_away_in_a_level_game_brings_a_warning(variant, moves, limit):
    board = play(Board(variant), moves)
    move = board.pop()
    with Engine(variant, hash_mb=4) as player:
        judgement = coach.judge_move(player, board, move, **limit)
    assert judgement.deserves_a_warning and judgement.gives_away and "which wins a man" in judgement.reason


@pytest.mark.parametrize(
    ("variant", "fen", "move", "reply"),
    [
        ("american", "B:W17,27,28,31:B1,2,10,11,15,19,25,K30", "10-14", "17x10"),
        ("american", "B:WK15:BK9,21,K23", "23-18", "15x22"),
        ("american", "B:W13,20,32:B5,K6,8,11", "6-9", "13x6"),
        ("turkish", "W:WKg8,d7,a4,a3,d3,e3,a2,c2,f2,h2:Ba7,b7,c7,e7,f7,a6,e6,f6,h5", "g8-g6", "f6xh6"),
        ("russian", "B:Wf4,f2,a1,g1:Bb8,f6,h6,c5,h4,c3", "h6-g5", "f4xh6"),
        ("international", "W:W18,K24,35,45,46,47:B4,5,6,9,28,30", "46-41", "30x19"),
    ],
)
def test_so_does_a_piece_in_a_won_game_and_the_warning_names_it(variant, fen, move, reply):
    with Engine(variant, hash_mb=4) as player:
        judgement = coach.judge_move(player, Board(variant, fen), move, nodes=10_000)
    assert judgement.deserves_a_warning and str(judgement.punishment) == reply


def test_so_does_one_in_a_lost_game_but_not_an_exchange(engine):
    board = Board("american", "B:W19,21-23,25-32:B1-4,10-12")
    assert coach.judge_move(engine, board, "12-16", nodes=5000).deserves_a_warning
    assert not coach.judge_move(engine, play(Board(), "11-15 22-17"), "15-19", nodes=5000).deserves_a_warning


@pytest.mark.parametrize("nodes", [2000, 20_000, 200_000])
def test_a_hint_in_a_lost_game_promises_nothing(nodes):
    with Engine("dama", hash_mb=4) as player:
        reason = coach.hint(player, Board("dama", "W:Wf4,g3:Bh7,a6,b6,h6,d5,Kh5,d3"), nodes=nodes).reason
    assert reason.startswith(("cannot save the game", "is the best try in a losing position")) and "wins" not in reason


def test_a_reply_that_ends_the_game_is_not_told_by_its_captures():
    board = Board("breakthrough", "B:W22,50:B7,12,35")
    played = line(board, "12-18 22x13", -100)
    assert why_bad(board, played, line(board, "35-40", 0)) == "allows 22x13, which takes a man"
    board = Board("breakthrough", "B:W22,50:B8,12,35")
    played = line(board, "12-18 22x2", Score.from_win_in(-2).value)
    assert why_bad(board, played, line(board, "35-40", 0)) == "loses by force: it allows 22x2, which makes a king"


def test_hints_at_the_end_of_a_game(engine):
    assert coach.hint(engine, Board("american", "W:W18:B1,14"), depth=2).reason == "is the only legal move"
    with pytest.raises(ValueError, match="game is over"):
        coach.hint(engine, Board("american", "W:W:B1"))


@pytest.mark.parametrize("options", [{"level": "easy"}, {"book": True}])
def test_the_coach_refuses_a_weakened_search(engine, options):
    engine.configure(options)
    with pytest.raises(ValueError, match="level max with no opening book"):
        coach.judge_move(engine, Board(), "11-15", depth=2)
