"""Plays a draft's moves under one variant's rules, and builds the game tree."""

from contextlib import suppress
from operator import itemgetter

from engine._board import Move
from engine.board import Board
from engine.errors import FenError, MalformedMoveError
from engine.notation import fitting_moves, list_moves, refusal_reason, spell
from engine.pdn._plain import push_plain
from engine.pdn.dialects import Dialect
from engine.pdn.game import Game, Node, Variation, taking_back
from engine.pdn.syntax import BEFORE_FIRST_MOVE, MAX_PROBLEMS, Draft, DraftLine, Notes
from engine.pdn.tags import stated_start, with_colors_swapped
from engine.pdn.tokens import Token
from engine.pdn.writer import comment_text, move_label

_WINNING_NAGS = (18, 19)  # for White and for Black
_LOOKAHEAD_PLIES = 20_000  # for all the ambiguous captures of one game
_NO_NOTES = Notes()
_MOVE_TEXT = itemgetter("move")

Routes = list[tuple[int, ...]]


class _Unreadable(Exception):
    """Ends a line early. Its text from `unread` on is kept as a comment."""

    def __init__(self, message: str, place: int, unread: int, move: str = "", legal: tuple[str, ...] = ()) -> None:
        self.message, self.place, self.unread, self.move, self.legal = message, place, unread, move, legal


