"""Slips at the command line get one line that says what to do."""

import pytest

from engine.cli import run


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mach", "Did you mean 'match'?"),
        ("match --engine depth=1 --engine depth=1 --games 2 --pdn -", "--pdn needs a file"),
        ("check-engine depth=1 --timeout nan", "--timeout must be a finite number"),
        ("train . -o file/weights", "its folder does not exist"),
        ("openings -o missing/openings.txt", "its folder does not exist"),
    ],
)
def test_a_slip_is_refused_before_any_work(line, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    assert run(line.split()) and message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@pytest.mark.parametrize(
    ("line", "work", "ending"),
    [
        ("selfplay games", "engine.learn.selfplay.self_play", "again"),
        ("book --file new.book --fresh", "engine.learn.book.BookBuilder.grow", "again without --overwrite"),
        ("endgame build --pieces 2", "engine.cli.endgame._showing_progress", "again"),
    ],
)
def test_ctrl_c_says_how_to_go_on(line, work, ending, tmp_path, monkeypatch, capsys):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(work, interrupt)
    assert run(line.split()) == 130
    assert capsys.readouterr().err.endswith(f"to go on, run the command {ending}\n")
