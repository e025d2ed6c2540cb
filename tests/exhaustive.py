"""The result of an ending under the draw counts, by a plain search that keeps the counts itself."""

from functools import cache

from engine import Color

NEVER = 1000  # plies


def covers(rule, board):
    white_men, white_kings, black_men, black_kings = board.material
    sides = (white_men, white_kings), (black_men, black_kings)
    if not (all(map(sum, sides)) and rule.min_pieces <= sum(board.material) <= rule.max_pieces):
        return False
    if rule.lone_king:
        return any(weak == (0, 1) and strong[1] >= rule.min_kings for weak, strong in (sides, sides[::-1]))
    return not rule.both_have_kings or bool(white_kings and black_kings)


def is_held(rule, board):
    variant, lone = board.variant, Color.WHITE if sum(board.material[:2]) == 1 else Color.BLACK
    diagonal = [variant.core_square_at(at, at) for at in range(variant.size)]
    holders = {piece.color for square, piece in board.pieces().items() if square in diagonal}
    return lone.opponent in holders if rule.attacker_holds_it else holders == {lone}


class Exhaustive:
    """The tables only rule out lines that do not win, or not so fast, even with no count."""

    def __init__(self, database, no_progress_moves=None):
        self.database, self.rules = database, database.variant.material_rules
        self.idle_plies = 2 * (no_progress_moves or database.variant.no_progress_moves)
        self.boards, self.known = {}, {}
        self.facts, self.steps = cache(self._facts), cache(self._steps)

    def length(self, board):
        """Plies to the end of a game that starts here, or None if it is drawn."""
        self.boards[board.key] = board
        entry, counts = self.database.probe(board), (0,) * (1 + len(self.rules))
        if entry.value == "draw" or not self.ends_within(board.key, counts, NEVER):
            return None
        return next(n for n in range(entry.plies % 2, NEVER, 2) if self.ends_within(board.key, counts, n))

    def _facts(self, key):
        board = self.boards[key]
        covering = [covers(rule, board) for rule in self.rules]
        running = [on and (not rule.on_long_diagonal or is_held(rule, board)) for on, rule in zip(covering, self.rules)]  # noqa: B905
        return self.database.probe(board), running

    def _steps(self, key):
        """Each move that keeps the value, the most promising first, with the counts that run on through it."""
        board, (entry, running), found = self.boards[key], self.facts(key), []
        for move in board.legal_moves:
            after = board.without_history()
            after.push(move)
            self.boards.setdefault(after.key, after)
            next_entry, still_running = self.facts(after.key)
            if entry.value == "loss" or next_entry.value == "loss":
                is_idle = not move.is_capture and board.piece_at(move.origin).king
                is_same = not (move.is_capture or move.crowns)
                runs_on = [
                    before and later and (rule.lone_king or is_same)
                    for rule, before, later in zip(self.rules, running, still_running, strict=True)
                ]
                found.append((next_entry.plies, after.key, (is_idle, *runs_on)))
        return sorted(found, reverse=entry.value == "loss")

    def ends_within(self, key, counts, plies):
        entry = self.facts(key)[0]
        if entry.to_end and entry.plies > plies:
            return False
        if not self.steps(key):
            return True
        if counts[0] >= self.idle_plies or any(n >= 2 * rule.moves > 0 for n, rule in zip(counts[1:], self.rules)):  # noqa: B905
            return False
        state = (key, counts, plies)
        if state not in self.known:
            self.known[state] = False  # A line that comes back gains nothing.
            self.known[state] = plies > 0 and (any if entry.value == "win" else all)(
                self.ends_within(
                    after,
                    tuple((n + 1) * runs for n, runs in zip(counts, runs_on, strict=True)),
                    plies - (plies < NEVER),
                )
                for _, after, runs_on in self.steps(key)
            )
        return self.known[state]
