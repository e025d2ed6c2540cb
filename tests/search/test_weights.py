import random

import pytest
from support import random_game, random_position

import engine
from engine import Board, Engine, Piece
from engine._platform.processor import instruction_sets
from engine._support.paths import SHIPPED_DATA
from engine.search.weights import load_weights

SHIPPED = SHIPPED_DATA / "weights"


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_every_instruction_set_gives_the_same_scores(variant, monkeypatch):
    shipped = load_weights(engine.get_variant(variant))
    noise = shipped._replace(payload=random.Random(1).randbytes(len(shipped.payload)))
    boards = [random_position(variant, seed) for seed in range(200)]
    for weights in (shipped, noise):
        expected = [weights.evaluator().evaluate(board) for board in boards[:10]]
        scores = set()
        for name in instruction_sets():
            with monkeypatch.context() as patch:
                patch.setenv("CROWNHEAD_CPU", name)
                scores.add(tuple(map(weights.evaluator().evaluate, boards)))
        # One evaluator for all the boards updates its sums; a fresh one for each builds them from nothing.
        assert [list(each[:10]) for each in scores] == [expected]


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_the_evaluation_is_the_same_for_both_colours(variant):
    player = Engine(variant, hash_mb=1)
    for seed in range(30):
        board = random_game(variant, seed, 40)
        last = board.variant.squares + 1
        pieces = {last - square: Piece(piece.color.opponent, piece.king) for square, piece in board.pieces().items()}
        assert player.evaluate(Board.from_pieces(variant, board.turn.opponent, pieces)) == player.evaluate(board)


@pytest.mark.parametrize("variant", [name for name, each in engine.VARIANTS.items() if not each.no_move_wins])
def test_a_man_is_about_a_hundred(variant):
    start, player, gains = Board(variant), Engine(variant, hash_mb=1), []
    for missing in start.variant.start_squares(start.turn.opponent):
        pieces = {square: piece for square, piece in start.pieces().items() if square != missing}
        gains.append(player.search(Board.from_pieces(variant, start.turn, pieces), depth=6).score.value)
    assert 60 < sum(gains) / len(gains) < 160


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 2]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not a Crownhead weights file"),
        (lambda data: flip(data, 0), "not a Crownhead weights file"),
        (lambda data: data[:8] + b"\x09" + data[9:], "has weights format 9, and this release reads 1 to 2"),
        (lambda data: flip(data, 14), "checksum"),
        (lambda data: flip(data, 500_000), "checksum"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"\n", "too long"),
        (lambda data: (SHIPPED / "russian.weights").read_bytes(), "holds weights for russian, not for american"),
    ],
)
def test_a_bad_file_is_refused_and_the_engine_plays_on(tmp_path, damage, message):
    path = tmp_path / "my.weights"
    path.write_bytes(damage((SHIPPED / "american.weights").read_bytes()))
    player = Engine(hash_mb=1)
    with pytest.raises(ValueError, match=message):
        player.set_option("Weights", path)
    assert player.search(Board(), depth=2).move


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"cannot read the weights file .*absent"):
        Engine(weights=tmp_path / "absent")
    with pytest.raises(ValueError, match=r"cannot read the weights file .*nobody-at-all"):
        Engine(weights="~nobody-at-all/absent")
    assert Engine(weights=None).options["weights"] == ""
