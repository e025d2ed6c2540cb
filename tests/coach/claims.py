"""Reads the coach's sentences as a sceptical player would, and plays each claim out on the board.

It shares no code with the coach. A sentence that fits no pattern fails, so new words need a check of their own.
"""

import re

from engine import Board, Color, Piece

WORDS = "no one two three four five six seven eight nine ten"
NUMBERS = {"a": 1} | {word: count for count, word in enumerate(WORDS.split())}
SQUARE = r"[a-h]?[0-9]+"
PARTS = {
    "MOVES": rf"(?:{SQUARE}(?:[-x:]{SQUARE})+ )*{SQUARE}(?:[-x:]{SQUARE})+",
    "MOVE": rf"{SQUARE}(?:[-x:]{SQUARE})+",
    "PIECE": rf"the (?:man|king) on {SQUARE}",
    "HAUL": r"\w+ (?:kings?|m[ae]n)(?: and \w+ m[ae]n)?(?: for \w+(?: (?:kings?|m[ae]n)(?: and \w+ m[ae]n)?)?)?",
    "SIDE": "(?:White|Black)",
    "SQUARE": SQUARE,
}
CHECKS = []


def claim(pattern):
    def register(check):
        CHECKS.append((re.compile(re.sub("|".join(PARTS), lambda part: PARTS[part[0]], pattern)), check))
        return check

    return register


def played(board, *moves):
    board = board.copy()
    for move in moves:
        board.push(move)
    return board


def passed(board):
    return Board.from_pieces(board.variant, board.turn.opponent, board.pieces())


def captures(board):
    return [] if board.is_game_over() else [move for move in board.legal_moves if move.is_capture]


def count(word):
    return NUMBERS.get(word) or int(word)


def pieces_in(text):
    """Men and kings. A bare number is of men."""
    found = {kind[:1] or "m": count(word) for word, kind in re.findall(r"(\w+)(?: (\w+))?(?: and |$)", text)}
    return found.get("m", 0), found.get("k", 0)


def exchange(board, moves):
    """What the first mover takes and loses, by what the pieces were at the start, and each side's new kings."""
    side, start, board = board.turn, board.pieces(), board.copy()
    origins = {square: square for square in start}
    for move in map(board.push, moves):
        origin = origins.pop(move.origin)
        origins = {at: each for at, each in origins.items() if at not in move.captured} | {move.target: origin}
    gone = [piece for square, piece in start.items() if square not in origins.values()]
    won, lost = (tuple(gone.count(Piece(color, king)) for king in (False, True)) for color in (side.opponent, side))
    crowned = [piece.color for at, piece in board.pieces().items() if piece.king and not start[origins[at]].king]
    return won, lost, crowned.count(side) - crowned.count(side.opponent)


def worth(board, haul):
    return haul[0] + haul[1] * (3 if board.variant.flying_kings else 1.5)


def lead(board, color):
    men, kings = (board.material[kind] - board.material[2 + kind] for kind in (0, 1))
    return worth(board, (men, kings)) * (1 if color is Color.WHITE else -1)


class Subject:
    """The move that a sentence is about, with its line and score where the coach gave them."""

    def __init__(self, board, move, line=None, other=None, before=()):
        self.board, self.move, self.line, self.other = board, board.parse_move(move), line, other
        self.after, self.side, self.variant = played(board, self.move), board.turn, board.variant
        self.before = before  # the board and the move from which material counts, if this is a reply
        self.seen = set()

    def check(self, text):
        for pattern, check in CHECKS:
            if found := pattern.fullmatch(text):
                self.seen.add(check.__name__)
                return check(self, *found.groups())
        raise AssertionError(f"no check reads {text!r}")

    def about(self, board, move, text, line=None, before=()):
        subject = Subject(board, move, line, None, before)
        subject.check(text)
        self.seen |= subject.seen

    def square(self, name, board=None):
        """Of a piece's name, which must fit the board."""
        *words, name = name.split()
        square = self.variant.squares_by_name[name]
        assert not words or (board or self.after).pieces()[square].king == (words[1] == "king")
        return square

    def row(self, square):
        rank = self.variant.coordinates(square)[1]
        return rank if self.side is Color.WHITE else self.variant.size - 1 - rank

    def off_centre(self, square, axes=(0,)):
        return sum(abs(self.variant.coordinates(square)[axis] - (self.variant.size - 1) / 2) for axis in axes)

    def sequel(self, text):
        """The moves from this one on, which must be those of its line."""
        moves = played(self.board, self.move, *(text or "").split()).move_stack[self.board.ply :]
        assert self.line is None or tuple(moves) == self.line.pv[: len(moves)]
        return moves

    def tally(self, text):
        moves = self.sequel(text)
        if not self.before:
            return exchange(self.board, moves)
        lost, won, kings = exchange(self.before[0], [self.before[1], *moves])
        return won, lost, -kings

    @property
    def expected(self):
        return self.line.score.expected