class Replay:
    """`game` holds what could be played, and `fits` says whether that is the whole main line."""

    def __init__(self, draft: Draft, dialect: Dialect) -> None:
        self._draft, self._dialect = draft, dialect
        self._lookahead = _LOOKAHEAD_PLIES
        self.fits = True
        first_number = int(draft.main.moves[0]["number"] or 1) if draft.main.moves else 1
        self.game = game = Game(dialect.variant, dict(draft.tags), first_number=first_number)
        game.errors, game.warnings = list(draft.errors), list(draft.warnings)
        main = self._line(draft.main, None, first_number)
        game.nodes, game.comment = main.nodes, main.comment
        fen = game.tags.get("FEN", "")
        own_fen = fen and dialect.own_fen(fen)
        if dialect.swaps_colors and _calls_first_mover_otherwise(game, own_fen != fen):
            game.tags = with_colors_swapped(game.tags)
        if main.setup:
            game.tags["FEN"] = main.setup
        elif fen:
            game.tags["FEN"] = own_fen
        if not game.nodes:
            game.first_number = 1

    def _line(self, line: DraftLine, board: Board | None, number: int) -> Variation:
        """Plays from the board, or for the main line from the position in the tags."""
        opening = line.notes.get(BEFORE_FIRST_MOVE, _NO_NOTES)
        played = Variation([], " ".join(opening.comments), " ".join(line.afterwords))
        try:
            if opening.setup:
                board = self._set_up(opening.setup["fen"], opening.setup.start("setup"), opening.setup.start())
                played.setup = board.fen()
            elif board is None:
                place, unread = self._draft.tag_places.get("FEN", 0), line.moves[0].start() if line.moves else line.end
                board = self._set_up(self._draft.tags.get("FEN"), place, unread)
            self._play(line, board, number, played.nodes)
        except _Unreadable as stop:
            self._report(line, stop)
            self._keep_as_comment(played, self._draft.text[stop.unread : line.end])
        if not played.nodes:  # Then variations have no move to hang from.
            for variation in opening.variations:
                text = self._draft.text[variation.start : variation.end]
                self._keep_as_comment(played, " ".join([f"({text})", *variation.afterwords]))
        return played

    @staticmethod
    def _keep_as_comment(played: Variation, text: str) -> None:
        holder = played.nodes[-1] if played.nodes else played
        holder.comment = f"{holder.comment} {comment_text(text)}".strip()

    def _report(self, line: DraftLine, stop: _Unreadable) -> None:
        if line is self._draft.main:
            self.fits = False
            self.game.errors.append(self._draft.problem(stop.place, stop.message, stop.move, stop.legal))
        elif len(self.game.warnings) < MAX_PROBLEMS:
            message = f"in a variation, {stop.message}"
            self.game.warnings.append(self._draft.problem(stop.place, message, stop.move, stop.legal))

    def _set_up(self, fen: str | None, place: int, unread: int) -> Board:
        try:
            return self._dialect.board(fen)
        except FenError as error:
            raise _Unreadable(str(error), place, unread) from None

    def _routes(self, line: DraftLine) -> Routes:
        """Each move's squares, up to the first that is not on this board, and then an empty route."""
        routes: Routes = []
        with suppress(MalformedMoveError):
            routes.extend(map(self._dialect.squares, map(_MOVE_TEXT, line.moves)))
        return [*routes, ()]

    def _play(self, line: DraftLine, board: Board, number: int, nodes: list[Node]) -> None:
        routes, notes, first_mover = self._routes(line), line.notes, board.variant.first_mover
        noted = {0, *notes} if BEFORE_FIRST_MOVE in notes else notes
        plies_before = 2 * number + (board.turn is not first_mover)
        index, count = 0, len(line.moves)
        while index < count:
            if plain := push_plain(board, routes, index, noted):
                nodes += map(Node, plain)
                index += len(plain)
                continue
            first = index
            found, index = self._settle(board, line, routes, first)
            if len(found) != 1:
                raise self._refusal(board, line.moves[first], found, (plies_before + len(nodes)) // 2)
            node = Node(found[0])
            nodes.append(node)
            setup = None
            for hop in range(first or BEFORE_FIRST_MOVE, index):
                if hop in notes:
                    self._annotate(node, notes[hop], hop, board, (plies_before + len(nodes) - 1) // 2)
                    setup = notes[hop].setup if hop != BEFORE_FIRST_MOVE else None
            board.push(node.move)
            if setup:
                turn, board = board.turn, self._set_up(setup["fen"], setup.start("setup"), setup.start())
                node.setup = board.fen()
                plies_before += (board.turn is not first_mover) - (turn is not first_mover)

    def _annotate(self, node: Node, notes: Notes, index: int, board: Board, number: int) -> None:
        if index != BEFORE_FIRST_MOVE:
            node.mark = notes.mark or node.mark
            node.nags += (*notes.nags, *[_WINNING_NAGS[board.turn]] * notes.wins)
            node.comment = " ".join([node.comment, *notes.comments]).lstrip()
        variations = []
        for line in notes.variations:
            with taking_back(board):
                variations.append(self._line(line, board, number))
        node.variations += tuple(variations)

    def _settle(self, board: Board, line: DraftLine, routes: Routes, index: int) -> tuple[list[Move], int]:
        """The moves that the text can mean, given the later moves, and the index of the next move's text."""
        found, index = _readings(board, routes, index)
        if len(found) < 2:
            return found, index
        reaches = [self._reach(board, move, line, routes, index) for move in found]
        furthest = max(reaches)
        if self._lookahead <= 0:
            return found, index
        best = [move for move, reach in zip(found, reaches, strict=True) if reach == furthest]
        # If every reading breaks down at one later move, the fault lies there.
        return best if furthest == len(routes) - 1 else best[:1], index

    def _reach(self, board: Board, move: Move, line: DraftLine, routes: Routes, index: int) -> int:
        """How far the line can be played after the move. Each level of recursion takes a piece, so it stays shallow."""
        found, reached = [move], index
        with taking_back(board):
            while len(found) == 1:
                self._lookahead -= 1
                if self._lookahead <= 0:
                    return reached
                if line.notes.get(index - 1, _NO_NOTES).setup:
                    return len(routes) - 1
                board.push(found[0])
                reached = index
                found, index = _readings(board, routes, index)
            return max((self._reach(board, fork, line, routes, index) for fork in found), default=reached)

    def _refusal(self, board: Board, token: Token, found: list[Move], number: int) -> _Unreadable:
        text = "".join(token["move"].split())
        names = self._dialect.square_names
        named = f"{move_label(board, number)} {text}"
        if found:
            message = f"ambiguous move {named}: it fits {list_moves(found, names)}"
        else:
            message = f"illegal move {named}: {self._why_illegal(board, text)}"
        legal = tuple(spell(move, names) for move in found or board.legal_moves)
        return _Unreadable(message, token.start("move"), token.start(), text, legal)

    def _why_illegal(self, board: Board, text: str) -> str:
        names = self._dialect.square_names
        try:
            return refusal_reason(board, board.pieces(), self._dialect.squares(text), names)
        except MalformedMoveError:
            legal = list_moves(board.legal_moves, names) or "none"
            return f"it names a square that is not on the board of {board.variant.title}; legal moves: {legal}"


def _calls_first_mover_otherwise(game: Game, fen_says_so: bool) -> bool:
    start = stated_start(game.tags)
    return fen_says_so or (start is not None and start[0] is not game.variant.first_mover)


def _by_victims(board: Board, route: tuple[int, ...]) -> list[Move]:
    """Some dama programs write a capture as its start and then its victims."""
    if not (route and board.variant.orthogonal):
        return []
    return [move for move in board.legal_moves if (move.origin, *move.captured) == (route[0], *sorted(route[1:]))]


def _readings(board: Board, routes: Routes, index: int) -> tuple[list[Move], int]:
    """The legal moves that fit the route, joined with those after it if a chain is written hop by hop."""
    route = chain = routes[index]
    end = index + 1
    while chain and routes[end][:1] == chain[-1:] and len(chain) <= board.variant.squares:
        chain += routes[end][1:]
        end += 1
    if chain is not route and (found := fitting_moves(board, chain)):
        return found, end
    return fitting_moves(board, route) or _by_victims(board, route), index + 1
