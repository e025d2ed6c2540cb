"""The guides' commands run, and print what the guides show.

In the output, `...` stands for any text. After a command, `# needs ...` marks one for another program, and a remark
that something varies frees the numbers.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from support import CROWNHEAD

ROOT = Path(__file__).parents[2]
GUIDES = sorted(ROOT.glob("docs/guides/*.md"))
PROMPT = r"(?:White|Black)> "
PROGRAMS = {"python": [sys.executable], "crownhead": CROWNHEAD}


class Step(NamedTuple):
    command: str
    remark: str
    output: str


def steps(page):
    for block in re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            line, _, output = step.partition("\n")
            command, _, remark = line.partition("  # ")
            yield Step(command, remark, output)


def with_programs(word):
    """An engine's `cmd` names a program that the tests may not have on their path."""
    for name, program in PROGRAMS.items():
        word = word.replace(f"cmd='{name} ", f"cmd='{' '.join(Path(each).as_posix() for each in program)} ")
    return word


def output_of(step):
    """With what was typed at each prompt. Standard error is left out, since it reports progress on a slow machine."""
    program, *arguments = map(with_programs, shlex.split(step.command))
    typed = re.findall(f"^{PROMPT}(.*\n)", step.output, re.MULTILINE)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    is_server = arguments[0] == "serve"
    command = [*PROGRAMS[program], *arguments, *["--no-browser"] * is_server]
    with subprocess.Popen(command, encoding="utf-8", **streams) as process:
        if is_server:
            greeting = process.stdout.readline()
            process.kill()
            return greeting
        output, errors = process.communicate("".join(typed))
    assert process.returncode == 0, errors
    return re.sub(PROMPT, lambda prompt: prompt[0] + typed.pop(0), output.replace(os.sep, "/"))


def fits(step, output):
    texts = [
        re.sub(r"\d[\d.,]*( (s|min|h|[kMG]B)\b)?", "0", text) if "vary" in step.remark else text
        for text in (step.output, output)
    ]
    shown, printed = (" ".join(text.split()) for text in texts)
    pattern = ".*".join(map(re.escape, re.split(r" ?(?<!\d)\.\.\. ?", shown)))
    return re.fullmatch(pattern, printed) is not None


def test_the_comparison_of_outputs():
    step = Step("", "", "depth 12\n...\n7... 21-26 ...\n")
    assert fits(step, "depth  12\nmore\nlines\n7... 21-26 8. 39-33\n")
    assert not any(fits(step, text) for text in ("depth 13\n7... 21-26", "depth 12\n7. 21-26", "x depth 12 7... 21-26"))
    assert fits(Step("", "times vary", "in 0.3 s"), "in 12 s") and not fits(Step("", "times vary", "in 3 s"), "at 3 s")


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide_runs_from_top_to_bottom(guide, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CROWNHEAD_HOME", os.fspath(tmp_path / "home"))
    page = guide.read_text(encoding="utf-8")
    assert set(re.findall(r"^```(\w+)", page, re.MULTILINE)) <= {"console", "python", "ini", "pdn"}
    ours = [step for step in steps(page) if not step.remark.startswith("needs ")]
    for step in ours:
        output = output_of(step)
        assert fits(step, output), f"$ {step.command}\n{output}"
    written = " ".join(" ".join(path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.pdn")).split())
    for excerpt in re.findall(r"^```pdn\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        assert " ".join(excerpt.split()) in written
    for name in re.findall(r"--plot (\S+)", " ".join(step.command for step in ours)):
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")
    flags = doctest.ELLIPSIS
    failed, attempted = doctest.testfile(str(guide), module_relative=False, optionflags=flags, encoding="utf-8")
    assert not failed and (ours or attempted)
