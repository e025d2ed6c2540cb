"""Programs written against a release keep working."""

import json
from pathlib import Path

import pytest
from release.interface import describe


@pytest.fixture(params=["1.1.0", "1.2.0"])
def release(request):
    return json.loads((Path(__file__).parent / "data" / request.param / "interface.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def current():
    return describe()


def still_fits(released, current):
    """Whether every call that fitted the released arguments fits the current ones."""
    old, new = released.split(), current.split()
    by_place = [[each.strip("?") for each in words if not each.startswith("*")] for words in (old, new)]
    required = [{each.strip("*") for each in words if not each.endswith("?")} for words in (old, new)]
    known = {each.strip("*?") for each in old} <= {each.strip("*?") for each in new}
    return known and by_place[1][: len(by_place[0])] == by_place[0] and required[1] <= required[0]


def test_the_comparison_of_arguments():
    assert all(still_fits("a b? *c?", now) for now in ("a b? *c?", "a? b? c? *d?"))
    assert not any(still_fits("a b? *c?", now) for now in ("a b?", "b? a *c?", "a b *c?", "a *b? *c?", "a b? *c? *d"))


def test_names_and_arguments(release, current):
    now = current["names"]
    assert [name for name, old in release["names"].items() if name not in now or not still_fits(old, now[name])] == []


def test_commands_and_flags(release, current):
    for command, released in release["flags"].items():
        old, new = released.split(), current["flags"][command].split()
        assert {flag.strip("!") for flag in old} <= {flag.strip("!") for flag in new}, command
        assert {flag for flag in new if flag.endswith("!")} <= set(old), command


def test_protocol_options(release, current):
    def words(line):
        return set(line.replace('"', " ").split())

    assert [old for old in release["options"] if not any(words(old) <= words(new) for new in current["options"])] == []
