"""Which variant a game is in, how it names its squares, and who won it."""

from pathlib import Path

import pytest

from engine import Board, Color, FenError, pdn

SAVED = Path(__file__).parent / "saved"
PLAYERS = '[White "Ann"] [Black "Ben"] [WhiteElo "2000"] [Result "1-0"] '


def one(text, variant=None):
    (game,) = pdn.read_text(text, variant)
    assert not game.errors
    return game


def winner(game):
    return game.player(Color.WHITE if game.white_lead > 0 else Color.BLACK)


@pytest.mark.parametrize(
    ("file", "given", "variant", "plies", "fen"),
    [
        ("from-position", None, "international", 6, "W:W27,33,38,42,43:B12,13,14,19"),
        ("algebraic-pool", None, "pool", 10, "B:W21,25-30,32:B1,3-9,12,13,18"),
        ("algebraic-spanish", None, "spanish", 10, "W:W1,2,4-9,12-14:B19,21,22,24-26,28,29,31,32"),
        ("white-first-pool", None, "pool", 8, "B:W22-25,27-32:B1-8,12,14,20,21"),
        ("other-game-type", "dama", "turkish", 8, "W:Wg4,a3-c3,e3-g3,a2-h2:Bb7-h7,a6-c6,e6-h6,b5,d4"),
        ("victims-named", None, "turkish", 10, "W:Wd4,a3-c3,e3,f3,h3,a2-g2:Ba7-h7,c6,d6,f6,g6,a5,b5,f5,f4"),
    ],
)
def test_what_other_programs_write(file, given, variant, plies, fen):
    (game,) = pdn.read(SAVED / f"{file}.pdn", given)
    assert (game.errors, game.warnings, len(game.nodes), game.end_board()) == ([], [], plies, Board(variant, fen))
    assert one(pdn.write_game(game)).end_board() == game.end_board()


@pytest.mark.parametrize(
    ("game_type", "text", "first_move", "first_mover"),
    [
        ("23,W,8,8,N2,0", "1. 23-19 12-16", "10-14", "Ann"),
        ("21,W,8,8,N1,0", "1. 10-14 21-17", "10-14", "Ann"),
        ("23,W,8,8,A0,0", "1. e3-f4 h6-g5", "10-14", "Ann"),
        ("21,W,8,8,N1,0", '[FEN "W:W1-4,10:B21,K22"] 1. 10-14', "10-14", "Ann"),
        ("21,W,8,8,N2,0", '[FEN "W:W21-32:B1-12"] 1. 23-19', "10-14", "Ann"),
        ("20,B,10,10,N2,0", '[FEN "B:W31,45:B19,20"] 1... 19-23', "19-23", "Ann"),
        ("21,B,8,8,N1,0", "1. 10-14", "10-14", "Ben"),
        ("20,B,10,10,N1,0", "1. 19-23 32-28", "32-28", "Ben"),
        ("25,B,8,8,A0,0", "1. c3-d4", "c3-d4", "Ben"),
    ],
)
def test_the_colour_that_starts_keeps_its_player_and_its_win(game_type, text, first_move, first_mover):
    game = one(f'{PLAYERS} [GameType "{game_type}"] {text}')
    assert (str(game.moves[0]), winner(game)) == (first_move, first_mover)
    assert game.player(Color.WHITE if "WhiteElo" in game.tags else Color.BLACK) == "Ann"
    assert winner(one(pdn.write_game(game))) == first_mover


def test_a_game_that_is_turned_round_keeps_two_names_for_one_colour():
    game = one('[GameType "23,W,8,8,N2,0"] [Black "Ben"] [Wit "Ann"] [Blancs "Anne"] 1. 23-19')
    assert (game.player(Color.BLACK), game.player(Color.WHITE), game.tags.get("Blancs")) == ("Ann", "Ben", "Anne")