@claim(r"(.*?)\. (?:It )?(.*)")
def sentences(subject, first, rest):
    subject.check(first)
    subject.check(rest)


@claim(
    r"(wins the game|wins by force|should win|loses by force|leaves a losing position|throws away a \w+ win): it (.*)"
)
@claim(r"(makes a losing position worse): it (.*)")
@claim(r"(is the only move that [a-z ]+|is much the best move): (MOVE instead .*)")
@claim(r"(loses by force|leaves a losing position|gets SIDE into trouble|loses the game at once), (while .*)")
@claim(r"(ends the game in a draw \(.*\)), (while .*)")
@claim(r"(.*), (though .*|which suits .*)")
def both(subject, first, second):
    subject.check(first)
    subject.check(second)


@claim(r"(wins the game|loses the game at once|(?:ends the game in a draw|draws the game) \(.*\))")
def end(subject, text):
    winners = {"wins": subject.side, "loses": subject.side.opponent}
    assert subject.after.is_game_over() and subject.after.outcome().winner is winners.get(text.split()[0])


@claim(r"(wins by force|though SIDE still wins)|loses by force|cannot save the game: every move loses by force")
def proof(subject, wins):
    assert subject.line.score.is_proven and subject.expected == bool(wins)


def prospect(pattern, low, high):
    def prospects(subject):
        assert low <= subject.expected <= high

    claim(pattern)(prospects)


prospect("should win|though SIDE should still win", 0.85, 1)
prospect("keeps the advantage", 0.65, 1)
prospect("holds", 0.35, 1)
prospect("fights on", 0.15, 0.35)
prospect("gets SIDE into trouble", 0, 0.35)
prospect("leaves a losing position|makes a losing position worse|is the best try in a losing position", 0, 0.15)
prospect("is the only move that keeps the advantage", 0.65, 1)
prospect("is the only move that holds|is much the best move", 0.35, 1)


@claim(r"throws away a (forced|likely) win")
def thrown_away(subject, kind):
    assert subject.other.score.expected >= 0.85 > subject.expected
    assert kind == "likely" or subject.other.score.is_proven


@claim(r"while (MOVE) (.*)")
@claim(r"misses (MOVE), which (.*)")
def the_better_move(subject, move, text):
    assert subject.board.parse_move(move) == subject.other.move
    subject.about(subject.board, move, text, subject.other)


@claim(r"gives up (?:some of )?the advantage that (MOVE) keeps")
@claim(r"leaves SIDE worse off than (MOVE) would")
def comparison(subject, move):
    assert subject.board.parse_move(move) == subject.other.move and subject.other.score > subject.line.score


@claim(r"Beware of (MOVE): it (.*)")
@claim(r"(MOVE) instead (.*)")
def another_move(subject, move, text):
    assert subject.board.parse_move(move) != subject.move
    subject.about(subject.board, move, text)


@claim(r"(?:(MOVE) is about as good|The other moves are weaker)")
def alternative(subject, move):
    assert subject.board.parse_move(move) != subject.move if move else len(subject.board.legal_moves) > 1


@claim(r"allows (MOVE), which (.*)")
def allows(subject, move, text):
    line = subject.line and subject.line._replace(pv=subject.line.pv[1:], score=-subject.line.score)
    subject.about(subject.after, move, text, line, (subject.board, subject.move))


@claim(r"Play may go on (MOVES)(?: and so on)?")
def likely_play(subject, moves):
    subject.sequel(moves)


