import json

import numpy as np
import pytest

import engine
from engine import Board, Color, Engine
from engine.batch.records import DTYPE, load_records
from engine.cli import run
from engine.endgame import Database
from engine.learn._targets import blend, scatter
from engine.learn.network import Network
from engine.search.weights import Weights, load_weights


def selfplay(folder, games, *more):
    usual = [word for pair in (("--nodes", "40"), ("--concurrency", "1")) if pair[0] not in more for word in pair]
    return run(["selfplay", str(folder), "--games", str(games), *usual, *more])


def board_of(variant, record):
    own, foe, kings, *_, side, _, _, _ = record.tolist()
    return Board.from_bitboards(variant, Color(side), *((foe, own) if side else (own, foe)), kings)


def test_a_resumed_or_parallel_run_gives_the_same_games(tmp_path):
    assert selfplay(tmp_path / "whole", 12) == selfplay(tmp_path / "parts", 5) == 0
    assert selfplay(tmp_path / "parts", 9, "--concurrency", "2") == 0
    next((tmp_path / "parts").glob("000000000-*")).unlink()
    assert selfplay(tmp_path / "parts", 12) == selfplay(tmp_path / "other", 12, "--seed", "2") == 0
    whole, parts, other = (load_records([tmp_path / name])[1].tobytes() for name in ("whole", "parts", "other"))
    assert load_records([tmp_path / "whole", tmp_path / "parts/../whole"])[1].tobytes() == whole
    assert whole == parts != other


@pytest.mark.parametrize("variant", engine.VARIANTS)
def test_records_are_quiet_and_the_trainer_sees_what_the_engine_does(variant, tmp_path):
    assert selfplay(tmp_path, 4, "--variant", variant) == 0
    records = np.load(next(tmp_path.glob("*.npy")), mmap_mode="r")
    boards = [board_of(variant, record) for record in records]
    assert not any(board.legal_moves[0].is_capture for board in boards)
    weights = load_weights(boards[0].variant)
    network = Network(weights.variant, np.random.default_rng(1), weights.payload)
    assert network.payload() == weights.payload
    scores = np.array(list(map(weights.evaluator().evaluate, boards)))
    errors = 2 * np.arcsinh(scores / 100 * np.sinh(weights.man_logit / 2)) - network.logits(records)
    assert np.abs(errors).mean() < 0.05


def test_targets_run_back_from_the_result_and_stop_at_a_random_move():
    records = np.zeros(4, DTYPE)
    records["ply"], records["side"], records["sequel"] = [0, 5, 6, 7], [0, 1, 0, 1], [1, 0, 0, 2]
    records["result"] = [1, -1, 1, -1]
    targets = np.empty(4, np.float32)
    blend(records, targets, 0.5)
    assert targets == pytest.approx([0.5, 0.4375, 0.625, 0.25], abs=0.001)


def test_training_from_nothing_learns_material(tmp_path, capsys):
    assert selfplay(tmp_path / "games", 600) == 0
    capsys.readouterr()
    output = str(tmp_path / "my.weights")
    assert run(["train", str(tmp_path / "games"), "-o", output, "--start", "random", "--rate", "0.005", "--json"]) == 0
    epochs = json.loads(capsys.readouterr().out)["epochs"]
    assert epochs[-1]["held_out_loss"] < 0.6 * epochs[0]["held_out_loss"]
    player = Engine(hash_mb=1, weights=output)
    ahead, behind = (player.evaluate(Board(fen=f"{side}:W21-32:B1-9")).value for side in "WB")
    assert ahead > 50 > -50 > behind


def test_mistakes_lose_nothing(tmp_path, capsys):
    games, output = tmp_path / "games", tmp_path / "my.weights"
    assert selfplay(games, 5) == 0
    output.write_text("precious", encoding="utf-8")

    def refusal(status):
        assert status != 0
        return capsys.readouterr().err

    def train(*more):
        return refusal(run(["train", str(games), "-o", str(output), *more]))

    assert "was played with seed 1, not 2" in refusal(selfplay(games, 9, "--seed", "2"))
    assert "is not a self-play folder" in refusal(selfplay(tmp_path, 9))
    assert "exists" in train()
    assert "holds games of american, not of russian" in train("--overwrite", "--variant", "russian")
    assert "the rate must be" in train("--overwrite", "--rate", "nan")
    assert "the pattern pace must be from 0 to 10, not -1" in train("--overwrite", "--pattern-pace", "-1")
    chunk = next(games.glob("*.npy"))
    chunk.write_bytes(chunk.read_bytes()[:-7])
    assert "is damaged" in train("--overwrite")
    manifest = games / "selfplay.json"
    manifest.write_text(manifest.read_text(encoding="utf-8").replace('"version": 1', '"version": 9'), encoding="utf-8")
    assert "has self-play format 9" in train("--overwrite")
    assert output.read_text(encoding="utf-8") == "precious"


def test_games_may_start_from_endings(tmp_path, capsys):
    assert selfplay(tmp_path, 20, "--endings", "100") == 0
    records = load_records([tmp_path])[1]
    assert max(len(board_of("american", record).pieces()) for record in records) in range(8, 11)
    assert selfplay(tmp_path, 30) != 0
    assert "was played with endings 100, not 0" in capsys.readouterr().err


def test_databases_overrule_the_games_and_teach_a_staged_network(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))
    train = ["train", str(tmp_path / "games"), "-o", str(tmp_path / "w"), "--endgames", "20000", "--start", "random"]
    assert selfplay(tmp_path / "games", 5) == 0
    assert run(train) != 0
    assert "there are no endgame tables" in capsys.readouterr().err
    database = Database("american")
    database.build(3)
    records, targets = np.zeros(500, DTYPE), np.empty(500, np.float32)
    scatter(records, database.prober, 3, 1)
    blend(records, targets, 0.5, database.prober, 3)
    values = [str(database.probe(board_of("american", record)).value) for record in records]
    assert [("loss", "draw", "win")[round(2 * target)] for target in targets] == values
    assert len(set(values)) == 3
    assert run([*train, "--architecture", "staged", "--rate", "0.005"]) == 0
    assert Weights.read(tmp_path / "w").architecture.name == "staged"
    assert Engine(hash_mb=1, weights=tmp_path / "w").evaluate(Board(fen="W:WK14,K15:BK32")).value > 100


@pytest.mark.parametrize(("pace", "patterns_move"), [("0", False), ("10", True)])
def test_the_patterns_learn_at_their_own_pace(tmp_path, pace, patterns_move):
    assert selfplay(tmp_path / "games", 60) == 0
    assert run(["train", str(tmp_path / "games"), "-o", str(tmp_path / "w"), "--pattern-pace", pace]) == 0
    before, after = (
        weights.architecture.split(weights.payload)
        for weights in (load_weights(engine.get_variant("american")), Weights.read(tmp_path / "w"))
    )
    assert (before[0] != after[0], before[1] != after[1]) == (True, patterns_move)


def test_training_that_does_harm_warns(tmp_path, capsys):
    assert selfplay(tmp_path / "games", 60) == 0
    assert run(["train", str(tmp_path / "games"), "-o", str(tmp_path / "w"), "--rate", "0.05"]) == 0
    assert "warning: the held-out loss rose" in capsys.readouterr().err
