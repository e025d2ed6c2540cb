import json
import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.match.ratings import rating_list
from engine.match.report import describe_tally
from engine.match.sprt import MAX_ELO, Sprt
from engine.match.standings import Tally
from engine.match.statistics import estimate, score_from_elo
from engine.match.summary import duel_lines

VECTORS = json.loads((Path(__file__).parent / "data" / "statistics.json").read_text(encoding="utf-8"))
COUNT = st.sampled_from([0, 0, 0, 1, 2, 7, 100, 500_000])
RESULTS = (st.tuples(*[COUNT] * 3) | st.tuples(*[COUNT] * 5)).filter(any)


@pytest.mark.parametrize("case", VECTORS["elo"])
def test_elo_matches_fastchess(case):
    found = estimate(case["counts"])
    figures = found._asdict() | {"los_percent": 100 * found.los}
    for source, tolerance in (("published", 0.005), ("precise", 1e-5)):
        assert {key: figures[key] for key in case[source]} == pytest.approx(case[source], abs=tolerance)


@pytest.mark.parametrize("case", VECTORS["sprt"])
def test_llr_matches_fastchess(case):
    llr = Sprt(**case["test"]).llr(case["counts"])
    assert llr == pytest.approx(case["published"]["llr"], abs=0.03 if llr > 100 else 0.005)
    assert llr == pytest.approx(case["precise"]["llr"], abs=1e-4)


@given(RESULTS)
def test_every_estimate_is_finite_and_mirrors(counts):
    found, mirrored = estimate(counts), estimate(counts[::-1])
    assert all(map(math.isfinite, found))
    assert found.elo_low < found.elo < found.elo_high
    assert (found.elo, found.elo_error, found.los) == pytest.approx(
        (-mirrored.elo, mirrored.elo_error, 1 - mirrored.los), abs=1e-3
    )


def test_uniform_results_are_given_honest_errors():
    one_pair, all_wins, nearly = estimate([0, 0, 0, 0, 1]), estimate([0, 0, 0, 0, 10]), estimate([0, 0, 0, 1, 9])
    assert one_pair.elo_low < 0 < all_wins.elo_low
    assert all_wins.elo > nearly.elo
    assert (all_wins.score, all_wins.smoothed, nearly.smoothed) == (1, True, False)
    few_draws, many_draws = estimate([0, 0, 5, 0, 0]), estimate([0, 0, 500, 0, 0])
    assert (few_draws.elo, few_draws.los) == (0, 0.5)
    assert few_draws.elo_error > 100 > 5 > many_draws.elo_error > 1


def test_a_game_without_its_partner_counts_towards_the_elo():
    found = estimate([0, 0, 1, 0, 0], games=[1, 0, 2])
    assert (found.score, found.elo) == pytest.approx((2 / 3, 120.4), abs=0.05) and found.elo_low < 0
    pairs = [34, 54, 63, 64, 75]
    assert estimate(pairs, games=[122, 244, 214]) == pytest.approx(estimate(pairs))


@given(RESULTS, st.sampled_from([(0, 5), (-3, 1), (0, MAX_ELO), (50, 60)]), st.sampled_from(["normalized", "logistic"]))
def test_every_llr_is_finite_and_mirrors(counts, elos, model):
    llr = Sprt(*elos, model=model).llr(counts)
    assert llr == pytest.approx(-Sprt(-elos[1], -elos[0], model=model).llr(counts[::-1]), rel=1e-3, abs=1e-3)


def test_verdicts():
    test = Sprt(0, 10)
    assert test.bounds == pytest.approx((-2.944, 2.944), abs=1e-3)
    results = ([0] * 5, [0, 0, 0, 0, 1], [0, 0, 0, 0, 200], [200, 0, 0, 0, 0], [0, 0, 5000, 0, 0])
    assert [test.verdict(test.llr(counts)) for counts in results] == [None, None, "H1", "H0", "H0"]


def test_sprt_text():
    assert Sprt.parse("-1.5,3") == Sprt.parse("[-1.5, 3]") == Sprt.parse("elo1=3 elo0=-1.5") == Sprt(-1.5, 3)
    assert Sprt.parse("0 2 beta=0.1 model=Logistic") == Sprt(0, 2, beta=0.1, model="logistic")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("5,0", "below elo1"),
        ("nan,5", "below elo1"),
        ("0,x", "elo1 must be a number"),
        ("alpha=0", "alpha and beta"),
        ("gamma=1", "unknown key"),
        ("0 elo0=1", "twice"),
        ("model=best", "model must be"),
        ("1 2 3 4 5 6", "too many"),
    ],
)
def test_bad_sprt_text(text, cause):
    with pytest.raises(ValueError, match=cause):
        Sprt.parse(text)


def test_ratings_recover_the_true_strengths():
    true = [150, 0, -50, -100]

    def games(first, second):
        wins = round(100_000 * score_from_elo(true[first] - true[second]))
        return 100_000 - wins, 0, wins

    for pairings in ([(0, 1), (0, 2), (0, 3)], [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]):
        ratings = rating_list({(str(first), str(second)): games(first, second) for first, second in pairings})
        assert [rating.rating for rating in ratings] == pytest.approx(true, abs=0.1)


def test_two_ratings_share_the_elo_of_the_match():
    games = [340, 540, 630]
    best, match = rating_list({("a", "b"): games})[0], estimate(games)
    assert (2 * best.rating, 2 * best.rating_error) == pytest.approx((match.elo, match.elo_error), abs=0.1)


@pytest.mark.parametrize(
    ("games", "pairs", "elo", "remark"),
    [([1, 0, 2], [0, 0, 1, 0, 0], "+120.4", "too few"), ([0, 0, 2], [0, 0, 0, 0, 1], "+279.6", "won every game")],
)
def test_a_short_match_is_reported_as_it_went(games, pairs, elo, remark):
    first, _, last = duel_lines(describe_tally(Tally(games, pairs)) | {"sprt": None})
    assert f"Elo {elo} " in first and remark in last
