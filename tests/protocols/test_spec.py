import pickle
import sys

import pytest

from engine.protocols import EngineSpec, Limits, TimeControl
from engine.protocols.transport.process import locate


def test_reads_every_key():
    spec = EngineSpec.parse("name='Old #1' cmd='./scan hub' proto=hub dir=scan option.tt-size=22 depth=9 tc=40/60+0.5")
    limits = Limits(depth=9, tc=TimeControl(60, 0.5, 40))
    assert spec == EngineSpec("Old #1", ("./scan", "hub"), "hub", "scan", {"tt-size": "22"}, limits)
    assert pickle.loads(pickle.dumps(spec)) == spec


@pytest.mark.parametrize(
    ("text", "name", "protocol"),
    [
        ("", "Crownhead", None),
        ("depth=4 level=easy", "Crownhead depth=4 level=easy", None),
        ("cmd=bin/other.exe", "other", "uci"),
        ("cmd='dame hub'", "dame", "hub"),
        ("proto=DXP port=5000", "DXP engine", "dxp"),
    ],
)
def test_defaults(text, name, protocol):
    spec = EngineSpec.parse(text)
    assert (spec.name, spec.protocol) == (name, protocol)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cmd=./scan hub", "'hub' is not key=value"),
        ("cmd='./scan", "quote is not closed"),
        ("dept=4", "unknown key 'dept'"),
        ("depth=4 depth=5", "given twice"),
        ("level=easy option.Level=hard", "given twice"),
        ("depth=0", "depth must be at least 1, not 0"),
        ("movetime=nan", "finite"),
        ("movetime=0", "more than 0"),
        ("tc=fast", "not a time control"),
        ("proto=hub", "cmd is missing"),
        ("cmd=x proto=xboard", "proto must be one of"),
        ("cmd=x port=5", "for proto=dxp"),
        ("name=", "has no value"),
        ("level=godlike", "Level must be one of"),
        ("option.Foo=1", "unknown option .* Hash, .* FutilityMargin, "),
        ("cmd=x 'option.a=1\nquit'", "control character"),
        pytest.param("x" * 20_000, "at most 10000", id="long"),
    ],
)
def test_names_the_cause_of_a_refusal(text, cause):
    with pytest.raises(ValueError, match=cause):
        EngineSpec.parse(text)


@pytest.mark.parametrize(
    ("text", "control", "written"),
    [("10+0.1", (10, 0.1, None), "10+0.1"), ("40/60", (60, 0, 40), "40/60"), ("2:30 + 1", (150, 1, None), "150+1")],
)
def test_time_controls(text, control, written):
    assert TimeControl.parse(text) == control
    assert str(TimeControl.parse(text)) == written


@pytest.mark.parametrize("program", ["scan", "./scan", "bin/../scan"])
def test_a_program_is_found_in_its_folder_without_its_suffix(tmp_path, program):
    (tmp_path / "bin").mkdir()
    path = tmp_path / ("scan.exe" if sys.platform == "win32" else "scan")
    path.touch()
    assert locate(program, str(tmp_path)) == str(path)
