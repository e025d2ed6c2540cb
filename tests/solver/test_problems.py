import pytest
from support import report

from engine import Engine, pdn
from engine.cli import run
from engine.solver import check_problem

SHOT = "W:W27,31:B17,19"
PROBLEMS = [
    (f'[FEN "{SHOT}"] 1... 27-23 2. 19x26 31x13 0-1', "sound", "White is proven to win"),
    (f'[FEN "{SHOT}"] *', "sound", "White is proven to win"),
    (f'[FEN "{SHOT}"] 1... 27-24 0-1', "unsound", "1... 27-24 fails to 19x28"),
    ('[FEN "W:WK14,K15:B5"] 1... 15-10 0-1', "cooked", "Besides 1... 15-10, White wins by"),
    ('[FEN "W:W27,31:B5,17,19"] 1... 27-23 2. 19x26 31x13 3. 5-9 13x6 0-1', "sound", "White is proven to win"),
    ('[FEN "W:W27,31:B4,17,19"] 1... 27-23 2. 19x26 31x13 3. 4-8 13-9 0-1', "unsound", "fails to"),
    ('[FEN "W:W24,31,32:B5,19"] 1... 24x15 2. 5-9 15-10 0-1', "dual", "Besides 2... 15-10"),
    ('[FEN "B:W23,27,31:B19"] 1. 19x26 31x22 0-1', "sound", "White is proven to win"),
    ('[FEN "W:WK1:BK32"] 0-1', "unsound", "White cannot win"),
    ('[FEN "B:WK1:BK32"] 0-1', "unsound", "does not lose"),
    ('[FEN "W:WK1:BK32"] 1/2-1/2', "cooked", "White draws by"),
    (f'[FEN "{SHOT}"] 1... 27-23 2. 19x26 31-27 0-1', "unknown", "could be read"),
    ("1. 11-15 1-0", "unknown", "1. 11-15 is not proven to win"),
]


@pytest.mark.parametrize(("text", "verdict", "reason"), PROBLEMS)
def test_verdicts(text, verdict, reason):
    (game,) = pdn.read_text(text, variant="american")
    check = check_problem(Engine(hash_mb=1), game, nodes=100_000)
    assert (check.verdict, reason in check.reason) == (verdict, True), check.reason


def test_a_file_ends_with_a_summary(capsys, tmp_path):
    (tmp_path / "p.pdn").write_text("\n".join(text for text, *_ in PROBLEMS[:4]), encoding="utf-8")
    arguments = ["solve", str(tmp_path / "p.pdn"), "--variant", "american", "--nodes", "20000"]
    found = report(capsys, *arguments)
    assert [each["verdict"] for each in found["problems"]] == ["sound", "sound", "unsound", "cooked"]
    assert (found["proven"], found["verdicts"]) == (4, {"sound": 2, "cooked": 1, "dual": 0, "unsound": 1, "unknown": 0})
    assert run(arguments) == 0
    assert capsys.readouterr().out.endswith("\nValues proven: 4 of 4. Verdicts: 2 sound, 1 cooked, 1 unsound.\n")


def test_the_first_move_that_fails_is_blamed():
    (game,) = pdn.read_text('[FEN "W:W33,38,43:B13,22,23"] 1. 33-28 22x42 2. 43-38 *')
    with Engine("international", hash_mb=4) as engine:
        verdict, reason, _ = check_problem(engine, game, nodes=200_000)
    assert verdict == "unsound" and reason.startswith("1. 33-28 does not win. Later in the line, 2. 43-38 fails to")
