import re
import shlex
import shutil
import sys
from pathlib import Path

from engine.cli import run

ROOT = Path(__file__).parents[2]


def test_the_page_runs_from_top_to_bottom(capsys, monkeypatch, tmp_path):
    page = (ROOT / "docs/workbench.md").read_text(encoding="utf-8").replace("\\\n", "")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    said = {}
    for line in re.findall(r"^crownhead (.*)", page, re.MULTILINE):
        arguments = shlex.split(line.replace("'python ", f"'{Path(sys.executable).as_posix()} "))
        assert run(arguments) == 0, capsys.readouterr()
        said[arguments[0]] = capsys.readouterr().out
    assert list(said) == ["check-engine", "perft", "bench", "suite", "match", "tune", "rate"]
    assert "Small passed 20 of 20" in said["check-engine"] and "Small agrees, with 7361 leaves" in said["perft"]
    assert all("Small" in said[command] for command in ("bench", "suite", "match", "rate"))
    assert re.search(r"^option.KingValue=\d+$", said["tune"], re.MULTILINE) and "18 games" in said["rate"]
    assert all((tmp_path / name).read_bytes().startswith(b"\x89PNG") for name in ("depth.png", "tune.png"))
