import io
import json
import os
from pathlib import Path

import pytest
from support import random_game

from engine import Board, Color, FenError, pdn
from engine.pdn.syntax import MAX_GAME_CHARACTERS, MAX_NESTING

# A folder of public game files, which cannot be shipped, with their counts in expected.json.
COLLECTION = Path(os.environ.get("PDN_COLLECTION", ""))
EXPECTED = json.loads((COLLECTION / "expected.json").read_text("utf-8")) if COLLECTION.name else []
GOOD_GAME = '[Event "Next"]\n1. 32-28 19-23 *\n'
TWO_WAYS = '[GameType "21"] [FEN "W:W26,32:B4,14,15,22,23"]'


def one(text, variant=None):
    (game,) = pdn.read_text(text, variant)
    return game


def moves(line):
    return " ".join(str(node.move) for node in line.nodes)


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda row: row["file"])
def test_real_files_read_to_their_counts_and_survive_writing(expected):
    games = list(pdn.read(COLLECTION / expected["file"]))
    legal = [game for game in games if not game.errors]
    found = {"games": len(games), "legal_games": len(legal), "plies": sum(len(game.nodes) for game in legal)}
    found["variant"] = " ".join({game.variant.name for game in games})
    assert found | expected == expected | found
    if "supported variant" in expected.get("note", ""):
        assert found["variant"] == expected["note"].split()[0].lower()  # Italian or Czech
        assert all("ambiguous move" in game.errors[0].message for game in games if game.errors)
    if "breaks the grammar" in expected.get("note", ""):
        assert len(legal) < len(games)
    for game, again in zip(games, pdn.read_text("".join(map(pdn.write_game, games))), strict=True):
        assert (again.variant, again.nodes, again.comment) == (game.variant, game.nodes, game.comment)
        assert again.tags | {"FEN": "", "GameType": ""} == game.tags | {"FEN": "", "GameType": ""}


def test_the_tutorial_misprint():
    game = one("1. 32-28 17-22 2. 28x17 12-21\n3. 38-32 11-17 4. 32-27 11x32 5. 37x28")
    (error,) = game.errors
    assert (error.line, error.move, error.legal_moves) == (2, "11x32", ("21x32",))
    assert "4... 11x32" in error.message and "21x32 is the only legal move" in error.message
    assert moves(game) == "32-28 17-22 28x17 12x21 38-32 11-17 32-27"
    assert game.nodes[-1].comment == "11x32 5. 37x28"


@pytest.mark.parametrize(
    "text",
    [
        "1. 9-14 22-18 2. 5-9",
        "1.09-14 22-18 2.05-09 *",
        "01. 9 - 14 22- 18 02. 5 -9 1/2-1/2",
        "9x14 22:18 5X9",
        "1 9-14 22-18\n2 5-9 \u00bd\u2013\u00bd",
        "1. 9-14, 1... 22-18; 2. 5-\n9.",
        "1. 9-14 1. ... 22-18 % no 2. 6-9 here\n2. 5-9 0-0",
        "Last night: 1. 9-14 22-18 2. 5-9 White resigns",
        "1. g3-f4 f6-e5 2. h2g3",
        "1. b6-c5 c3-d4 2. a7-b6",
    ],
)
def test_spellings(text):
    game = one(text, "american")
    assert (moves(game), game.errors) == ("9-14 22-18 5-9", [])


def test_a_draw_does_not_swallow_a_move():
    game = one('[FEN "B:W50:BK1"] 1... 1-18 1-1')
    assert (moves(game), game.tags["Result"]) == ("1-18", "1-1")


def test_notes_stay_with_their_moves():
    game = one(
        "{Before} 30. 32-28!? $14 {[%clk 1:02:03.5] fine} 19-23(?) ({Or} 18-23 38-32 (37-32? 23-29+) 12-18=) {but}"
        " 28x19* 14x23 1-1 {Agreed}"
    )
    first, second, third, fourth = game.nodes
    assert (game.comment, game.first_number, first.mark, first.nags, first.clock) == ("Before", 30, "!?", (14,), 3723.5)
    (variation,) = second.variations
    assert (second.mark, variation.comment, variation.afterword) == ("(?)", "Or", "but")
    assert (moves(variation), variation.nodes[2].nags) == ("18-23 38-32 12-18", (10,))
    assert variation.nodes[1].variations[0].nodes[1].nags == (19,)
    assert (third.nags, fourth.comment) == ((7,), "Agreed")


def test_a_star_ends_a_game_or_marks_a_forced_move():
    assert list(map(moves, pdn.read_text("1. 32-28* 1. 33-29* 19-23*"))) == ["32-28", "33-29 19-23"]


def test_tags():
    game = one('[event "a \\"b\\" \\\\"]\n[Event "two"]\n[Белые “Иванов”]\n[Nero "The "Rock""][Site "C:\\"][Round 3]')
    tags = {"Event": 'a "b" \\', "Event_2": "two", "White": "Иванов", "Nero": 'The "Rock"', "Site": "C:\\"}
    assert game.tags == tags | {"Round": "3"}
    assert game.player(Color.BLACK) == 'The "Rock"'


def test_games_need_no_terminator():
    text = '[Event "a"]\n[Site "x"]\n\n[Event "b"]\n1. 11-15\n[FEN "B:W21:B1"]\n[FEN "B:W22:B1"]'
    assert [list(game.tags) for game in pdn.read_text(text)] == [["Event", "Site"], ["Event"], ["FEN"], ["FEN"]]