@claim(r"(goes on to )?(makes? a king)?(?: and )?(?:(wins?|takes?|gives? up) (HAUL))?(?: after (MOVES))?")
def gain(subject, is_free, king, verb, haul, moves):
    won, lost, kings = subject.tally(moves)
    line = subject.sequel(moves)
    is_gain = bool(verb) and not verb.startswith("give")
    assert king or is_gain
    end = played(subject.board, *line)
    assert not (verb and captures(end)), "the count stops in the middle of an exchange"
    assert is_free or all(move.is_capture for move in line[1::2])
    assert not king or kings > 0 or (not moves and subject.move.crowns)
    if verb:
        first, _, second = haul.partition(" for ")
        assert (pieces_in(first), pieces_in(second)) == ((won, lost) if is_gain else (lost, won))
        balance = worth(subject.board, won) - worth(subject.board, lost)
        assert (balance > 0) == is_gain
        start = subject.before[0] if subject.before else subject.board
        is_behind = balance <= -lead(start, subject.side)
        assert not verb.startswith("win") or not is_behind
        assert not (subject.variant.crowning_wins and end.is_game_over()), "the end of the game comes first"


@claim(r"takes SIDE's last piece(s?)")
def last_piece(subject, plural):
    assert all(piece.color is subject.side for piece in subject.after.pieces().values())
    assert (len(subject.move.captured) > 1) == bool(plural)


@claim(r"leaves SIDE with no move")
def blocked(subject):
    assert not subject.after.legal_moves


@claim(r"is the only legal move")
def only_move(subject):
    assert len(subject.board.legal_moves) == 1


@claim(r"trades (HAUL) after (MOVES)")
def trade(subject, haul, moves):
    won, lost, _ = subject.tally(moves)
    assert tuple(map(pieces_in, haul.split(" for "))) == (lost, won)
    assert worth(subject.board, won) == worth(subject.board, lost)


@claim(r"which suits the side that is ahead")
def ahead(subject):
    assert lead(subject.board, subject.side) > 0


@claim(r"gives up (HAUL)(?: after (MOVES))?, (?:but (makes a king|gets the material back)(?: after (MOVES))?|(.*))")
def sacrifice(subject, haul, shown, reward, moves, excuse):
    pv = subject.line.pv
    first = pv[: next((ply for ply in range(1, len(pv)) if not pv[ply].is_capture), None)]
    won, lost, _ = exchange(subject.board, subject.sequel(shown) if shown else first)
    assert worth(subject.board, won) < worth(subject.board, lost)
    given, _, taken = haul.partition(" for ")
    assert (pieces_in(given), pieces_in(taken)) == (lost, won)
    if reward:
        assert subject.expected > 0.15 or all(move.is_capture for move in subject.sequel(moves)[1::2])
        won, lost, kings = subject.tally(moves)
        assert kings > 0 if "king" in reward else worth(subject.board, won) >= worth(subject.board, lost)
    else:
        low, high = {"and": (0.65, 1), "but": (0.35, 0.65), "which": (0, 0.35)}[excuse.split()[0]]
        assert low <= subject.expected <= high


@claim(r"takes (?:(PIECE)|(\w+) pieces)(?:, and (.*))?")
def takes(subject, piece, number, more):
    assert (
        subject.move.captured == (subject.square(piece, subject.board),)
        if piece
        else len(subject.move.captured) == count(number)
    )
    if more:
        subject.check(more)


@claim(r"makes SIDE take (\w+) pieces?")
def offers(subject, number):
    assert min(len(move.captured) for move in subject.after.legal_moves) == count(number)


@claim(r"leaves SIDE no way to make SIDE capture on the next move")
def no_offer(subject):
    assert not any(captures(played(subject.after, reply)) for reply in subject.after.legal_moves)


@claim(r"offers no piece yet, and waits for a better chance to give some away")
@claim(r"keeps the king where it cannot be taken")
def quiet(subject):
    assert not captures(subject.after)


@claim(r"is a safe step forward: SIDE has nothing to take in reply")
def safe_step(subject):
    assert not captures(subject.after) and subject.row(subject.move.target) > subject.row(subject.move.origin)


@claim(r"saves (PIECE) from (MOVE)")
def saves(subject, piece, move):
    assert subject.square(piece, subject.board) in passed(subject.board).parse_move(move).captured
    assert not captures(subject.after)


