"""What users stored with a release opens whole."""

import json
import lzma
import pickle
import random
import shutil
from pathlib import Path

import pytest
from endgame_support import contents, random_boards

import engine
from engine import Board, Engine, pdn
from engine.batch.records import load_records
from engine.cli import run
from engine.endgame import Database, Material

DATA = Path(__file__).parent / "data"
EXPECTED = json.loads((DATA / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def reported(capsys):
    def run_for_json(*arguments):
        capsys.readouterr()
        assert run([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run_for_json


def test_weights_give_the_same_scores(tmp_path):
    (tmp_path / "w").write_bytes(lzma.decompress((DATA / "small.weights.xz").read_bytes()))
    player = Engine(hash_mb=1, weights=tmp_path / "w")
    assert {fen: player.evaluate(Board(fen=fen)).value for fen in EXPECTED["evaluations"]} == EXPECTED["evaluations"]


def test_a_match_resumes(tmp_path, reported):
    path = Path(shutil.copy(DATA / "match.pdn", tmp_path))
    match = ("match", "--engine", "name=deep depth=4", "--engine", "name=shallow depth=1", "--concurrency", 1)
    before = reported(*match, "--pdn", path, "--resume", "--games", 2)
    assert all(before[key] == EXPECTED["match"][key] for key in ("games", "wins", "draws", "losses", "pentanomial"))
    assert reported(*match, "--pdn", path, "--resume", "--games", 4)["games"] == 4
    assert path.read_bytes().startswith((DATA / "match.pdn").read_bytes().rstrip())


def test_json_lines_keep_their_keys_and_values(tmp_path):
    assert run(["pdn", "convert", str(DATA / "match.pdn"), "-o", str(tmp_path / "games.jsonl")]) == 0
    old, new = ((folder / "games.jsonl").read_text(encoding="utf-8").splitlines() for folder in (DATA, tmp_path))
    assert len(old) == 2
    assert all(json.loads(was).items() <= json.loads(now).items() for was, now in zip(old, new, strict=True))


def test_self_play_is_read_and_trained_on(tmp_path, reported):
    assert len(load_records([DATA / "selfplay"])[1]) == EXPECTED["selfplay"]
    assert reported("train", DATA / "selfplay", "-o", tmp_path / "w")["positions"] == EXPECTED["selfplay"]


@pytest.mark.parametrize("variant", [path.name for path in sorted((DATA / "endgames").iterdir())])
def test_endgame_databases_open_and_are_built_alike(variant, tmp_path):
    released = Database(variant, DATA / "endgames" / variant)
    assert (released.pieces, released.faults) == (2, [])
    released.verify()
    Database(variant, tmp_path).build(2)
    assert all(path.read_bytes() == (tmp_path / path.name).read_bytes() for path in released.folder.iterdir())


def test_a_large_table_of_version_1_serves_beside_new_ones(tmp_path):
    (tmp_path / "old").mkdir()
    released = lzma.decompress((DATA / "0m4k-0m1k.egdb.xz").read_bytes())
    (tmp_path / "old/0m4k-0m1k.egdb").write_bytes(released)
    old, new = (Database("american", tmp_path / name) for name in ("old", "new"))
    for database in (old, new):
        database.build(Board(fen="W:WK1,K2,K3,K4,K5:BK32"))
    boards = list(random_boards(old.variant, Material(0, 4, 0, 1), random.Random(1), 300))
    assert list(map(old.probe, boards)) == list(map(new.probe, boards))
    assert contents(old.folder) == contents(new.folder) | {"0m4k-0m1k.egdb": released} != contents(new.folder)
    assert old.verify(5) == 2 * (992 // 2 + 14_880 + 143_840 + 1_006_880)


def test_a_book(reported):
    shown = reported("book", "--file", DATA / "small.book", "--show")
    assert all(shown[key] == EXPECTED["book"][key] for key in ("positions", "moves"))


def test_an_opening_list(reported):
    engines = ("--engine", "depth=1", "--engine", "depth=2", "--concurrency", 1)
    match = reported("match", "--variant", "russian", *engines, "--games", 2, "--openings", DATA / "openings.txt")
    assert match["openings"] == 5


def test_pickles():
    board, move, variant, rule_set, result, clock, game = pickle.loads((DATA / "objects.pickle").read_bytes())
    assert [str(move) for move in board.move_stack] == ["32-28", "19-23", "28x19"]
    assert (move, variant, rule_set.no_progress_moves) == (board.legal_moves[0], engine.VARIANTS["international"], 30)
    assert {"pv": list(map(str, result.pv)), "score": result.score.value} == EXPECTED["search"]
    assert clock == engine.Clock(1, 2, 3)
    assert (game.tags["Event"], game.end_board()) == ("Pickled", board)
    assert "28x19" in pdn.write_game(game) and not game.guessed


def test_a_tuning_resumes(tmp_path, reported):
    path = Path(shutil.copy(DATA / "tune.jsonl", tmp_path))
    tune = ("tune", "--parameter", "FutilityMargin=60,0,200", "--depth", 1, "--state", path, "--resume")
    assert reported(*tune, "--games", 6)["games"] == 6
    assert path.read_bytes().startswith((DATA / "tune.jsonl").read_bytes())
    assert run([*map(str, tune), "--games", "8", "--seed", "1"]) == 1


def test_an_unfinished_analysis_goes_on(tmp_path, reported):
    folder = Path(shutil.copytree(DATA / "analysis", tmp_path / "analysis"))
    before = (folder / "out.pdn").read_bytes()
    found = reported("analyse", folder / "in.pdn", "--depth", 1, "--concurrency", 1, "-o", folder / "out.pdn")
    assert len(found["analyses"]) == len(list(pdn.read(folder / "out.pdn"))) == 2
    assert (folder / "out.pdn").read_bytes().startswith(before)
