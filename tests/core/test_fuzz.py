"""Mutated input for every reader: it is read or refused with a ValueError. `make fuzz` runs this for much longer."""

import io
import random
import zlib
from contextlib import suppress

import pytest
from support import FUZZ_SCALE, random_game, random_position

import engine
from engine import Board, Engine, pdn
from engine._support.paths import SHIPPED_DATA
from engine.batch.records import load_records
from engine.endgame import Database
from engine.learn.selfplay import Player, self_play
from engine.learn.train import Settings, Training
from engine.search.book import Book
from engine.search.weights import load_weights

AMERICAN = engine.get_variant("american")


def rounds(count):
    """A random source and a variant for each round."""
    for seed in range(count * FUZZ_SCALE):
        rng = random.Random(seed)
        yield rng, rng.choice(list(engine.VARIANTS))


def mutated(data, rng, within=None, keep_size=False):
    for _ in range(rng.randint(1, 4)):
        at, other = rng.randrange((within or len(data)) + 1), rng.randrange(len(data) + 1)
        patch = rng.choice([b"", rng.randbytes(1), b"\xff" * 4, b"\0" * 4, b"9" * 20, data[other : other + 3]])
        data = data[:at] + patch + data[at + (len(patch) if keep_size else rng.choice([0, 1, 3])) :]
    return data


def assert_playable(board):
    for move in board.legal_moves[:20]:
        assert board.parse_move(str(move)) == move


def test_fens_and_moves():
    for rng, variant in rounds(1000):
        board = random_position(variant, rng.random())
        with suppress(engine.FenError):
            assert_playable(Board(variant, mutated(board.fen().encode(), rng).decode("latin-1")))
        for move in board.legal_moves[:5]:
            with suppress(engine.MoveError):
                assert board.parse_move(mutated(str(move).encode(), rng).decode("latin-1")) in board.legal_moves


def test_game_files():
    for rng, variant in rounds(200):
        text = pdn.write_game(pdn.Game.from_board(random_game(variant, rng.random(), 30), {"Event": "fuzz"}))
        data = mutated(text.encode(), rng)
        with suppress(ValueError):  # It may no longer be text.
            pdn.decode(data)
        for game in pdn.read(io.BytesIO(data), encoding="latin-1"):
            if not game.errors:
                assert_playable(game.end_board())


def test_weights_behind_a_good_checksum(tmp_path):
    clean, path = (SHIPPED_DATA / "weights" / "american.weights").read_bytes()[:-4], tmp_path / "fuzz.weights"
    for rng, _ in rounds(15):
        data = mutated(clean, rng, rng.choice([40, 70_000]), keep_size=True)
        path.write_bytes(data + zlib.crc32(data).to_bytes(4, "little"))
        with suppress(ValueError):
            assert Engine(hash_mb=1, weights=path).search(Board(), depth=4).move in Board().legal_moves


def test_books_behind_a_good_checksum(tmp_path):
    clean, path = (SHIPPED_DATA / "books" / "american.book").read_bytes(), tmp_path / "fuzz.book"
    header, body = clean[:36], zlib.decompress(clean[36:])
    for rng, _ in rounds(30):
        spoilt = header + zlib.compress(mutated(body, rng, 300, keep_size=True), 1)
        path.write_bytes(rng.choice([spoilt, mutated(clean, rng, 50)]))
        with suppress(ValueError):
            line = Book.read(path, AMERICAN).choose(Board(), 10, 100, rng)
            assert line is None or line.move in Board().legal_moves


def test_endgame_tables(tmp_path):
    Database(AMERICAN, tmp_path).build(2)
    board = Board(fen="W:WK18:BK10")
    truth = Database(AMERICAN, tmp_path).probe(board)
    (path,) = tmp_path.glob("0m1k-0m1k*")
    clean = path.read_bytes()
    for rng, _ in rounds(40):
        path.unlink()
        path.write_bytes(mutated(clean, rng, keep_size=rng.random() < 0.8))
        with suppress(ValueError):
            assert Database(AMERICAN, tmp_path).probe(board) in (None, truth)


@pytest.mark.filterwarnings("ignore")
def test_self_play_records(tmp_path):
    list(self_play(Player(AMERICAN, load_weights(AMERICAN), 1, 20), tmp_path, 3))
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for rng, _ in rounds(5):
        spoilt = rng.choice(sorted(files))
        for path, clean in files.items():
            path.write_bytes(mutated(clean, rng, rng.choice([128, None]), True) if path == spoilt else clean)
        with suppress(ValueError):
            training = Training(*load_records([tmp_path]), Settings(1, 0.001, 0.8))
            assert next(training.epochs()).held_out_loss >= 0
