import io
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import random_game

from engine import VARIANTS, Board, Color, get_variant, pdn
from engine.pdn.writer import comment_text

# The tokens of the standard's writing grammar.
SQUARE = r"(?:[a-h][1-8]|[1-9][0-9]?)"
STRICT = re.compile(
    rf'(?:\[[A-Z]\w* "(?:[^"\\\n]|\\["\\])*"\]\n)+(?:\s|\{{[^}}]*\}}|[()]|\$\d+|/FEN "[^/]*"/|'
    rf"(?:\d+\.(?:\.\.)? )?{SQUARE}(?:-{SQUARE}|(?:[x:]{SQUARE})+)(?:[!?]+|\([!?]+\))?(?=[\s)]))*\*\n\n",
    re.ASCII,
)
TEXTS = ["", "", "", "fine", '[Event "x"] 1-0 * (', "% \\ é Ж 高", "[%clk 0:01:02]"]


def random_line(rng, board, depth):
    nodes = []
    for _ in range(rng.randrange(30 // (1 + 2 * depth))):
        if not board.legal_moves:
            break
        node = pdn.Node(rng.choice(board.legal_moves), comment=rng.choice(TEXTS))
        node.mark, node.nags = rng.choice(["", "", "!", "??", "(?)"]), rng.choice([(), (), (7,), (0, 255)])
        while depth < 3 and rng.random() < 0.15:
            variation = pdn.Variation([], rng.choice(TEXTS[3:]), rng.choice(TEXTS), random_setup(rng, board))
            with variation.played_from(board) as start:
                variation.nodes = random_line(rng, start, depth + 1)
            node.variations += (variation,)
        node.setup = random_setup(rng, board)
        nodes.append(node)
        board = node.play(board)
    return nodes


def random_setup(rng, board, chance=0.05):
    return random_game(board.variant, rng.random(), rng.randrange(90)).fen() if rng.random() < chance else None


def random_tree(seed):
    rng = random.Random(seed)
    variant = rng.choice(list(VARIANTS.values()))
    tags = {"Event": rng.choice(TEXTS), "GameType": str(variant.game_type), "Variant": variant.name}
    game = pdn.Game.from_board(Board(variant, random_setup(rng, Board(variant), 0.5)), tags)
    game.comment, game.nodes = rng.choice(TEXTS), random_line(rng, game.board(), 0)
    game.first_number = rng.choice([1, 17]) if game.nodes else 1
    return game


@given(st.integers(0, 10**9), st.booleans())
def test_random_trees_come_back_the_same(seed, full_captures):
    games = [random_tree(seed), random_tree(seed + 1)]
    texts = [pdn.write_game(game, full_captures=full_captures) for game in games]
    assert all(map(STRICT.fullmatch, texts))
    again = list(pdn.read_text("".join(texts)))
    assert again == games and not any(game.errors or game.warnings for game in again)


@given(st.integers(0, 10**9))
def test_mutated_files_read_and_what_was_read_can_be_written(seed):
    rng = random.Random(seed)
    clean = (pdn.write_game(random_tree(seed)) + pdn.write_game(random_tree(seed + 1))).encode()
    for data in (clean, re.sub(rb"\[(GameType|Variant).*", b"", clean)) * 3:
        for _ in range(rng.randint(1, 8)):
            at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
            syntax = bytes([rng.choice(b'(){}[]"*/%$-x.\\\n0129')])
            patch = rng.choice([b"", rng.randbytes(2), syntax, data[other : other + 30]])
            data = data[:at] + patch + data[at + rng.choice([0, 1, 20]) :]
        for game in pdn.read(io.BytesIO(data), encoding="latin-1"):
            assert all(1 <= error.line <= len(data.splitlines()) + 1 for error in game.errors)
            text = pdn.write_game(game)
            (again,) = pdn.read_text(text)
            assert STRICT.fullmatch(text) and again.moves == game.moves


@given(st.text(), st.text(), st.text())
def test_any_text_stays_in_its_tag_or_comment(name, value, comment):
    game = pdn.Game.from_board(random_game("american", 0, 2), {f"{name}Note": value})
    game.nodes[0].comment = comment
    text = pdn.write_game(game)
    (again,) = pdn.read_text(text)
    assert STRICT.fullmatch(text) and "\x1b" not in text
    assert (again.moves, len(again.tags), again.nodes[0].comment) == (game.moves, 2, comment_text(comment))


def test_the_text():
    board = Board("russian", "B:Wd4,a1:Be5,h8")
    for move in ("e5xc3", "a1-b2", "c3xa1"):
        board.push(move)
    game = pdn.Game.from_board(board, {"White": 'The "Rock"'})
    game.nodes[1].comment = "a {brace}"
    assert pdn.write_game(game) == (
        '[White "The \\"Rock\\""]\n[FEN "B:Wd4,a1:Bh8,e5"]\n[GameType "25"]\n\n'
        "1... e5:c3 2. a1-b2 {a (brace)} 2... c3:a1 *\n\n"
    )


@pytest.mark.parametrize(
    ("fen", "full", "text"),
    [("W:W26:B14,22", False, "26x10"), ("W:W26:B14,22", True, "26x17x10"), ("W:W26:B14,15,22,23", False, "26x17x10")],
)
def test_captures_are_short_unless_that_is_ambiguous(fen, full, text):
    board = Board("american", fen)
    board.push("26x17x10")
    assert f"1... {text} *" in pdn.write_game(pdn.Game.from_board(board), full_captures=full)


def test_a_mark_cannot_smuggle_text():
    game = pdn.Game.from_board(random_game("american", 0, 1))
    game.nodes[0].mark = " 1-0"
    with pytest.raises(ValueError, match="mark"):
        pdn.write_game(game)


@pytest.mark.parametrize(
    ("variant", "results"),
    [("american", "0-1 1-0 1/2-1/2"), ("russian", "1-0 0-1 1/2-1/2"), ("international", "2-0 0-2 1-1")],
)
def test_results_name_the_first_mover_first(variant, results):
    assert [pdn.result_text(get_variant(variant), winner) for winner in (*Color, None)] == results.split()
