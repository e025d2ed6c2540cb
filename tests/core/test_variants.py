"""The rules that set the further variants apart, each in a position made for it."""

import pickle

import pytest
from support import play, random_game, refused

import engine
from engine import Board, Color, pdn
from engine.batch import Positions, Result
from engine.casual.words import describe_outcome, rules_card
from engine.pdn.inference import infer_board

TIRING = "47-15 1-6 15-4 6-11 4-10 11-17"


def moves(variant, fen):
    return sorted(map(str, Board(variant, fen).legal_moves))


@pytest.mark.parametrize(
    ("variant", "square", "name", "first", "white"),
    [
        ("italian", 1, "a8", Color.WHITE, range(21, 33)),
        ("spanish", 1, "h1", Color.WHITE, range(1, 13)),
        ("pool", 1, "b8", Color.BLACK, range(21, 33)),
        ("frysk", 1, "b10", Color.WHITE, range(46, 51)),
    ],
)
def test_the_board_and_the_start(variant, square, name, first, white):
    board = Board(variant)
    assert (board.variant.algebraic_name(square), board.turn) == (name, first)
    assert [at for at, piece in board.pieces().items() if piece.color is Color.WHITE] == list(white)


@pytest.mark.parametrize(
    ("variant", "fen", "legal"),
    [
        ("italian", "W:W22:BK18", ["22-19"]),
        ("italian", "W:W21,K24:B18,20", ["24x15"]),
        ("italian", "W:WK22:B18,K19", ["22x15"]),
        ("italian", "W:WK30:B26,K18,K27,20", ["30x23x16"]),
        ("spanish", "W:W11:B14,K15", ["11x20"]),
        ("czech", "W:Wa3,Kh2:Bb4,c7", ["h2xb8"]),
        ("pool", "B:W14,15,23:B10", ["10x17", "10x19x26"]),
        ("killer", "W:WK46:BK14", ["46x10"]),
        ("killer", "W:WK46:B14", ["46x10", "46x5"]),
        ("frisian", "W:W28:B18", ["28x8"]),
        ("frisian", "W:W28:B29,K27", ["28x26"]),
        ("frisian", "W:W28:BK27,18,9", ["28x8x10"]),
        ("frisian", "W:W28,K46:B29,6,16,26,36", ["28x30"]),
        ("frisian", "W:W28,K46:B29,16", ["46x6"]),
        ("breakthrough", "B:WK1,30:B10", []),
    ],
)
def test_which_captures_are_legal(variant, fen, legal):
    assert moves(variant, fen) == legal


def test_an_italian_ring_is_taken_in_the_direction_that_meets_the_king_first():
    board = Board("italian", "W:WK22:B18,10,11,K19")
    assert list(map(str, board.legal_moves)) == ["22x15x6x13x22"]
    with pytest.raises(engine.IllegalMoveError, match="meet a king soonest"):
        board.push("22x13x6x15x22")


def test_a_frisian_king_rests_after_three_steps():
    board = play(Board("frisian", "W:WK47,45,K49:B1"), TIRING)
    assert board.fen() == "W:WK10,45,K49:B17:+0+310"
    for same in (board, Board("frisian", board.fen()), pickle.loads(pickle.dumps(board)), infer_board(board.fen())):
        assert same == board and same.key == board.key
        assert {move.origin for move in same.legal_moves} == {45, 49}
        assert same.perft(1) == Positions.from_boards([same]).move_counts()[0] == len(same.legal_moves)
    fresh = Board("frisian", "W:WK10,45,K49:B17")
    assert fresh != board and fresh.key != board.key
    with pytest.raises(engine.IllegalMoveError, match="three steps in a row"):
        board.push(fresh.parse_move("10-5"))
    assert 10 in {move.origin for move in play(board, "45-40 17-22").legal_moves}


def test_a_frisian_king_without_men_never_tires():
    board = play(Board("frisian", "W:WK47,K49:B1"), TIRING)
    assert board.king_runs == {} and 10 in {move.origin for move in board.legal_moves}


def test_a_count_of_steps_must_name_a_king():
    with pytest.raises(engine.FenError, match="names no king"):
        Board("frisian", "W:WK47,50:B5:+0+350")


