import copy
import dataclasses
import pickle

import pytest
from support import play, random_game

import engine
from engine import Board, Color, IllegalMoveError, Move, Piece


def test_first_movers_are_true_colours():
    assert Board().turn is Color.BLACK
    assert Board("international").turn is Color.WHITE


def test_aliases_and_unknown_variants():
    assert Board("English").variant is Board("checkers").variant is engine.VARIANTS["american"]
    with pytest.raises(ValueError, match="unknown variant 'thai': choose from american"):
        Board("thai")


@pytest.mark.parametrize(
    "clone", [Board.copy, copy.copy, copy.deepcopy, lambda board: pickle.loads(pickle.dumps(board))]
)
@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_a_copy_has_the_history_and_is_independent(variant, clone):
    board = random_game(variant, 3)
    twin = clone(board)
    assert (twin, twin.move_stack, twin.outcome()) == (board, board.move_stack, board.outcome())
    while twin.ply:
        twin.pop()
    assert twin == Board(variant) == board.root() != board


def test_moves_since_an_earlier_copy():
    earlier = play(Board(), "9-13 22-18")
    later = play(earlier.copy(), "12-16 24-20")
    assert [str(move) for move in later.moves_since(earlier)] == ["12-16", "24-20"]
    assert (later.moves_since(later), later.moves_since(Board())) == ([], later.move_stack)
    others = [play(Board(), "9-13 22-17"), earlier.without_history(), Board("russian"), Board.__new__(Board)]
    assert [later.moves_since(other) for other in others] == [None] * len(others)
    assert earlier.moves_since(later) is None is Board.__new__(Board).moves_since(Board.__new__(Board))


def test_a_copy_of_a_subclass_keeps_its_attributes():
    board = type("Named", (Board,), {})()
    board.name = "mine"
    assert board.copy().name == "mine"


def test_a_pickle_keeps_the_draw_setting():
    board = play(Board("american", "W:WK29:BK4", no_progress_moves=1), "29-25 4-8")
    assert pickle.loads(pickle.dumps(board)).outcome().reason == "no progress"


def test_moves_pickle_hash_and_describe_themselves():
    move = Board("russian", "W:Wh6:Bg7,c5,d2").legal_moves[0]
    assert {pickle.loads(pickle.dumps(move))} == {move}
    assert (str(move), move.crowns, move.is_capture, len(move.captured)) == ("h6xf8xb4xe1", True, True, 3)


def test_a_move_from_another_position_is_checked():
    board, move = Board(), Board().parse_move("11-15")
    play(board, "9-13 22-18").push(move)
    with pytest.raises(IllegalMoveError):
        board.push(move)
    with pytest.raises(IllegalMoveError, match="International"):
        Board().push(Board("international").legal_moves[0])


def test_routes_can_be_followed_hop_by_hop():
    (move,) = Board("international", "W:WK2:B7,8,17,18").legal_moves
    assert move.route_from((2, 11)) == (2, 11, 22, 13, 2)
    assert move.route_from((2, 13)) == (2, 13, 22, 11, 2)
    assert move.route_from((2, 19)) is move.route_from(()) is move.route_from((2, 99)) is None


def test_print():
    assert str(Board("american", "W:WK29,21:B4")).splitlines() == [
        " 1    .   .   .   b  4",
        " 5  .   .   .   .    8",
        " 9    .   .   .   .  12",
        "13  .   .   .   .    16",
        "17    .   .   .   .  20",
        "21  w   .   .   .    24",
        "25    .   .   .   .  28",
        "29  W   .   .   .    32",
        "White to move",
    ]
    assert Board("turkish").piece_at("a2") == Piece(Color.WHITE, king=False)


@pytest.mark.parametrize(
    ("misuse", "error"),
    [
        (lambda: Board().pop(), IndexError),
        (lambda: Board().push(None), TypeError),
        (lambda: Board(fen=b"W:W:B"), TypeError),
        (lambda: Board().perft(-1), ValueError),
        (lambda: Board().perft(10**6), ValueError),
        (lambda: Board(fen="W:WK14:BK32").perft(44, hash_mb=8), ValueError),
        (lambda: Board(dataclasses.replace(Board().variant, men=3)), ValueError),
        (lambda: Board().perft(2.5), TypeError),
        (lambda: Board().perft(5, threads=0), ValueError),
        (lambda: Board().perft(5, hash_mb=10**6), ValueError),
        (lambda: Board(no_progress_moves=0), ValueError),
        (lambda: Board.from_bitboards("american", Color.WHITE, 1 << 8, 0, 0), ValueError),
        (lambda: Board.from_bitboards("american", 7, 1 << 9, 0, 0), ValueError),
        (lambda: Board.__new__(Board).legal_moves, TypeError),
        (lambda: Board.__new__(Board).pop(), IndexError),
        (lambda: Move(), TypeError),
        (lambda: str(Move.__new__(Move)), TypeError),
        (lambda: Board().push(Move.__new__(Move)), TypeError),
    ],
)
def test_misuse_raises(misuse, error):
    with pytest.raises(error):
        misuse()


def test_a_move_that_is_kept_never_changes():
    board, kept, texts = Board("turkish"), [], []
    while not board.is_game_over() and board.ply < 40:
        kept.append(board.legal_moves[-1])
        texts.append(str(kept[-1]))
        assert len(Board("american").legal_moves) == 7
        board.push(board.legal_moves[0])
    assert list(map(str, kept)) == texts


def test_habits_from_python_chess_raise_or_are_right():
    board = Board("international")
    for color in Color:
        with pytest.raises(TypeError, match="neither true nor false"):
            bool(color)
    with pytest.raises(TypeError, match="is_legal"):
        board.legal_moves.index("32-28")
    assert "resign" not in board.legal_moves and board.parse_move("32 28") in board.legal_moves
    assert [board.is_legal(move) for move in ("32-28", "32-23", "x", "32-28 19-23")] == [True, False, False, False]
