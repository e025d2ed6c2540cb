"""Moves what releases 1.0.0 and 1.1.0 kept in a browser, under `crownhead.1.` and `crownhead.2.`, into the store."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from typing import Any

import msgspec
from msgspec import Struct

from engine import pdn
from engine.board import Board
from engine.casual.games import result_tag
from engine.pdn.game import TreePath
from engine.pdn.original import comment_lines
from engine.pieces import Color
from engine.search.levels import DEFAULT_OPPONENT
from engine.variants import get_variant
from engine.web.work.drills import Drill
from engine.web.work.edits import outcome_of
from engine.web.work.records import Filed, Play, Side, filed, filed_game, games_in, line_key
from engine.web.work.store import Store
from engine.web.work.verdicts import Verdict

Storage = Mapping[str, str]
Place = dict[str, object]  # a game's id and a path in it

_ONE, _TWO = "crownhead.1.", "crownhead.2."
_SETTINGS = ("mode", "level", "side", "personStartsNext", "engine", "coach", "numbers")


class _Node(Struct):
    move: str
    mark: str = ""
    nags: tuple[int, ...] = ()
    comment: str = ""
    variations: "list[_Line]" = []  # Python 3.10 cannot resolve a name that is quoted inside the brackets.
    setup: str | None = None


class _Line(Struct):
    nodes: list[_Node] = []
    comment: str = ""
    afterword: str = ""
    setup: str | None = None


class _Moves(Struct):
    """A game with no tree. The notes are by ply."""

    moves: list[str] = []
    marks: dict[str, str] = {}
    comments: dict[str, str] = {}
    ply: int = 0

    def as_line(self) -> _Line:
        notes = [(self.marks.get(str(ply), ""), self.comments.get(str(ply), "")) for ply in range(len(self.moves) + 1)]
        nodes = [_Node(move, notes[ply][0], comment=notes[ply][1]) for ply, move in enumerate(self.moves, 1)]
        return _Line(nodes, notes[0][1])


class _Review(Struct):
    of: str  # the main line, as JSON
    verdicts: list[dict[str, Any]]


class _Game(_Moves):
    variant: str = ""
    fen: str | None = None
    human: Side | None = None
    resigned: bool = False
    names: dict[str, str] = {}
    tags: dict[str, str] = {}
    opened: bool = False  # version 1
    parked: _Moves | None = None  # version 1: the record, while `moves` holds a tried line
    line: _Line | None = None  # version 2, as are the rest
    number: int = 1
    edited: bool = False
    review: _Review | None = None


class _Entry(Struct):
    pdn: str
    variant: str
    inferred: bool = False


class _Work(Struct, rename="camel"):
    """On the shelf of version 2. A tab's state has the same fields, but its `games` in place of one."""

    mode: str = "study"
    game: _Game | None = None
    games: dict[str, _Game | None] = {}
    level: str = DEFAULT_OPPONENT
    label: str = ""
    time: float = 0  # milliseconds
    file_id: str | None = None
    chosen: int = 0
    is_opened: bool = False
    changed: dict[str, _Game] = {}  # by their place in the file


def _variation(line: _Line, start: Board) -> pdn.Variation:
    variation = pdn.Variation([], comment_lines(line.comment), comment_lines(line.afterword), line.setup)
    with variation.played_from(start) as board:
        for old in line.nodes:
            others = tuple(_variation(other, board) for other in old.variations)
            node = pdn.Node(
                board.parse_move(old.move), old.mark, old.nags, comment_lines(old.comment), others, old.setup
            )
            variation.nodes.append(node)
            board = node.play(board)
    return variation


def _follow(game: pdn.Game, moves: Sequence[str]) -> TreePath:
    path: TreePath = ()
    for move in moves:
        path = game.add_move(path, move, extend=False)
    return path


def _game_of(old: _Game) -> pdn.Game:
    board = Board(old.variant, old.fen)
    names = {
        str(color): name for color in Color if (name := old.names.get(color.name.lower())) not in (None, str(color))
    }
    main, game = _variation(old.line or (old.parked or old).as_line(), board), pdn.Game.from_board(board, old.tags)
    game.nodes, game.comment, game.first_number = main.nodes, main.comment, old.number
    game.tags |= {} if old.tags else names
    if old.parked:
        _follow(game, old.moves)
    return game


def _filed(old: _Game, unchanged: Filed | None) -> Filed:
    """With the text that it was read from, it gets back its notation."""
    game = _game_of(old)
    record = (unchanged or filed_game(game)).record
    return filed(msgspec.structs.replace(record, text=record.original().rewritten(game)), game)


def _entry(entry: _Entry) -> Filed:
    """Version 2 named a variant for every game, even for one that has none."""
    (record, game), *_ = games_in(entry.pdn, None)
    if record.variant is not None:
        (record, game), *_ = games_in(entry.pdn, get_variant(entry.variant))
    return filed(msgspec.structs.replace(record, inferred=entry.inferred), game)


def _verdict(old: Mapping[str, Any]) -> Verdict:
    better, reply = (
        [old["better"]["move"]] * ("?" in old["mark"]),
        next((each["move"] for each in old["replies"]), None),
    )
    fields = {"reason": old["reason"].removeprefix("It "), "better": better, "reply": reply}
    return msgspec.convert({**old, **fields}, Verdict)


def _drill(old: Mapping[str, Any]) -> Drill:
    drill = msgspec.convert([old.get(field) for field in Drill._fields], Drill)
    drill.exercise()
    return drill._replace(due=drill.due / 1000)


