"""FEN and move text."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import play, random_position

import engine
from engine import AmbiguousMoveError, Board, FenError, IllegalMoveError, MalformedMoveError, MoveError


@pytest.mark.parametrize(
    ("variant", "text", "fen"),
    [
        ("international", "W:W31-33:B1-2", "W:W31,32,33:B1,2"),
        ("international", " w : B 1 , 02 : W k 10 - 11 . \r\n", "W:WK10,K11:B1,2"),
        ("international", "\ufeffB:W31\u201332:B1:H0:F1", "B:W31,32:B1"),
        ("american", "?:W21:B", "B:W21:B"),
        ("checkers", '"B:WK10,18:B12,K22."', "B:WK10,18:B12,K22"),
        ("dama", "W:WA2,Kc4:Bb6", "W:WKc4,a2:Bb6"),
        ("russian", "W:W29,K32:B1", "W:Wa1,Kg1:Bb8"),
    ],
)
def test_fens_as_people_write_them(variant, text, fen):
    assert Board(variant, text).fen() == fen


@pytest.mark.parametrize(
    ("variant", "text", "cause"),
    [
        ("american", "", "side to move"),
        ("american", "W:W21", "each side's pieces once"),
        ("american", "W:W21:W22", "each side's pieces once"),
        ("american", "W:W33:B1", "square 33 is not on the board"),
        ("american", "W:W21:B21", "square 21 is named twice"),
        ("american", "W:W1:B5", "White man on 1 stands on its crowning row"),
        ("american", "W:W25-21:B1", "runs backwards"),
        ("american", "W:W21 22:B1", "is not a square"),
        ("russian", "W:Wa2:Bb8", "square a2 is not on the board"),
        ("turkish", "W:Wa4-h2:Ba7", "White has 24 pieces"),
        ("american", "W:W" + "21," * 1000, "at most 2000 characters"),
    ],
)
def test_a_bad_fen_names_its_fault(variant, text, cause):
    with pytest.raises(FenError, match=cause):
        Board(variant, text)


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_fens_round_trip(variant):
    for seed in range(100):
        board = random_position(variant, seed)
        assert Board(variant, board.fen()) == board


@pytest.mark.parametrize(
    "text",
    ["15x2", "15-2", "15:2", "15X24x13x2", " 15 x 24 x 13 x 02 ", "15\u00d72!!", "15\u20132(?)", "15x13x2*", "15x2+"],
)
def test_every_spelling_of_a_chain(text):
    assert str(Board("international", "W:W15:B8,19,20").push(text)) == "15x24x13x2"


@pytest.mark.parametrize("text", ["c3-d4", "C3-D4", "c3d4", "22-18", "c3xd4=", "\u04413-d4"])
def test_every_spelling_of_an_algebraic_step(text):
    assert str(Board("russian").push(text)) == "c3-d4"


def test_a_full_path_outranks_a_short_form():
    board = Board("american", "W:WK22:B18,19,25,26,27")
    assert board.parse_move("22x29").captured == (25,)
    assert len(board.parse_move("22x31x24x15x22x29").captured) == 5


def test_a_straight_run_is_printed_with_the_square_behind_each_victim():
    assert str(Board("international", "W:WK46:B37,10").push("46x19x5")) == "46x32x5"


@pytest.mark.parametrize(
    ("variant", "fen", "text", "error", "message"),
    [
        ("american", None, "hello", MalformedMoveError, "is not a move"),
        ("american", None, "11", MalformedMoveError, "is not a move"),
        ("american", None, "11-45", MalformedMoveError, "has no square 45"),
        ("american", None, "11-" * 1000, MalformedMoveError, "is not a move"),
        ("american", None, "22-18", IllegalMoveError, "no piece on 22"),
        ("american", None, "1-5", IllegalMoveError, "the piece on 1 is blocked"),
        ("american", None, "11-14", IllegalMoveError, "can only play 11-15, 11-16"),
        ("american", "W:W22,30:B18", "30-26", IllegalMoveError, "capture is compulsory: 22x15"),
        ("american", "B:W11,19,27:B7", "7x16", IllegalMoveError, "must go on: 7x16x23x32"),
        ("american", "B:W26,27:B22", "22x31x24", IllegalMoveError, "ends after 22x31, where the man is crowned"),
        ("american", "B:W11:B", "7-10", IllegalMoveError, "the game is over"),
        ("international", "W:WK4:B13,20,32,37", "4x15", AmbiguousMoveError, "4x.*15, 4x.*15"),
    ],
)
def test_a_refused_move_says_why_and_changes_nothing(variant, fen, text, error, message):
    board = Board(variant, fen)
    with pytest.raises(error, match=message):
        board.push(text)
    assert (board.ply, board) == (0, Board(variant, fen))


def test_the_misprint_in_the_tutorial():
    board = play(Board("international"), "32-28 17-22 28x17 12-21 38-32 11-17 32-27")
    with pytest.raises(IllegalMoveError, match="21x32 is the only legal move"):
        board.push("11x32")


@given(st.sampled_from(list(engine.VARIANTS)), st.text("WBKwbk:,-x. 0123456789ach?\u0663\x00") | st.text())
def test_any_text_is_read_or_refused(variant, text):
    for fen in (text, f"W:W{text}:B"):
        with contextlib.suppress(FenError):
            board = Board(variant, fen)
            assert Board(variant, board.fen()) == board
    board = Board(variant)
    with contextlib.suppress(MoveError):
        assert board.parse_move(text) in board.legal_moves
