import random

import pytest

from engine import Board, pdn
from engine.pdn.original import Original
from engine.variants import get_variant


def game_of(moves):
    (game,) = pdn.read_text(moves, "international")
    assert not game.errors + game.warnings
    return game


def paths(nodes, stem=()):
    for index, node in enumerate(nodes):
        yield (*stem, index)
        for number, variation in enumerate(node.variations):
            yield from paths(variation.nodes, (*stem, index, number))


@pytest.mark.parametrize(
    ("before", "edit", "after", "place"),
    [
        ("32-28 18-23", ("add_move", (1,), "33-29"), "32-28 18-23 33-29", (2,)),
        ("32-28 18-23", ("add_move", (0,), "18-23"), "32-28 18-23", (1,)),
        ("32-28 18-23", ("add_move", (0,), "19-23"), "32-28 18-23 (19-23)", (1, 0, 0)),
        ("32-28 (33-28) (31-27)", ("add_move", (), "31-27"), "32-28 (33-28) (31-27)", (0, 1, 0)),
        ("32-28 (31-27)", ("add_move", (0, 0, 0), "19-23"), "32-28 (31-27 19-23)", (0, 0, 1)),
        (
            "32-28 18-23 (17-22) ({a} 19-23 28x19) {b} 33-29",
            ("promote", (1, 1, 1)),
            "32-28 {a} 19-23 (18-23 33-29) (17-22) 28x19 {b}",
            (2,),
        ),
        ("32-28! {a} (32-28 {b} 18-23)", ("promote", (0, 0, 1)), "32-28! {a b} 18-23", (1,)),
        ("32-28 (31-27) 18-23 {a} 33-29", ("correct", (0, 0, 0)), "31-27 18-23 {a} 33-29", (0,)),
        ("32-28 (31-27) 19-23 28x19", ("correct", (0, 0, 0)), "31-27 (32-28 19-23 28x19) 19-23", (0,)),
        ("32-28 18-23 33-29", ("delete", (1,)), "32-28", (0,)),
        ("32-28 18-23 (19-23 {a})", ("delete", (1,)), "32-28 (32-28 19-23 {a})", (0,)),
        ("32-28 (31-27) 18-23", ("delete", (0,)), "[GameType 20]", ()),
        ("32-28 18-23 (19-23 (17-22))", ("delete", (1, 0, 0)), "32-28 18-23 (17-22)", (0,)),
        ("32-28 (32-28 18-23)", ("delete", (0, 0, 1)), "32-28", (0,)),
    ],
)
def test_an_edit(before, edit, after, place):
    game, (method, *arguments) = game_of(before), edit
    assert (getattr(game, method)(*arguments), game.nodes) == (place, game_of(after).nodes)


def test_a_move_that_may_not_extend_the_game_repeats_its_last_one_once():
    game = game_of("32-28")
    assert [game.add_move((0,), "18-23", extend=False) for _ in range(2)] == [(0, 0, 1)] * 2
    assert game.nodes == game_of("32-28 (32-28 18-23)").nodes


@pytest.mark.parametrize("path", [(), (2,), (-1,), (0, 0), (0, 1, 0), (0, -1, 0), (10**30,)])
def test_a_path_that_names_no_move_is_refused(path):
    with pytest.raises(ValueError, match="no move at"):
        game_of("32-28 (31-27) 18-23").delete(path)


def test_the_main_line_and_a_line_from_its_own_position_cannot_be_promoted():
    game = game_of('32-28 (/FEN "W:W31:B5"/ 31-27)')
    assert game.board_at((0, 0, 0)) == Board("international", "B:W27:B5")
    for path, cause in (((0,), "main line already"), ((0, 0, 0), "position of its own")):
        with pytest.raises(ValueError, match=cause):
            game.promote(path)


@pytest.mark.parametrize("seed", range(10))
def test_random_edits_leave_a_legal_tree_and_lead_where_they_say(seed):
    rng, game = random.Random(seed), game_of("32-28")
    for _ in range(80):
        path, kind = rng.choice([(), *paths(game.nodes)]), rng.random()
        board, main = game.board_at(path), game.moves
        if kind < 0.75 or not path:
            move = board.push(rng.choice(board.legal_moves))
            place = game.add_move(path, move, extend=kind < 0.4)
            assert game.moves[: len(main)] == main
        elif kind < 0.9 and path[1:]:
            place = game.promote(path)
        else:
            board.pop()
            place = game.delete(path)
            assert game.moves == (main if path[1:] else main[: path[0]])
        assert game.board_at(place) == board
        assert game_of(pdn.write_game(game)).nodes == game.nodes


@pytest.mark.parametrize(
    ("variant", "tags", "moves"),
    [
        ("international", '[GameType "20,W,10,10,N2,0"]', "1. 32-28 {a\nb\n\nc\n [d]} 1... 19-23"),
        ("american", '[GameType "21"]', "1. c3-d4 f6-e5 2. d4xf6"),
        ("american", '[GameType "21"]\n[FEN "W:W30:B26,18,1."]', "1... 30x23x14"),
        ("russian", '[GameType "25"]', "1. c3-d4 f6-e5 2. d4xf6"),
        ("pool", '[White "Ann"]\n[Black "Ben"]\n[GameType "23,W,8,8,N2,0"]', "1. 22-18 11-15"),
    ],
)
def test_an_edited_game_is_written_as_its_author_wrote_it(variant, tags, moves):
    original = Original(f"{tags}\n{moves} *", get_variant(variant))
    original.game.nodes[-1].comment = "new"
    assert original.rewritten(original.game) == f"{tags}\n\n{moves} {{new}} *\n\n"


def test_an_edit_that_no_reader_would_take_back_is_refused():
    original = Original("1. 32-28", get_variant("international"))
    original.game.comment = "long " * 250_000
    with pytest.raises(ValueError, match="at most 1,000,000 characters"):
        original.rewritten(original.game)
