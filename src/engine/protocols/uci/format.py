"""The UCI-like protocol's text, for both ends."""

from collections.abc import Collection, Sequence

from engine.results import Score

ERROR_PREFIX = "info string error"
ANALYSE_MODE_OPTION = "UCI_AnalyseMode"


def fields(words: Sequence[str], keywords: Collection[str]) -> list[tuple[str, str]]:
    """Each keyword with the words up to the next one. Words before the first keyword are dropped."""
    found: list[tuple[str, list[str]]] = []
    for word in words:
        if word in keywords:
            found.append((word, []))
        elif found:
            found[-1][1].append(word)
    return [(keyword, " ".join(values)) for keyword, values in found]


def format_score(score: Score) -> str:
    plies = score.win_in
    if plies is None:
        return f"cp {score.value}"
    return f"mate {(plies + 1) // 2 if plies > 0 else plies // 2}"


def parse_score(unit: str, number: int) -> Score:
    return Score.from_win_in(2 * number - (number > 0)) if unit == "mate" else Score(number)