class _Upgrade:
    def __init__(self, store: Store, shared: Storage) -> None:
        self._shelf, self._drills, self._shared = store.shelf, store.drills, shared
        self._played: dict[str, str] = {}  # A tab's state repeats a game of the shelf, but without its date.
        self.unread: list[str] = []
        self.result: dict[str, object] = {"settings": {}}

    @contextmanager
    def _reading(self, key: str) -> Iterator[None]:
        """One damaged item must not keep the others out."""
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, msgspec.ValidationError):
            self.unread += [key] * (key not in self.unread)

    def shelf_and_drills(self) -> None:
        for key, text in self._shared.items():
            with self._reading(key):
                if key.startswith(f"{_TWO}work."):
                    work = msgspec.convert(json.loads(text), _Work)
                    level = re.search(r"Crownhead \((\w+)\)", work.label)
                    if work.game and work.mode == "play":
                        self._play(work.game, level[1] if level else work.level, work.time / 1000)
                    elif work.game:
                        self._study(key, work, work.game)
                for old in json.loads(text) if key == f"{_TWO}drills" else ():
                    with self._reading(key):
                        self._drills.adopt(_drill(old))

    def state(self, storage: Storage, prefix: str) -> None:
        key = f"{prefix}state"
        if key not in storage:
            return
        with self._reading(key):
            fields = json.loads(storage[key])
            state = msgspec.convert(fields, _Work)
            self.result["settings"] = {name: fields[name] for name in _SETTINGS if name in fields}
            play, study = state.games.get("play"), state.games.get("study")
            with self._reading(key):
                self.result["play"] = self._play(play, state.level, 0) if play else None
            if study and prefix == _TWO:
                self.result["study"] = self._study(key, state, study)
            elif study:
                self.result["study"] = self._first_study(state, study, storage.get(f"{_ONE}file", "[]"))

    def _play(self, old: _Game, level: str, time: float) -> Place | None:
        if not (old.moves and old.human):
            return None
        game, play = _game_of(old), Play(old.human, level, (level,), old.resigned)
        tags = {"Event": "Casual game", "Date": f"{date.fromtimestamp(time):%Y.%m.%d}" if time else "?"}
        tags |= {str(color): name for color, name in play.names.items()}
        game.tags = tags | {"Result": result_tag(game.variant, outcome_of(game, play))} | game.tags
        name = f"{line_key(game)} {old.human} {old.resigned}"
        if time or name not in self._played:
            self._played[name] = self._shelf.add_once("", [filed_game(game, play=play)], seen=time)
        return {"game": self._played[name], "path": game.end_path()}

    def _study(self, key: str, work: _Work, shown: _Game) -> Place | None:
        for old in (shown, *work.changed.values()):
            with self._reading(key):
                self._review(old)
        if not (work.is_opened or shown.edited):  # It only showed the game in play.
            return None
        entries = msgspec.convert(json.loads(self._shared.get(f"{_TWO}file.{work.file_id}", "[]")), list[_Entry])
        changed = {int(place): old for place, old in work.changed.items()}
        changed |= {work.chosen: shown} if shown.edited or work.chosen >= len(entries) else {}
        games = {}
        for place in sorted({*range(len(entries)), *changed}):
            entry = entries[place] if place < len(entries) else None
            with self._reading(key):
                if entry:
                    games[place] = _entry(entry)
                if place in changed and (changed[place].edited or not entry):
                    games[place] = _filed(changed[place], games.get(place))
        return self._place(list(games.values()), list(games).index(work.chosen), shown, work.time / 1000)

    def _first_study(self, state: _Work, shown: _Game, file: str) -> Place | None:
        olds = msgspec.convert(json.loads(file), list[_Game]) if shown.opened else []
        play = state.games.get("play")
        if not shown.opened and not shown.parked and shown.moves == (play.moves if play else []):
            return None
        chosen = min(state.chosen, len(olds))
        olds[chosen : chosen + 1] = [shown]
        games = {}
        for place, old in enumerate(olds):
            with self._reading(f"{_ONE}file"):
                games[place] = filed_game(_game_of(old))
        return self._place(list(games.values()), list(games).index(chosen), shown, 0)

    def _place(self, games: Sequence[Filed], chosen: int, shown: _Game, time: float) -> Place:
        work = self._shelf.work_of(self._shelf.add_once("", games, seen=time))
        game, path = self._shelf.records(work, with_copies=False)[chosen][0], TreePath()
        with suppress(ValueError):
            path = _follow(games[chosen].record.original().game, shown.moves[: shown.ply])
        return {"game": game, "path": path}

    def _review(self, old: _Game) -> None:
        """It counted only while the main line was as it had been."""
        if old.review and old.line and json.loads(old.review.of)["moves"] == [node.move for node in old.line.nodes]:
            line, verdicts = line_key(_game_of(old)), [_verdict(each) for each in old.review.verdicts]
            if len(verdicts) == len(old.line.nodes) and self._shelf.review(line) is None:
                self._shelf.keep_review(line, verdicts)


def upgrade(store: Store, shared: Storage, own: Storage) -> dict[str, object]:
    """From the storage that all tabs share, and from one tab's own. The same again adds nothing.

    Returns the `settings`, where the tab was in `play` and in `study`, and the keys that were left partly `unread`.
    """
    text = json.dumps({"shared": shared, "own": own}, sort_keys=True)
    with store.database.transaction():
        digest = hashlib.sha256(text.encode()).hexdigest()
        store.database.run("INSERT OR IGNORE INTO upgrades VALUES (?, ?)", digest, text)
        moving = _Upgrade(store, shared)
        moving.shelf_and_drills()
        for prefix in (_ONE, _TWO):
            for storage in (shared, own):
                moving.state(storage, prefix)
    return moving.result | {"unread": moving.unread}
