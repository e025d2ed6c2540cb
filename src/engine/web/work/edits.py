"""What a page can do to a game. An Edit is a student's, and a Turn belongs to a game against the engine."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from engine import pdn
from engine.casual.games import resignation, result_tag
from engine.library.terms import parse_date
from engine.pdn.game import TreePath
from engine.pdn.original import comment_lines
from engine.pdn.tags import tag_text
from engine.pieces import Outcome
from engine.search.options import find_option
from engine.web.work.records import Play, Record, Side, color_of
from engine.web.work.verdicts import Verdict

MAX_COMMENT = 100_000  # characters

Path = Annotated[TreePath, Meta(max_length=201)]
TagValue = Annotated[str, Meta(max_length=500)] | None


class Edit(Struct, tag_field="kind", tag=str.lower):
    path: Path = ()

    def apply(self, game: pdn.Game, record: Record) -> TreePath:
        """Changes the game, and returns the place to show."""
        raise NotImplementedError


class Add(Edit):
    move: str = ""

    def apply(self, game: pdn.Game, record: Record) -> TreePath:
        """A game that others have finished, or that the engine has a part in, does not grow by a tried move."""
        is_open = record.is_own or (record.play is None and game.white_lead is None)
        return game.add_move(self.path, self.move, extend=is_open)


class Note(Edit):
    comment: Annotated[str, Meta(max_length=MAX_COMMENT)] = ""
    mark: Literal["", "!", "!!", "!?", "?!", "?", "??"] | None = None

    def apply(self, game: pdn.Game, record: Record) -> TreePath:
        holder = game.node_at(self.path) if self.path else game
        holder.comment = comment_lines(self.comment)
        if isinstance(holder, pdn.Node) and self.mark is not None:
            holder.mark = self.mark
        return self.path


def _pdn_date(text: str) -> str:
    if not text.strip("?. "):
        return ""
    year, month, day = (parse_date(text) // scale % size for scale, size in ((10_000, 10_000), (100, 100), (1, 100)))
    return f"{year}.{month or '??':0>2}.{day or '??':0>2}"


class Details(Edit):
    """What is left out stays as it is."""

    white: TagValue = None
    black: TagValue = None
    event: TagValue = None
    date: TagValue = None
    result: Side | Literal["draw", "*"] | None = None

    def apply(self, game: pdn.Game, record: Record) -> TreePath:
        self.write_to(game)
        return self.path

    def write_to(self, game: pdn.Game) -> None:
        tags = {
            "Event": self.event,
            "Date": self.date and _pdn_date(self.date),
            "White": self.white,
            "Black": self.black,
        }
        game.tags |= {name: tag_text(value.strip()) or "?" for name, value in tags.items() if value is not None}
        if self.result == "*":
            game.tags["Result"] = "*"
        elif self.result:
            game.tags["Result"] = pdn.result_text(
                game.variant, None if self.result == "draw" else color_of(self.result)
            )


class Promote(Edit):
    def apply(self, game: pdn.Game, record: Record) -> TreePath:
        return game.promote(self.path)


class Correct(Edit):
    def apply(self, game: pdn.Game, record: Record) -> TreePath:
        return game.correct(self.path)


class Delete(Edit):
    def apply(self, game: pdn.Game, record: Record) -> TreePath:
        return game.delete(self.path)


def outcome_of(game: pdn.Game, play: Play) -> Outcome | None:
    return resignation(color_of(play.human)) if play.resigned else game.end_board().outcome()


class Turn(Struct, tag_field="kind", tag=str.lower):
    def take(self, game: pdn.Game, play: Play) -> Play:
        """Changes the game and its tags."""
        after = self._take(game, play)
        if after.opponent != play.opponent:
            game.tags[str(color_of(play.human).opponent)] = after.opponent
        game.tags["Result"] = result_tag(game.variant, outcome_of(game, after))
        return after

    def _take(self, game: pdn.Game, play: Play) -> Play:
        raise NotImplementedError


def _check_running(game: pdn.Game, play: Play) -> None:
    if outcome_of(game, play):
        raise ValueError("the game is over")


class Move(Turn):
    move: str

    def _take(self, game: pdn.Game, play: Play) -> Play:
        _check_running(game, play)
        if not game.nodes:
            game.tags["Date"] = f"{date.today():%Y.%m.%d}"
        (ply,) = game.add_move(game.end_path(), self.move)
        is_engines = game.nodes[ply].move.color is not color_of(play.human)
        return replace(play, levels=tuple(dict.fromkeys([*play.levels, *[play.level] * is_engines])), warning=None)


class Warn(Turn):
    verdict: Verdict

    def _take(self, game: pdn.Game, play: Play) -> Play:
        if not game.nodes:
            raise ValueError("there is no move to warn of")
        game.nodes[-1].mark = self.verdict.mark
        return replace(play, warning=self.verdict)


class TakeBack(Turn):
    """A resignation, or else all from the person's last move on."""

    def _take(self, game: pdn.Game, play: Play) -> Play:
        if not play.resigned:
            own = [ply for ply, move in enumerate(game.moves) if move.color is color_of(play.human)]
            if not own:
                raise ValueError("there is no move to take back")
            del game.nodes[own[-1] :]
        return replace(play, resigned=False, warning=None)


class Resign(Turn):
    def _take(self, game: pdn.Game, play: Play) -> Play:
        _check_running(game, play)
        return replace(play, resigned=True, warning=None)


class Level(Turn):
    level: str

    def _take(self, game: pdn.Game, play: Play) -> Play:
        _check_running(game, play)
        return replace(play, level=str(find_option("level").parse(self.level)))
