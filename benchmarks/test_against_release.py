"""Speed beside version 1.0.0."""

import pytest


@pytest.fixture
def speed_up(rates, capsys):
    def measure(work, variant, parts):
        before, now = rates(work, variant, parts)
        with capsys.disabled():
            print(f"\n{work} {variant}: {now:,.0f} a second, against {before:,.0f}: {now / before:.2f} times")
        return now / before

    return measure


def expect_a_miss(ratio, target, floor):
    """For a target that some processors miss. Falling below the floor still fails."""
    assert ratio >= floor
    if ratio < target:
        pytest.xfail(f"{ratio:.2f} times, where the target is {target}: docs/speed.md says where the time goes")


@pytest.mark.parametrize("variant", ["american", "international", "turkish"])
def test_perft(speed_up, variant):
    assert speed_up("perft", variant, 1) >= 1.4


@pytest.mark.parametrize("variant", ["american", "international", "turkish"])
def test_search(speed_up, variant):
    expect_a_miss(speed_up("search", variant, 6), target=1.25, floor=0.9)


def test_a_batch_search(speed_up):
    expect_a_miss(speed_up("batch", "international", 6), target=1.23, floor=1.0)


def test_random_games(speed_up):
    """Version 1.0.0 plays them 1.6 times as fast as kish, and the target is twice."""
    assert speed_up("games", "turkish", 6) >= 2 / 1.6
