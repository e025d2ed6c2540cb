import json
import math
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from support import crownhead, refused, report

from engine._support.text import shown
from engine.match.covariance import Covariance
from engine.match.ratings import rating_list

SAVED = Path(__file__).parents[1] / "pdn/saved"


def games(path, *results):
    text = "".join(
        f'[GameType "20"]\n[White "{white}"]\n[Black "{black}"]\n[Result "{result}"]\n1. 32-28 *\n\n'
        for white, black, result in results
    )
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("draw_share", [0, 0.8])
def test_known_ratings_lie_within_the_error_bars_95_times_in_100(draw_share):
    rng, truth, inside = np.random.default_rng(1), dict(zip("abcdef", range(-150, 151, 60), strict=True)), []
    for _ in range(400):
        pairings = {}
        for first, second in combinations(truth, 2):
            score = 1 / (1 + 10 ** ((truth[second] - truth[first]) / 400))
            drawn = 2 * draw_share * min(score, 1 - score)
            pairings[first, second] = rng.multinomial(30, [1 - score - drawn / 2, drawn, score - drawn / 2]).tolist()
        inside += [abs(each.rating - truth[each.name]) <= each.rating_error for each in rating_list(pairings)]
    assert 0.93 <= np.mean(inside) <= 0.97


def test_games_and_reports_add_up_around_an_anchor(capsys, tmp_path):
    played = games(tmp_path / "a.pdn", ("Ann", "Ben", "2-0"), ("Ben", "Ann", "1-1"), ("Ann", "Ben", "*"))
    pairing = {"engine": "Ben", "opponent": "Ann", "wins": 0, "draws": 1, "losses": 1}
    (tmp_path / "b.json").write_text(json.dumps({"variant": "international", "pairings": [pairing]}), encoding="utf-16")
    found = report(capsys, "rate", played, tmp_path / "b.json", "--anchor", "Ben=1500")
    ratings = {each["name"]: each["rating"] for each in found["engines"]}
    assert (found["games"], found["notes"]) == (4, ["Left out 1 game without a result."])
    assert ratings == pytest.approx({"Ann": 1500 + 400 * math.log10(3), "Ben": 1500})
    assert "has no games" in refused(capsys, "rate", played, "--anchor", "Cy")


def test_an_american_result_is_the_first_movers(capsys, tmp_path):
    (tmp_path / "a.pdn").write_text(
        '[Black "Ann"]\n[White "Ben"]\n[Result "1-0"]\n1. 11-15 23-19 1-0', encoding="utf-8"
    )
    assert {each["name"]: each["wins"] for each in report(capsys, "rate", tmp_path / "a.pdn")["engines"]}["Ann"] == 1


def test_perfect_scores_and_strangers_are_explained(capsys, tmp_path):
    path = games(tmp_path / "a.pdn", ("Ann", "Ben", "1-1"), ("Cy", "Di", "1-1"), ("Ed", "Ann", "2-0"))
    found = report(capsys, "rate", path)
    assert [each["name"] for each in found["engines"] if each["rating"] is None] == ["Ed"]
    assert "Ed won every game" in found["notes"][0] and "2 groups never met" in found["notes"][1]


def scores(found):
    return {each["name"]: (each["wins"] + each["draws"] / 2) / each["games"] for each in found["engines"]}


def test_a_result_out_of_two_is_whites_first_and_the_inference_is_told(capsys):
    found = report(capsys, "rate", SAVED / "results-only.pdn")
    assert scores(found) == {"Ann": 0.75, "Ben": 0.25} and "international" in found["notes"][0]
    assert found["inferred"] == report(capsys, "pdn", "check", SAVED / "results-only.pdn")["inferred"]
    assert found["engines"][0]["rating"] == pytest.approx(190.8 / 2, abs=0.1)


@pytest.mark.parametrize("tag", ["", '[GameType "31"]'])
def test_a_winner_that_nothing_shows_is_asked_for(capsys, tmp_path, tag):
    (tmp_path / "a.pdn").write_text(f'{tag}[White "Ann"] [Black "Ben"] [Result "1-0"] 1-0')
    assert "--variant" in refused(capsys, "rate", tmp_path / "a.pdn")
    for variant, score in (("russian", 1), ("american", 0)):
        assert scores(report(capsys, "rate", tmp_path / "a.pdn", "--variant", variant))["Ann"] == score