def test_a_set_up_in_mid_game():
    game = one('1. 32-28 /FEN "W:W28:B1,23"/ 2. 28x19')
    assert (game.nodes[0].setup, game.end_board().fen()) == ("W:W28:B1,23", "B:W19:B1")


@pytest.mark.parametrize(("later", "path"), [("1... 15-18", "26x17x10"), ("1... 14-18", "26x19x10")])
def test_later_moves_settle_a_short_capture(later, path):
    game = one(f"{TWO_WAYS} 1. 26x10 {later}")
    assert (str(game.moves[0]), game.errors) == (path, [])


@pytest.mark.parametrize("later", ["", "4-8 32-28", '/FEN "B:W32:B1"/ 1-5'])
def test_a_capture_that_nothing_settles_lists_both_readings(later):
    (error,) = one(f"{TWO_WAYS} 1. 26x10 {later}").errors
    assert "ambiguous" in error.message and sorted(error.legal_moves) == ["26x17x10", "26x19x10"]


def test_a_chain_hop_by_hop():
    game = one(f"{TWO_WAYS} 1. 26x19 {{one}} 19x10! {{two}} 2. 4-8")
    assert (moves(game), game.nodes[0].comment, game.nodes[0].mark) == ("26x19x10 4-8", "one two", "!")


@pytest.mark.parametrize(
    ("text", "variant", "inferred"),
    [
        ("1. 11-15", "american", True),
        ("1. 32-28", "international", True),
        ("1. c3-d4", "russian", True),
        ("1. e3-e4", "turkish", True),
        ('[FEN "W:W21:B1"]', "american", True),
        ('[FEN "W:W41:B1"]', "international", True),
        ('[GameType "26,W,8,8,A0,0"] 1. c3-d4', "brazilian", False),
        ('[Variant "American/English"] 1. c3-d4', "american", False),
        ('[GameType "30"] [Variant "turkish-federation"] 1. e3-e4', "turkish-federation", False),
        ('[GameType "30"] [FEN "W:Wa6:Ba7,Kd8,b3"] 1. a6xa8xe8', "turkish", True),
        ('[GameType "30"] [FEN "W:Wa6:Ba7,Kd8,h7"] 1. a6xa8', "turkish-federation", True),
    ],
)
def test_the_variant(text, variant, inferred):
    game = one(text)
    assert (game.variant.name, game.inferred, game.errors) == (variant, inferred, [])


def test_a_given_variant_is_for_games_that_name_none():
    games = pdn.read_text('1. c3-d4 * [GameType "20"] 1. 32-28 *', "brazilian")
    assert [(game.variant.name, game.inferred) for game in games] == [("brazilian", False), ("international", False)]


def test_untagged_games_share_a_variant_unless_their_moves_say_otherwise():
    only_brazilian = '[FEN "W:Wb6:Bc7,f6,h8"] 1. b6xd8 *\n'
    games = pdn.read_text("1. c3-d4 *\n" + 2 * only_brazilian + "1. 32-28 *\n1. c3-d4 *")
    assert [game.variant.name for game in games] == [*["brazilian"] * 3, "international", "brazilian"]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("1. 32-28 32-27 *", "illegal move 1... 32-27"),
        ("1. 32-28 19-77 *", "not on the board"),
        ("1. 32-28 19-2z3 *", "'19-2z3' is not a move"),
        ("1. 32-28 {open\n", "comment is never closed"),
        ("1. 32-28 (33-28 *", "variation is never closed"),
        ("1. 32-28 ) *", "closes no variation"),
        ('[Site "open\n1. 32-28 *', "is not a tag"),
        ('[FEN "W:W1:B2"] *', "crowning row"),
        ('[GameType "31"] 1. 21-17 *', "no supported variant fits GameType '31'"),
        pytest.param("1. 32-28 " + "(" * 100_000, f"at most {MAX_NESTING} deep", id="deep"),
        pytest.param("1. 32-28 {" + "long " * MAX_GAME_CHARACTERS + "} *", "1,000,000 characters", id="large"),
    ],
)
def test_a_bad_game_is_reported_and_the_next_is_read(bad, message):
    first, broken, last = pdn.read_text(f'{GOOD_GAME}[Event "Bad"]\n{bad}\n{GOOD_GAME}')
    (error,) = broken.errors
    assert message in error.message and (error.line, error.game) == (4, 2)
    assert first == last and not last.errors


def test_a_refused_position_has_no_board():
    with pytest.raises(FenError, match="crowning row"):
        one('[FEN "W:W1:B2"] *').board()


def test_a_bad_variation_is_kept_as_a_comment():
    game = one("1. 32-28 (33-29 19-25 40-34) 19-23")
    assert (game.errors, moves(game), game.warnings[0].move) == ([], "32-28 19-23", "19-25")
    assert game.nodes[0].variations[0].nodes[0].comment == "19-25 40-34"


def test_the_deepest_nesting_reads_and_writes():
    game = one('[GameType "20"] 32-28 ' + "(33-28 " * MAX_NESTING + ")" * MAX_NESTING)
    assert not game.errors and one(pdn.write_game(game)) == game and pdn.game_json(game)["moves"] == ["32-28"]


def test_reading_streams_and_counts_lines_across_buffers():
    board = random_game("international", 1, 20)
    text = pdn.write_game(pdn.Game.from_board(board, {"Event": "x" * 5000}))
    stream = io.BytesIO((text * 600 + "1. 32-29").encode())
    games = pdn.read(stream)
    assert next(games).end_board() == board != Board("international")
    assert stream.tell() < len(stream.getvalue()) / 2
    *rest, last = games
    assert len(rest) == 599 and not any(game.errors for game in rest)
    assert last.errors[0].line == 600 * text.count("\n") + 1