@claim(r"(meets the threat of|threatens) (MOVE), which (.*)")
def threat(subject, verb, move, text):
    subject.about(passed(subject.after if verb == "threatens" else subject.board), move, text)


@claim(r"attacks (PIECE)")
def attacks(subject, piece):
    assert any(subject.square(piece) in move.captured for move in passed(subject.after).legal_moves)


@claim(r"heads for a king on (SQUARE)")
def runs(subject, square):
    assert any(move.crowns and move.target == subject.square(square) for move in subject.line.pv[::2])


@claim(r"hems SIDE in: (?:each of SIDE's moves|any move but (.*)) now leaves a piece to be taken")
def hems_in(subject, safe):
    exempt = [subject.after.parse_move(move) for move in safe.split(" or ")] if safe else []
    assert all(captures(played(subject.after, move)) for move in subject.after.legal_moves if move not in exempt)


@claim(r"guards (SQUARE): if (PIECE) goes there, it can be taken")
def guards(subject, square, piece):
    position = played(subject.after, f"{piece.split()[-1]}-{square}")
    assert subject.square(piece) and any(subject.square(square) in move.captured for move in captures(position))


@claim(r"backs up (PIECE), so that it cannot be jumped from (SQUARE)")
def backs_up(subject, piece, square):
    places = (subject.move.target, subject.square(piece), subject.square(square))
    (x, y), (front_x, front_y), beyond = map(subject.variant.coordinates, places)
    assert beyond == (2 * front_x - x, 2 * front_y - y) and subject.after.pieces()[places[1]].color is subject.side


@claim(r"fills the gap between (SQUARE) and (SQUARE), so that no enemy piece can step between them")
@claim(r"puts the man beside (PIECE), so that neither can be jumped sideways")
def side_by_side(subject, *names):
    x, y = subject.variant.coordinates(subject.move.target)
    for square in map(subject.square, names):
        assert subject.variant.coordinates(square) in ((x - 1, y), (x + 1, y))
        assert subject.after.pieces()[square].color is subject.side


@claim(r"puts the man in the path of (PIECE)|moves the man to a file where nothing stands between it and the king row")
def on_the_file(subject, piece):
    file, target = subject.variant.coordinates(subject.move.target)[0], subject.move.target
    pieces = [at for at in subject.after.pieces() if subject.variant.coordinates(at)[0] == file]
    nearest = min((at for at in pieces if subject.row(at) > subject.row(target)), key=subject.row, default=None)
    assert nearest == (piece and subject.square(piece))
    assert not piece or subject.after.pieces()[nearest].color is not subject.side


@claim(r"is a waiting move, which saves the man's steps forward for later")
def waits(subject):
    assert subject.row(subject.move.target) == subject.row(subject.move.origin)


@claim(r"brings the man within (\w+) steps? of the king row")
def near_the_crown(subject, steps):
    assert subject.row(subject.move.target) + count(steps) == subject.variant.size - 1


@claim(r"gains ground in SIDE's half of the board")
def crosses(subject):
    assert subject.row(subject.move.origin) < subject.variant.size / 2 <= subject.row(subject.move.target)


@claim(r"brings a man from the back into play")
def develops(subject):
    assert subject.row(subject.move.origin) <= 1 and subject.row(subject.move.origin) < subject.row(subject.move.target)


@claim(r"moves the man towards the centre|brings the (king) nearer the centre")
def centre(subject, king):
    axes = (0, 1) if king else (0,)
    assert subject.off_centre(subject.move.target, axes) < subject.off_centre(subject.move.origin, axes)
    assert subject.board.pieces()[subject.move.origin].king == bool(king)


@claim(r"moves the king, so that the (?:(man) can stay where it is|men can stay where they are)")
def king_waits(subject, one):
    pieces = subject.board.pieces()
    men = list(pieces.values()).count(Piece(subject.side, False))
    assert pieces[subject.move.origin].king and (men == 1 if one else men > 1)


@claim(r"puts the man on the edge, where it cannot be jumped( sideways)?")
def edge(subject, sideways):
    assert subject.variant.coordinates(subject.move.target)[0] in (0, subject.variant.size - 1)
    assert bool(sideways) == subject.variant.orthogonal and not subject.variant.captures_orthogonally
