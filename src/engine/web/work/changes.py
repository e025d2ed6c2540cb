"""Stores a change. It names the revision that it started from, and never takes another tab's work away."""

from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from engine._board import Move
from engine.web.work import edits
from engine.web.work.records import Record, filed, is_playable
from engine.web.work.shelf import Revision, Shelf, Stored

Id = Annotated[str, Meta(pattern=r"^[\w-]{1,64}$")]


class Undo(Struct, tag_field="kind", tag="undo"):
    pass


class Redo(Struct, tag_field="kind", tag="redo"):
    pass


Edit = edits.Add | edits.Note | edits.Details | edits.Promote | edits.Correct | edits.Delete
Turn = edits.Move | edits.Warn | edits.TakeBack | edits.Resign | edits.Level


class Change(Struct):
    id: Id  # of the revision that it makes, so that sending it twice does no harm
    tab: Id
    bases: Annotated[list[Id], Meta(max_length=1000)]  # the first that exists; the tab may be unsure of the others
    edit: Edit | Turn | Undo | Redo


class Made(NamedTuple):
    stored: Stored
    why_a_copy: str = ""


def commit(shelf: Shelf, change: Change) -> Made:
    with shelf.transaction():
        if shelf.has(change.id):
            return Made(shelf.find(change.id))
        base = shelf.find(*change.bases)
        revision = _revised(shelf, base.revision, change)
        if revision.record == base.revision.record and not isinstance(change.edit, Undo | Redo):
            return Made(base._replace(revision=replace(base.revision, path=revision.path)))
        game, why_a_copy = revision.record.original().game, ""
        if revision.record.play and not isinstance(change.edit, Turn) and game.moves != _moves(base.revision.record):
            revision = replace(revision, record=replace(revision.record, play=None))
            why_a_copy = "Your game stays as it was played"
        elif not base.is_latest:
            why_a_copy = "The game has been changed in another tab"
        elif isinstance(change.edit, edits.TakeBack) and _would_lose_work(shelf, base, change.tab, len(game.nodes)):
            why_a_copy = "The game is kept as it stood"
        heading = filed(revision.record, game).heading
        if why_a_copy:
            shelf.add_copy(base, change.tab, revision, heading)
        else:
            is_blank = isinstance(change.edit, edits.Level) and not game.nodes
            shelf.revise(base.game, change.tab, revision, heading, is_passing=is_blank)
        return Made(shelf.find(change.id), why_a_copy)


def _moves(record: Record) -> list[Move]:
    return record.original().game.moves


def _revised(shelf: Shelf, base: Revision, change: Change) -> Revision:
    edit, record = change.edit, base.record
    if isinstance(edit, Undo | Redo):
        return _brought_back(shelf, base, change.id, is_undo=isinstance(edit, Undo))
    original = record.original()
    game = original.game
    if not is_playable(record, game):
        raise ValueError("this game cannot be shown, so it cannot be changed")
    if isinstance(edit, edits.Edit):
        path = edit.apply(game, record)
        text = record.text if game == record.original().game else original.rewritten(game)
        return Revision(change.id, replace(record, text=text), path, edit.path, undo=base.id)
    if record.play is None:
        raise ValueError("this is not a game against Crownhead")
    play = edit.take(game, record.play)
    return Revision(change.id, replace(record, text=original.rewritten(game), play=play), game.end_path())


def _brought_back(shelf: Shelf, base: Revision, id: str, *, is_undo: bool) -> Revision:
    wanted = base.undo if is_undo else base.redo
    if not shelf.has(wanted):
        raise ValueError(f"there is nothing to {'undo' if is_undo else 'redo'}")
    earlier = shelf.find(wanted).revision
    revision = replace(earlier, id=id, record=replace(base.record, text=earlier.record.text))
    return replace(revision, path=base.origin, redo=base.id) if is_undo else revision


def _would_lose_work(shelf: Shelf, base: Stored, tab: str, plies_left: int) -> bool:
    """In a take-back: a finished game, notes on its moves, or moves that another tab may still be showing."""
    game, others = base.revision.record.original().game, shelf.as_others_left(base.game, tab)
    has_notes = any(node.comment or node.variations for node in game.nodes[plies_left:])
    return game.end_board().is_game_over() or has_notes or (others is not None and len(_moves(others)) > plies_left)
