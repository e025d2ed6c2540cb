"""Opening, changing, listing and saving a user's games."""

from itertools import islice
from pathlib import PurePosixPath
from typing import ClassVar

from msgspec import Struct

from engine import pdn
from engine._support.text import counted, printable
from engine.board import Board
from engine.casual.games import casual_game
from engine.search.options import find_option
from engine.solver.attempts import STUDY
from engine.variants import DEFAULT_VARIANT, Variant, get_variant
from engine.web.explorer import Explorer
from engine.web.hops import Json
from engine.web.requests import Line, Offset
from engine.web.settings import Settings
from engine.web.trees import describe_stored
from engine.web.work import changes, records
from engine.web.work.edits import Details
from engine.web.work.records import Filed, Play, Record, Side, filed_game
from engine.web.work.shelf import PAGE
from engine.web.work.store import Store
from engine.web.work.upgrade import upgrade
from engine.web.work.verdicts import add_review

MAX_FILE_BYTES = 8 << 20  # for all that are opened together
MAX_GAMES = 10_000


class GameId(Struct):
    id: str


class NewGame(Line):
    """Against the engine if it has a `human`, and otherwise a study."""

    human: Side | None = None
    level: str = ""
    details: Details | None = None


class File(Struct):
    name: str
    data: bytes


class Opening(Struct):
    MAX_BYTES: ClassVar[int] = 2 * MAX_FILE_BYTES  # They come in base 64.
    files: list[File] = []
    pasted: str = ""
    variant: str = ""
    encoding: str = ""
    fallback: str = DEFAULT_VARIANT.name


class Listing(Struct):
    game: str = ""
    search: str = ""
    offset: Offset | None = None


class Removal(Struct):
    work: str
    undo: bool = False


class Saving(GameId):
    whole: bool = True  # the game's whole work


class Exploring(Line):
    work: str | None = None
    offset: Offset = 0


class Example(Struct):
    collection: Offset
    number: Offset


class OldStorage(Struct):
    MAX_BYTES: ClassVar[int] = 64 << 20  # A browser keeps about 5 million characters in each of the two.
    shared: dict[str, str]
    own: dict[str, str]


def _name_of(files: list[File]) -> str:
    paths = [PurePosixPath(file.name) for file in files]
    if len(paths) < 2:
        return paths[0].name if paths else ""
    return paths[0].parts[0] if len(paths[0].parts) > 1 else f"{paths[0].name} and {len(paths) - 1} more"


def _read(body: Opening, variant: Variant | None) -> tuple[list[Filed], list[str]]:
    """The games, and why any of several files was left out."""
    if sum(len(file.data) for file in body.files) + len(body.pasted) > MAX_FILE_BYTES:
        raise ValueError(f"that is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    games, skipped = list[Filed](), list[str]()
    for file in body.files or [File("", body.pasted.encode("utf-8", "replace"))]:
        try:
            text = pdn.decode(file.data, body.encoding or None if body.files else "utf-8")
            games += list(islice(records.file_games(text, variant, get_variant(body.fallback)), MAX_GAMES + 1))
        except ValueError as error:
            skipped.append(f"{printable(file.name)}: {error}" if len(body.files) > 1 else str(error))
        if len(games) > MAX_GAMES:
            raise ValueError(f"there are more than {MAX_GAMES:,} games, which is the limit")
    if not games:
        raise ValueError(skipped[0])
    return games, skipped


class GameRoutes:
    def __init__(self, settings: Settings, store: Store, explorer: Explorer) -> None:
        self._collections, self._store, self._shelf, self._explorer = settings.collections, store, store.shelf, explorer

    def game(self, body: GameId) -> Json:
        return self._shown(body.id)

    def new(self, body: NewGame) -> Json:
        board = body.board()
        white_men, white_kings, black_men, black_kings = board.material
        if not (white_men + white_kings and black_men + black_kings):
            raise ValueError("each side needs at least one piece")
        if body.human:
            play = Play(body.human, str(find_option("level").parse(body.level)))
            filed = filed_game(casual_game(board, play.names, None), play=play)
        else:
            game = pdn.Game.from_board(board, {"Event": STUDY})
            if body.details:
                body.details.write_to(game)
            filed = filed_game(game, is_own=True)
        is_blank = body.human or (body.details is None and board == Board(board.variant))
        return self._shown(self._shelf.add(filed, is_passing=bool(is_blank)))

    def open(self, body: Opening) -> Json:
        games, skipped = _read(body, get_variant(body.variant) if body.variant else None)
        return self._shown(self._shelf.add_once(_name_of(body.files), games)) | {"skipped": skipped}

    def change(self, body: changes.Change) -> Json:
        stored, why_a_copy = changes.commit(self._shelf, body)
        return describe_stored(self._shelf, stored) | {"whyACopy": why_a_copy}

    def games(self, body: Listing) -> Json:
        page = self._shelf.list_games(body.game, body.search, body.offset)
        rows = [
            {"id": game, "title": f"{number}. {title}{' (copy)' * is_copy}", "details": details, "isSolved": is_solved}
            for game, number, title, details, is_copy, is_solved in page.rows
        ]
        return {"total": page.total, "offset": page.offset, "size": PAGE, "rows": rows}

    def works(self, body: Listing) -> Json:
        page, rows = self._shelf.list_works(body.search, body.offset or 0), []
        for work, name, seen, is_changed, game, title, details, is_copy in page.rows:
            if (count := self._shelf.work(work).games) > 1:
                title, details = name or f"{title} and others", counted(count, "game")
            elif name or is_copy:
                title = f"{name}: {title}" if name else f"{title} (copy)"
            details = records.details(details, "with your changes" * is_changed)
            rows.append({"id": game, "work": work, "title": title, "details": details, "seen": seen})
        return {"total": page.total, "offset": page.offset, "size": PAGE, "rows": rows}

    def remove(self, body: Removal) -> Json:
        self._shelf.set_state(body.work, "kept" if body.undo else "removed")
        return {}

    def save(self, body: Saving) -> Json:
        found = self._shelf.records(self._shelf.see(body.id).work)
        texts = (
            self._with_review(record, line).strip() for game, record, line in found if body.whole or game == body.id
        )
        return {"pdn": "\n\n".join(texts) + "\n"}

    def explore(self, body: Exploring) -> Json:
        return self._explorer.explore(body.board(), body.work, body.offset)

    def example(self, body: Example) -> Json:
        """Opens a game that the explorer has listed from a collection."""
        if body.collection >= len(self._collections) or not 0 < body.number <= len(self._collections[body.collection]):
            raise ValueError("the server has no such game")
        collection = self._collections[body.collection]
        variant = get_variant(collection.entry(body.number).variant)
        games = list(records.file_games(collection.text(body.number), variant, variant))
        return self._shown(self._shelf.add_once("", games, is_passing=True))

    def upgrade(self, body: OldStorage) -> Json:
        return upgrade(self._store, body.shared, body.own)

    def _shown(self, game: str) -> Json:
        return describe_stored(self._shelf, self._shelf.see(game))

    def _with_review(self, record: Record, line: str) -> str:
        if not (review := self._shelf.review(line)):
            return record.text
        original = record.original()
        add_review(original.game, review)
        return original.rewritten(original.game)
