import pytest
from support import random_game

from engine import Limits, pdn
from engine.cli import run
from engine.coach import FileAnalysis

LIMITS = Limits(depth=2)


@pytest.fixture
def games(tmp_path):
    pdn.write_file(tmp_path / "games.pdn", (pdn.Game.from_board(random_game("russian", n, 12)) for n in range(8)))
    return tmp_path / "games.pdn"


def press_ctrl_c(analysis):
    raise KeyboardInterrupt


def test_a_program_and_the_command_go_on_with_each_others_work(games, tmp_path, capsys):
    whole, parts = tmp_path / "whole.pdn", tmp_path / "parts.pdn"
    with FileAnalysis(games, LIMITS, output=whole) as job:
        job.run(hash_mb=1)
    assert (job.done, job.games, job.steps, sum(each.games for each in job.players.values())) == (8, 8, 96, 16)
    for done in (0, 1):
        with FileAnalysis(games, LIMITS, output=parts) as job, pytest.raises(KeyboardInterrupt):
            assert job.done == done
            job.run(hash_mb=1, on_game=press_ctrl_c)
    assert run(["analyse", str(games), "--depth", "2", "--hash", "1", "-o", str(parts)]) == 0
    assert "Going on after 2 of 8" in capsys.readouterr().err
    assert parts.read_bytes() == whole.read_bytes()


def test_nothing_is_replaced_unasked(games, tmp_path):
    (tmp_path / "notes").write_text("mine")
    for output, cause in ((games, "is also the input"), (tmp_path / "notes", "exists")):
        with pytest.raises(ValueError, match=cause):
            FileAnalysis(games, LIMITS, output=output)
    with pytest.raises(ValueError, match="overwrite=True"):
        pdn.write_file(tmp_path / "notes", pdn.read(games))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["games.pdn", "notes"]
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_file_may_be_written_from_itself(games):
    pdn.write_file(games, (game for number, game in enumerate(pdn.read(games)) if number % 2), overwrite=True)
    assert len(list(pdn.read(games))) == 4


def test_a_failed_output_is_raised_once_the_other_is_whole(games, tmp_path):
    def full_disk(data):
        raise OSError(28, "No space left")

    with FileAnalysis(games, LIMITS, output=tmp_path / "out.pdn", html="-", echo=full_disk) as job:
        with pytest.raises(OSError, match="No space"):
            job.run(hash_mb=1)
        assert len(list(pdn.read(tmp_path / "out.pdn"))) == 8
