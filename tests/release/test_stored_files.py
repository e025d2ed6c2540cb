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


def expected(release):
    return json.loads((release / "expected.json").read_text(encoding="utf-8"))


def written_by(*versions):
    return pytest.mark.parametrize("release", [DATA / version for version in versions], ids=versions)


@pytest.fixture
def reported(capsys):
    def run_for_json(*arguments):
        capsys.readouterr()
        assert run([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run_for_json


@written_by("1.0.0", "1.1.0")
def test_weights_give_the_same_scores(release, tmp_path):
    (tmp_path / "w").write_bytes(lzma.decompress((release / "small.weights.xz").read_bytes()))
    player = Engine(hash_mb=1, weights=tmp_path / "w")
    scores = expected(release)["evaluations"]
    assert {fen: player.evaluate(Board(fen=fen)).value for fen in scores} == scores


@written_by("1.0.0", "1.1.0", "1.2.0")
def test_a_match_resumes(release, tmp_path, reported):
    path = Path(shutil.copy(release / "match.pdn", tmp_path))
    match = ("match", "--engine", "name=deep depth=4", "--engine", "name=shallow depth=1", "--concurrency", 1)
    before = reported(*match, "--pdn", path, "--resume", "--games", 2)
    assert all(
        before[key] == expected(release)["match"][key] for key in ("games", "wins", "draws", "losses", "pentanomial")
    )
    assert reported(*match, "--pdn", path, "--resume", "--games", 4)["games"] == 4
    assert path.read_bytes().startswith((release / "match.pdn").read_bytes().rstrip())


@written_by("1.0.0", "1.1.0", "1.2.0")
def test_a_saved_report_is_rated(release, tmp_path, reported):
    saved = expected(release)["match"]
    (tmp_path / "report.json").write_text(json.dumps(saved), encoding="utf-8")
    rated = reported("rate", tmp_path / "report.json")
    assert all(rated[key] == saved[key] for key in ("games", "wins", "draws", "losses", "pentanomial"))


@written_by("1.0.0", "1.1.0")
def test_json_lines_keep_their_keys_and_values(release, tmp_path):
    assert run(["pdn", "convert", str(release / "match.pdn"), "-o", str(tmp_path / "games.jsonl")]) == 0
    old, new = ((folder / "games.jsonl").read_text(encoding="utf-8").splitlines() for folder in (release, tmp_path))
    assert len(old) == 2
    assert all(json.loads(was).items() <= json.loads(now).items() for was, now in zip(old, new, strict=True))


@written_by("1.0.0", "1.1.0")
def test_self_play_is_read_and_trained_on(release, tmp_path, reported):
    assert len(load_records([release / "selfplay"])[1]) == expected(release)["selfplay"]
    assert reported("train", release / "selfplay", "-o", tmp_path / "w")["positions"] == expected(release)["selfplay"]


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_endgame_databases_open_and_are_built_alike(variant, tmp_path):
    (folder,) = DATA.glob(f"*/endgames/{variant}")
    released = Database(variant, folder)
    assert (released.pieces, released.faults) == (2, [])
    released.verify()
    Database(variant, tmp_path).build(2)
    assert all(path.read_bytes() == (tmp_path / path.name).read_bytes() for path in released.folder.iterdir())


@written_by("1.1.0", "1.2.0")
def test_a_large_table_serves_beside_new_ones(release, tmp_path):
    (tmp_path / "old").mkdir()
    released = lzma.decompress((release / "0m4k-0m1k.egdb.xz").read_bytes())
    (tmp_path / "old/0m4k-0m1k.egdb").write_bytes(released)
    old, new = (Database("american", tmp_path / name) for name in ("old", "new"))
    for database in (old, new):
        database.build(Board(fen="W:WK1,K2,K3,K4,K5:BK32"))
    boards = list(random_boards(old.variant, Material(0, 4, 0, 1), random.Random(1), 300))
    assert list(map(old.probe, boards)) == list(map(new.probe, boards))
    assert contents(old.folder) == contents(new.folder) | {"0m4k-0m1k.egdb": released}
    assert (contents(old.folder) == contents(new.folder)) == (release.name != "1.1.0")
    assert old.verify(5) == 2 * (992 // 2 + 14_880 + 143_840 + 1_006_880)


@written_by("1.0.0", "1.1.0")
def test_a_book(release, reported):
    shown = reported("book", "--file", release / "small.book", "--show")
    assert all(shown[key] == expected(release)["book"][key] for key in ("positions", "moves"))


@written_by("1.0.0", "1.1.0")
def test_an_opening_list(release, reported):
    engines = ("--engine", "depth=1", "--engine", "depth=2", "--concurrency", 1)
    match = reported("match", "--variant", "russian", *engines, "--games", 2, "--openings", release / "openings.txt")
    assert match["openings"] == 5


@written_by("1.0.0", "1.1.0")
def test_pickles(release):
    board, move, variant, rule_set, result, clock, game = pickle.loads((release / "objects.pickle").read_bytes())
    assert [str(move) for move in board.move_stack] == ["32-28", "19-23", "28x19"]
    assert (move, variant, rule_set.no_progress_moves) == (board.legal_moves[0], engine.VARIANTS["international"], 30)
    assert {"pv": list(map(str, result.pv)), "score": result.score.value} == expected(release)["search"]
    assert clock == engine.Clock(1, 2, 3)
    assert (game.tags["Event"], game.end_board()) == ("Pickled", board)
    assert "28x19" in pdn.write_game(game) and not game.guessed


@written_by("1.1.0", "1.2.0")
def test_a_tuning_resumes(release, tmp_path, reported):
    path = Path(shutil.copy(release / "tune.jsonl", tmp_path))
    tune = ("tune", "--parameter", "FutilityMargin=60,0,200", "--depth", 1, "--state", path, "--resume")
    assert reported(*tune, "--games", 6)["games"] == 6
    assert path.read_bytes().startswith((release / "tune.jsonl").read_bytes())
    assert run([*map(str, tune), "--games", "8", "--seed", "1"]) == 1


@written_by("1.1.0")
def test_an_unfinished_analysis_goes_on(release, tmp_path, reported):
    folder = Path(shutil.copytree(release / "analysis", tmp_path / "analysis"))
    before = (folder / "out.pdn").read_bytes()
    found = reported("analyse", folder / "in.pdn", "--depth", 1, "--concurrency", 1, "-o", folder / "out.pdn")
    assert len(found["analyses"]) == len(list(pdn.read(folder / "out.pdn"))) == 2
    assert (folder / "out.pdn").read_bytes().startswith(before)