def test_perft_follows_the_limit_on_king_steps():
    def leaves(board, depth):
        total = 0
        for move in board.legal_moves:
            board.push(move)
            total += leaves(board, depth - 1) if depth > 1 else 1
            board.pop()
        return total

    limited, free = (Board("frisian", f"W:WK46,50:BK1,15{runs}") for runs in (":+201+246", ""))
    assert limited.perft(5, hash_mb=1) == leaves(limited, 5) < free.perft(5)


@pytest.mark.parametrize(
    ("variant", "fen", "move", "text"),
    [
        ("breakthrough", "W:W6:B40", "6-1", "White wins: White has made a king."),
        ("antidraughts", "W:W28:B23", "28x19", "Black wins: Black has no pieces left."),
    ],
)
def test_how_a_game_is_won(variant, fen, move, text):
    board = Board(variant, fen)
    with engine.Engine(variant, hash_mb=1) as player:
        assert player.search(board, depth=4).score.win_in == (1 if "White wins" in text else -2)
    board.push(move)
    assert describe_outcome(board.outcome(), board.variant) == text
    assert Positions.from_boards([board]).outcomes()[0] == Result[f"{text.split()[0].upper()}_WINS"]


@pytest.mark.parametrize(
    ("variant", "fen", "line", "reason"),
    [
        ("italian", "W:WK32:BK1", "32-28 1-5 28-32 5-1 " * 3, "repetition"),
        ("frisian", "W:WK46:BK2", "46-5 2-7 5-10 7-1", "one king each"),
    ],
)
def test_a_draw_comes_with_the_last_move(variant, fen, line, reason):
    board = play(Board(variant, fen), line)
    assert board.outcome() == engine.Outcome(None, reason)
    board.pop()
    assert board.outcome() is None


@pytest.mark.parametrize(("fen", "plies"), [("W:WK1,K3,K4:BK29", 24), ("W:WK2,K3,5:BK29", 40)])
def test_spanish_counts(fen, plies):
    """The king on 1 holds the long diagonal. The others wander without a capture, a crowning or a repetition."""

    def wander(board):
        if board.outcome():
            return board.outcome().reason != "repetition" and board.ply
        for move in board.legal_moves:
            if move.origin != 1 and not (move.is_capture or move.crowns):
                board.push(move)
                if found := wander(board):
                    return found
                board.pop()
        return None

    assert wander(Board("spanish", fen)) == plies


@pytest.mark.parametrize("variant", engine.VARIANTS.values(), ids=str)
def test_a_written_game_reads_back_as_its_variant(variant):
    board = random_game(variant, 4)
    (game,) = pdn.read_text(pdn.write_game(pdn.Game.from_board(board)))
    assert (game.variant, game.inferred, game.end_board()) == (variant, False, board)
    assert ("Variant" in game.tags) == (variant.name in ("turkish", "turkish-federation", "killer"))


@pytest.mark.parametrize("variant", ["italian", "spanish", "czech", "pool", "frisian", "frysk"])
def test_an_untagged_file_is_inferred(variant):
    texts = ["".join(f"{move} " for move in random_game(variant, seed).move_stack) + "*\n" for seed in range(8)]
    opening = f"{Board(variant).legal_moves[0]} *\n"
    games = list(pdn.read_text("".join([opening, *texts])))
    assert {(game.variant.name, game.inferred, len(game.errors)) for game in games} == {(variant, True, 0)}


def test_games_that_each_fit_a_usual_variant_are_not_read_as_a_rare_one():
    games = list(pdn.read_text("1. c3-d4 f6-g5 *\n" * 3))
    assert {game.variant.name for game in games} == {"russian"}


def test_no_two_variants_have_the_same_rules_in_words():
    cards = [(each.size, each.men, *rules_card(each).values()) for each in engine.VARIANTS.values()]
    assert len(set(cards)) == len(cards)


def test_a_frisian_ending_that_no_table_can_hold_is_explained(capsys):
    assert "kings alone" in refused(capsys, "endgame", "probe", "--variant", "frisian", "--fen", "W:WK46,45:B5")
