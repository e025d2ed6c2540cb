import json
import math
from itertools import combinations

import numpy as np
import pytest
from support import refused, report

from engine.workbench.ratings import rating_list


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
