"""Sorts one game's tokens into tags and lines. It knows no rules, so a draft can be tried in several variants."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from engine.errors import quoted
from engine.notation import plain_text
from engine.pdn.decoding import UNREADABLE
from engine.pdn.game import FORCED, Problem
from engine.pdn.tags import PLAYER_TAGS, first_movers_lead, tag_name, tag_text
from engine.pdn.tokens import NUMBERED_MOVE, SIGNS, TOKEN, WORDS_ABOVE_TAGS, Token
from engine.pdn.writer import comment_text

MAX_GAME_CHARACTERS = 1_000_000
MAX_NESTING = 100
MAX_PROBLEMS = 10  # reported for one game
BEFORE_FIRST_MOVE = -1
_LONGEST_TITLE = 200
_LONGEST_HEADER = 40  # tags that are looked ahead
_GLYPHS = SIGNS | {"*": FORCED}
_STARTS_OF_GAMES = ("tag", "broken_tag", "stray", "position")
_ESCAPE = re.compile(r'\\(["\\])')
_RESULT_PART = re.compile(r"1/2|\u00bd|0\.5|[012]")


def _is_dashes(text: str) -> bool:
    return bool(text) and not plain_text(text).strip("- ")


def _tag_value(token: Token) -> str:
    value = token["escaped"]
    if value is None:
        value = token["quoted"] or token["loose"] or token["bare"] or ""
    elif "\\" in value:
        value = _ESCAPE.sub(r"\1", value)
    return tag_text(value)


@dataclass(slots=True)
class Notes:
    """What is written between one move and the next."""

    mark: str = ""
    nags: list[int] = field(default_factory=list)
    wins: bool = False
    comments: list[str] = field(default_factory=list)
    variations: list["DraftLine"] = field(default_factory=list)
    setup: Token | None = None


@dataclass(slots=True)
class DraftLine:
    start: int
    end: int = 0
    moves: list[Token] = field(default_factory=list)
    notes: dict[int, Notes] = field(default_factory=dict)  # by the index of the move that they follow
    afterwords: list[str] = field(default_factory=list)

    def latest_notes(self) -> Notes:
        index = len(self.moves) - 1
        if index not in self.notes:
            self.notes[index] = Notes()
        return self.notes[index]

    def add_comment(self, text: str, tidy: Callable[[str], str] = comment_text) -> None:
        if text := tidy(text):
            notes = self.latest_notes()
            (notes.variations[-1].afterwords if notes.variations else notes.comments).append(text)


class Draft:
    """The game that begins at `start` in `text`, which must reach past the size limit or to the end of the file."""

    def __init__(
        self, text: str, start: int, file: str, line: int, number: int, tidy: Callable[[str], str] = comment_text
    ) -> None:
        self.text, self.start, self.end = text, start, start
        self._tidy = tidy  # for the text between braces
        self._file, self._first_line, self._number = file, line, number
        self.tags: dict[str, str] = {}
        self.tag_places: dict[str, int] = {}
        self.main = DraftLine(start)
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []
        self.refused = False  # beyond a limit: `end` is then somewhere inside the game
        self.has_terminator = False
        self._open_lines = [self.main]
        self._tag_gap = 1  # line breaks before the latest tag
        self._repeats = 1
        self._finished = self._is_bare = self._lacks_moves = False
        self._limit = min(len(text), start + MAX_GAME_CHARACTERS)
        while not self._finished:
            self._scan()
        if (damage := text.find(UNREADABLE, start, self.end)) >= 0:
            self._report(self.warnings, damage, "a character is damaged, or in another encoding than the file")

    @property
    def is_empty(self) -> bool:
        return not (self.tags or self.main.moves or self.main.notes or self.errors or self._lacks_moves)

    @property
    def _is_begun(self) -> bool:
        """Whether a tag now belongs to the next game."""
        return bool(self.main.moves) or self._is_bare or self._lacks_moves

    def problem(self, place: int, message: str, move: str = "", legal_moves: tuple[str, ...] = ()) -> Problem:
        line = self._first_line + self.text.count("\n", self.start, place)
        return Problem(self._file, line, self._number, message, move, legal_moves)

    def _report(self, problems: list[Problem], place: int, message: str) -> None:
        if len(problems) < MAX_PROBLEMS:
            problems.append(self.problem(place, message))

    def _scan(self) -> None:
        """Reads on from `end`, until the game ends or a handler moves `end` elsewhere."""
        moves = self._open_lines[-1].moves
        for token in TOKEN.finditer(self.text, self.end, self._limit):
            kind = token.lastgroup
            if kind == "move" and (moves or self.tags):
                moves.append(token)
                continue
            self.end = end = token.end()
            if end == self._limit < len(self.text):
                kind = "end"
            elif not self.tags and not self.main.moves and self._skip_title(token):
                return
            getattr(self, f"_on_{kind}")(token)
            if self._finished or self.end != end:
                return
            moves = self._open_lines[-1].moves

    def _skip_title(self, token: Token) -> bool:
        """Passes over a line of words that comes before a game. Words before a bare move list become its comment."""
        kind = token.lastgroup
        if kind in (*_STARTS_OF_GAMES, "comment", "remark", "setup", "end", "star") or len(self._open_lines) > 1:
            return False
        start = token.start("number") if token["number"] else token.start(kind or 0)
        if kind in ("move", "dashes") and token["number"]:
            return False
        if kind in ("move", "open", "result") and not WORDS_ABOVE_TAGS.match(self.text, start, start + _LONGEST_TITLE):
            return False
        line_end = self.text.find("\n", start, self._limit)
        line_end = self._limit if line_end < 0 else line_end
        if first_move := NUMBERED_MOVE.search(self.text, token.end(), line_end):
            self.end = first_move.start()
            self.main.add_comment(self.text[start : self.end])
        else:
            self.end = line_end
            self._report(
                self.warnings, start, f"skipped {quoted(self.text[start:line_end])}, which is no part of a game"
            )
        return True

    def _finish(self, body_end: int) -> None:
        for line in self._open_lines:
            line.end = body_end
        if len(self._open_lines) > 1:
            self._report(self.errors, self._open_lines[-1].start, "this variation is never closed")
        self._finished = True

    def _finish_before(self, token: Token) -> None:
        self.end = token.start()
        self._finish(self.end)

    def _refuse(self, place: int, message: str) -> None:
        self.errors = [self.problem(place, message)]
        self.main = DraftLine(self.start)
        self.refused = self._finished = True

    def _on_end(self, token: Token) -> None:
        if self._limit == len(self.text):
            self._finish(token.start())
            return
        self.end = max(token.start(), self.start + 1)
        self._refuse(self.end, f"a game may be at most {MAX_GAME_CHARACTERS:,} characters long")

    def _on_move(self, token: Token) -> None:
        self._open_lines[-1].moves.append(token)

    def _on_remark(self, token: Token) -> None:
        """The standard counts a `%` line as white space."""

    def _on_tag(self, token: Token) -> None:
        name, place = tag_name(token["name"]), token.start("tag")
        gap = self.text.count("\n", token.start(), place)
        # A game of tags alone may lack its `*`. A repeated tag after a break then begins the next one.
        follows_break = name == "FEN" or gap > self._tag_gap or self.main.notes
        if self._is_begun or (name in self.tags and (follows_break or self._has_next_players(token))):
            self._finish_before(token)
            return
        self._tag_gap = gap if self.tags else 1
        value = _tag_value(token)
        value, first_name = "*" if name == "Result" and _is_dashes(value) else value, name
        while self.tags.setdefault(name, value) != value:
            self._repeats += 1
            name = f"{first_name}_{self._repeats}"
        self.tag_places[name] = place
        self.main.start = token.end()

    def _has_next_players(self, token: Token) -> bool:
        """Whether the tags from here name both players again, as in a file of tag lines. A doubled header does not."""
        following: dict[str, str] = {}
        while (
            token.lastgroup == "tag" and len(following) < _LONGEST_HEADER and tag_name(token["name"]) not in following
        ):
            following[tag_name(token["name"])] = _tag_value(token)
            token = self._token_at(token.end())
        is_doubled = token.lastgroup == "move" and following.items() <= self.tags.items()
        return len(PLAYER_TAGS & following.keys() & self.tags.keys()) > 1 and not is_doubled

    def _on_stray(self, token: Token) -> None:
        if self._is_begun:
            self._finish_before(token)
        else:
            self._report(
                self.warnings, token.start("stray"), f"skipped a stray {quoted(token['stray'])} among the tags"
            )

    def _on_position(self, token: Token) -> None:
        """A bare FEN begins a game, as in a file with one on each line. A remark may follow it."""
        if self._is_begun or "FEN" in self.tags:
            self._finish_before(token)
            return
        self.tags["FEN"], self.tag_places["FEN"] = token["position"].strip('"'), token.start("position")
        self._is_bare, self.main.start = True, token.end()

    def _on_dashes(self, token: Token) -> None:
        """One at the end is an unknown result. Others stand where an export had no moves to give."""
        following = self._token_at(self.end)
        if len(self._open_lines) > 1 or (following.lastgroup == "move" and self.main.moves and self._game_goes_on()):
            self._on_junk(token)
            return
        is_last = following.lastgroup not in ("dashes", "result", "star") and not self._game_goes_on()
        if not self._lacks_moves and (token["number"] or len(token["dashes"]) > 1 or not is_last):
            self._lacks_moves = True
            self._report(self.warnings, token.start("dashes"), "there are dashes in place of moves")
        if is_last:
            self._end_game(token)

    def _on_broken_tag(self, token: Token) -> None:
        if self._is_begun:
            self._finish_before(token)
        else:
            message = f'{quoted(token["broken_tag"])} is not a tag: write it like [Event "name"]'
            self._report(self.errors, token.start("broken_tag"), message)
            self.main.add_comment(token["broken_tag"])

    def _on_comment(self, token: Token) -> None:
        text = token["comment"]
        if text[0] == "{" and text[-1] != "}":
            self._report(self.errors, token.start("comment"), "this comment is never closed")
        self._open_lines[-1].add_comment(text.removeprefix("{").removesuffix("}"), self._tidy)

    def _on_mark(self, token: Token) -> None:
        line = self._open_lines[-1]
        if line.moves and not line.latest_notes().mark:
            line.latest_notes().mark = token["mark"]
        else:
            line.add_comment(token["mark"])

    def _on_glyph(self, token: Token) -> None:
        line, glyph = self._open_lines[-1], token["glyph"] or token["star"]
        if not line.moves:
            line.add_comment(glyph)
        elif glyph == "+":
            line.latest_notes().wins = True
        else:
            line.latest_notes().nags.append(_GLYPHS.get(glyph) or int(glyph[1:]))

    def _on_setup(self, token: Token) -> None:
        self._open_lines[-1].latest_notes().setup = token

    def _on_open(self, token: Token) -> None:
        if len(self._open_lines) > MAX_NESTING:
            self._refuse(token.end(), f"variations may be nested at most {MAX_NESTING} deep")
            return
        variation = DraftLine(token.end())
        self._open_lines[-1].latest_notes().variations.append(variation)
        self._open_lines.append(variation)

    def _on_close(self, token: Token) -> None:
        if len(self._open_lines) == 1:
            self._report(self.errors, token.start("close"), "this ')' closes no variation")
            return
        variation = self._open_lines.pop()
        variation.end = token.start()
        if not variation.moves and not variation.notes:
            self._open_lines[-1].latest_notes().variations.pop()

    def _on_words(self, token: Token) -> None:
        self._report(self.warnings, token.start("words"), f"read {quoted(token['words'])} as a comment")
        self._open_lines[-1].add_comment(token["words"])

    def _on_junk(self, token: Token) -> None:
        kind = token.lastgroup or "junk"
        if self._is_bare and token[kind].startswith("#"):
            line_end = self.text.find("\n", token.end(), self._limit)
            self.end = self._limit if line_end < 0 else line_end
            self.main.add_comment(self.text[token.start(kind) + 1 : self.end])
            return
        problems = self.errors if len(self._open_lines) == 1 else self.warnings
        self._report(problems, token.start(kind), f"{quoted(token[kind])} is not a move, a mark or a result")
        self._open_lines[-1].add_comment(token[kind])

    def _on_star(self, token: Token) -> None:
        """Straight after a move it means "forced", unless nothing more of the game follows."""
        line = self._open_lines[-1]
        touches_move = bool(line.moves) and token[0] == "*"
        if (touches_move or line is not self.main) and self._game_goes_on():
            self._on_glyph(token)
        else:
            self._end_game(token)

    def _on_result(self, token: Token) -> None:
        line = self._open_lines[-1]
        if line is not self.main and self._game_goes_on():
            line.add_comment(token["result"])
            return
        tagged = self.tags.get("Result", "*")
        if not self.is_empty and tagged in ("*", "", "?"):
            points = _RESULT_PART.findall(token["result"])
            self.tags["Result"] = "-".join(part if part in "012" else "1/2" for part in points)
        elif first_movers_lead(tagged) not in (None, first_movers_lead(token["result"])):
            message = f"the game ends {token['result']}, but its Result tag, which is kept, says {quoted(tagged)}"
            self._report(self.warnings, token.start("result"), message)
        self._end_game(token)

    def _token_at(self, place: int) -> Token:
        token = TOKEN.match(self.text, place, self._limit)
        assert token is not None
        return token

    def _game_goes_on(self) -> bool:
        following = self._token_at(self.end)
        starts_again = following["number"] == "1" and "..." not in following[0] and len(self._open_lines) == 1
        return following.lastgroup not in (*_STARTS_OF_GAMES, "end") and not starts_again

    def _end_game(self, terminator: Token) -> None:
        """A comment on the terminator's line, or at the end of the file, still belongs to this game."""
        self._finish(terminator.start())
        self.has_terminator = True
        while (token := self._token_at(self.end)).lastgroup == "comment":
            on_new_line = "\n" in self.text[token.start() : token.start("comment")]
            if on_new_line and self._token_at(token.end()).lastgroup != "end":
                return
            self._on_comment(token)
            self.end = token.end()
