"""A match game as PDN, with tags that hold all that a resumed match needs to know of it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import astuple

from engine import pdn
from engine._support.version import __version__
from engine.board import Board
from engine.match.record import Effort, GameRecord
from engine.match.schedule import Fixture
from engine.match.settings import MatchSettings
from engine.pieces import Color, Outcome
from engine.protocols.player import PlayResult
from engine.results import Score
from engine.search import Limits
from engine.timing import TimeControl
from engine.variants import Variant

EVENT = "Crownhead match"
FINGERPRINT_TAG = "MatchSettings"
VERSION_TAG = "Crownhead"


def limits_text(limits: Limits) -> str:
    return " ".join(f"{key}={value}" for key, value in limits._asdict().items() if value)


def _time_control_tags(sides: Mapping[Color, Limits]) -> dict[str, str]:
    """A move time is one move in so many seconds, and `-` is no time limit."""
    texts = {
        f"{color}TimeControl": str(limits.tc or (TimeControl(limits.movetime, moves=1) if limits.movetime else "-"))
        for color, limits in sides.items()
    }
    white, black = texts.values()
    return {"TimeControl": white} if white == black else {"TimeControl": "?", **texts}


def write_transcript(
    settings: MatchSettings,
    marker: str,
    fixture: Fixture,
    record: GameRecord,
    board: Board,
    results: Sequence[PlayResult],
) -> str:
    """`marker` is the match's fingerprint, and `results` are the engines' moves, which follow the opening's."""
    specs = {color: settings.players[fixture.engine_of(color)] for color in Color}
    tags = {
        "Event": EVENT,
        "Site": "?",
        "Date": time.strftime("%Y.%m.%d"),
        "Round": str(record.number),
        **{str(color): record.names[color] for color in Color},
        "Result": pdn.result_text(board.variant, record.outcome.winner),
        "Termination": record.outcome.reason,
        "Opening": fixture.opening.name,
        **_time_control_tags({color: spec.limits for color, spec in specs.items()}),
        **{f"{color}Limits": limits_text(spec.limits) for color, spec in specs.items()},
        **{f"{color}Effort": " ".join(map(str, astuple(record.efforts[color]))) for color in Color},
        FINGERPRINT_TAG: marker,
        VERSION_TAG: __version__,
    }
    game = pdn.Game.from_board(board, tags)
    for node, result in zip(game.nodes[len(fixture.opening.moves) :], results, strict=True):
        node.comment = _move_comment(result)
    if record.detail:
        last = game.nodes[-1] if game.nodes else game
        last.comment += f" {record.outcome.reason}: {record.detail}"
    return pdn.write_game(game)


def read_record(variant: Variant, tags: Mapping[str, str]) -> GameRecord:
    winners = {pdn.result_text(variant, winner): winner for winner in (*Color, None)}
    try:
        white, black = (Effort(*map(int, tags[f"{color}Effort"].split())) for color in Color)
        outcome, names = Outcome(winners[tags["Result"]], tags["Termination"]), (tags["White"], tags["Black"])
        return GameRecord(int(tags["Round"]), outcome, (white, black), names=names)
    except (KeyError, TypeError, ValueError):
        raise ValueError("its Round, White, Black, Result, Termination or Effort tags are damaged") from None


def _move_comment(result: PlayResult) -> str:
    score = "" if result.score is None else _score_text(result.score)
    depth = "" if result.depth is None else f"/{result.depth}"
    return f"{score}{depth} {result.seconds:.4f}s"


def _score_text(score: Score) -> str:
    if not score.is_proven:
        return str(score)
    return f"{'+' if score.value > 0 else '-'}W{abs(score.win_in or 0) or ''}"