@pytest.mark.parametrize(
    ("number", "variant"), [(20, "antidraughts"), (20, "breakthrough"), (43, "killer"), (40, "frysk"), (99, "russian")]
)
def test_a_named_variant_wins_over_a_borrowed_or_unknown_type(number, variant):
    for game in (one(f'[GameType "{number}"] *', variant), one(f'[GameType "{number}"] [Variant "{variant}"] *')):
        assert (game.variant.name, game.warnings) == (variant, [])


def test_a_name_that_a_known_type_overrules_is_pointed_out_once():
    games = list(pdn.read_text('[GameType "20"] 1. 32-28 *\n' * 2, "russian"))
    assert [(game.variant.name, len(game.warnings)) for game in games] == [("international", 1), ("international", 0)]
    assert "not as russian" in games[0].warnings[0].message


@pytest.mark.parametrize(
    ("text", "variant"), [("1. 32-28 2-0", "international"), ("1. c3-d4 1-0", "russian"), ("2-0", "international")]
)
def test_an_american_game_does_not_turn_the_next_ones_round(text, variant):
    _, game = pdn.read_text(f'1. 11-15 23-19 1-0\n\n[White "Ann"] [Black "Ben"] {text}')
    assert (game.variant.name, winner(game)) == (variant, "Ann")


def test_tag_lines_alone_are_as_many_games_but_a_doubled_header_is_one():
    assert [winner(game) for game in pdn.read(SAVED / "tags-only.pdn") if game.white_lead] == ["Ann", "Ben", "Cas"]
    assert len(list(pdn.read_text(PLAYERS * 25))) == 25
    assert len(one(f"{PLAYERS * 2} 1. 32-28").nodes) == 1


def test_victims_that_fit_two_captures_are_refused():
    (game,) = pdn.read_text('[GameType "30"] [FEN "W:WKa1:Ba3,h8"] 1. a1xa3 *')
    assert "ambiguous" in game.errors[0].message


def test_both_clocks_in_one_command():
    game = one("1. 32-28 {[%clk w0:04:58 B0:05:00]} 19-23 {[%clk W0:04:58 b0:04:50]} 2. 28x19 {[%clock 0:04:40]}")
    assert [node.clock for node in game.nodes] == [298, 290, 280]


def test_the_count_of_a_king_that_was_just_taken_is_dropped():
    assert one('[GameType "40"] [FEN "W:W49,50:B1,2,33:H0:F2:+0+128"] *').board().fen() == "W:W49,50:B1,2,33"
    with pytest.raises(FenError, match="names no king"):
        Board("frisian", "B:W49,50:B1,2,33:+0+128")


def test_each_board_of_a_walk_stays_as_it_was_yielded():
    game = one("1. 32-28 19-23 2. 28x19 14x23")
    boards = [board for board, _ in game.walk()]
    assert [(board.fen(), board.ply) for board in boards] == list(zip(pdn.fens(game), range(4), strict=False))


@pytest.mark.parametrize(
    "text", ["1. 23-28 19-23", "1. 99-98", '[FEN "W:W21,22,23:B1,2"]', '[FEN "W:W22,27:B9,2"] 1. 22-18 9-13']
)
def test_a_result_out_of_two_breaks_a_tie_between_variants(text):
    (game,) = pdn.read_text(f'[White "Ann"] [Black "Ben"] {text} 2-0')
    assert (winner(game), game.guessed) == ("Ann", False)


def test_american_games_may_be_scored_out_of_two_all_the_same():
    games = pdn.read_text('1. 11-15 23-19 2-0\n\n[Event "By default"] 2-0')
    assert [game.variant.name for game in games] == ["american"] * 2


@pytest.mark.parametrize(
    ("others", "is_guessed"),
    [("", True), ('[GameType "20"] *', False), ("1. 32-28 *", False), ("1. 32-28 *\n\n1. 11-15 *", True)],
)
def test_a_game_without_moves_goes_with_the_rest_of_its_file_or_stays_a_guess(others, is_guessed):
    *_, game = pdn.read_text(f"{others}\n\n{PLAYERS} 1-0")
    assert game.guessed == one(pdn.write_game(game)).guessed == is_guessed
    assert is_guessed or winner(game) == "Ann"