def test_a_pipe_and_untidy_tags_lose_no_game(tmp_path):
    text = games(tmp_path / "a.pdn", *[("Ann", "Ben", "1-1")] * 100).read_text().replace('"]\n', '"] \n')
    for name in ["-"] + ["/dev/stdin"] * (sys.platform == "linux"):
        assert json.loads(crownhead("rate", name, "--json", input=text).stdout)["games"] == 100


@pytest.mark.parametrize(
    "unplayed",
    [
        '[Black "Ben"] [Result "2-0"] [Termination "unplayed"] *',
        '[Black "Ben"] [Result "2-0"] [Termination "Abandoned"] 1. 32-28 *',
        '[Black "Ben"] [Result "2-0"] {Forfeit} *',
        '[Black "BYE"] [Result "2-0"] *',
        '[Black "Ben"] [Result "0-0"] *',
    ],
)
def test_games_that_were_never_played_are_left_out(capsys, tmp_path, unplayed):
    path = games(tmp_path / "a.pdn", ("Ann", "Ben", "1-1"))
    path.write_text(f'{path.read_text()}[White "Ann"] {unplayed}')
    found = report(capsys, "rate", path)
    assert (found["games"], found["notes"]) == (1, ["Left out 1 game never played."])


def test_a_rating_of_zero_has_no_sign():
    assert "-0 " not in crownhead("rate", SAVED / "three-players.pdn").stdout
    assert [shown(number, style) for number, style in ((-0.2, ".0f"), (-0.2, "+.0f"), (-1, ".0f"))] == ["0", "+0", "-1"]


def test_a_pool_of_several_blocks_agrees_with_the_plain_inverse():
    rng, size = np.random.default_rng(1), 600
    first, second = np.array(list(combinations(range(size), 2)))[rng.random(size * (size - 1) // 2) < 0.03].T
    weights, information = rng.random(len(first)), np.zeros((size, size))
    information[first, second] = information[second, first] = -weights
    inverse = np.linalg.pinv(information - np.diag(information.sum(axis=0)), hermitian=True, rcond=1e-9)
    covariance, vector = Covariance(size, second, first), rng.random(size)
    covariance.invert(weights)
    assert np.allclose(covariance.diagonal(), inverse.diagonal()) and np.allclose(
        covariance.times(vector), inverse @ vector
    )


@pytest.mark.parametrize("variant", ["american", "international"])
def test_a_saved_match_of_two_gets_the_matchs_own_statistics(capsys, tmp_path, variant):
    engines = ("--engine", "name=z depth=3", "--engine", "name=a depth=2", "--each", "option.Hash=1")
    saved, test = tmp_path / "a.pdn", ("--sprt", "0,20")
    played = report(capsys, "match", "--variant", variant, *engines, *test, "--games", 21, "--pdn", saved)
    (tmp_path / "a.json").write_text(json.dumps(played))
    keys = ("pentanomial", "wins", "draws", "losses", "elo", "elo_error", "nelo", "los", "sprt")
    for found in (report(capsys, "rate", saved, *test), report(capsys, "rate", tmp_path / "a.json")):
        assert ([found[key] for key in keys], found["engine"]) == ([played[key] for key in keys], "z")
    assert f"Pairs {played['pentanomial']}\nSPRT [0, 5]" in crownhead("rate", saved).stdout


def test_games_that_are_not_all_from_matches_count_singly(capsys, tmp_path):
    found = report(capsys, "rate", games(tmp_path / "a.pdn", ("Ann", "Ben", "2-0"), ("Ben", "Ann", "1-1")))
    assert (found["pentanomial"], found["score"], found["sprt"]["llr"] > 0) == ([0] * 5, 0.75, True)
    assert "two players" in refused(capsys, "rate", SAVED / "three-players.pdn", "--sprt", "0,5")
