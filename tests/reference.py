"""A slow and obvious mailbox generator, written from the rules and sharing nothing with the compiled one."""

from engine import Color, Piece

DIAGONALS = [(1, 1), (-1, 1), (1, -1), (-1, -1)]
ORTHOGONALS = [(0, 1), (0, -1), (1, 0), (-1, 0)]


class Reference:
    def __init__(self, board):
        self.variant, self.turn = board.variant, board.turn
        self.cells = {self.variant.coordinates(square): piece for square, piece in board.pieces().items()}
        self.tired = [self.variant.coordinates(at) for steps, at in board.king_runs.values() if steps == 3]
        self.forward = 1 if self.turn is Color.WHITE else -1

    def on_board(self, at):
        return 0 <= at[0] < self.variant.size and 0 <= at[1] < self.variant.size

    def on_far_row(self, at):
        return at[1] == (self.variant.size - 1 if self.forward == 1 else 0)

    def directions(self, king, capturing):
        every = ORTHOGONALS if self.variant.orthogonal else DIAGONALS
        if capturing and self.variant.captures_orthogonally:
            return every + [(2 * across, 2 * along) for across, along in ORTHOGONALS]
        if king or (capturing and self.variant.men_capture_backwards):
            return every
        return [(across, along) for across, along in every if along != -self.forward]

    def empty_run(self, cells, at, direction, far):
        run = []
        while far or not run:
            at = (at[0] + direction[0], at[1] + direction[1])
            if not self.on_board(at) or at in cells:
                break
            run.append(at)
        return run

    def chains(self, cells, path, victims, king, last):
        """Every complete capture that goes on from `path`, as (path, victims, king)."""
        flies = king and self.variant.flying_kings
        for direction in self.directions(king, capturing=True):
            if last == (-direction[0], -direction[1]):
                continue
            before = [path[-1], *(self.empty_run(cells, path[-1], direction, True) if flies else [])][-1]
            victim = (before[0] + direction[0], before[1] + direction[1])
            if victim not in cells or cells[victim].color is self.turn or victim in victims:
                continue
            if cells[victim].king and not king and self.variant.men_spare_kings:
                continue
            rest = {at: piece for at, piece in cells.items() if at != victim or not self.variant.removes_at_once}
            longer, ended = [], []
            for landing in self.empty_run(cells, victim, direction, flies):
                crowned = king or (self.variant.crowns_in_passing and self.on_far_row(landing))
                longer += self.chains(rest, [*path, landing], [*victims, victim], crowned, direction)
                ended.append(([*path, landing], [*victims, victim], king or self.on_far_row(landing)))
            yield from longer or (ended[:1] if self.variant.stops_behind_king and cells[victim].king else ended)

    def priority(self, route):
        variant, (path, victims, _) = self.variant, route
        kings = [self.cells[at].king for at in victims]
        return (
            variant.majority_capture and sum(199 if king and variant.weighs_kings else 100 for king in kings),
            variant.king_takes_first and self.cells[path[0]].king,
            variant.takes_most_kings and sum(kings),
            variant.takes_kings_soonest and kings,
        )

    def routes(self):
        captures, steps = [], []
        if self.variant.crowning_wins and any(piece.king for piece in self.cells.values()):
            return []
        for origin, piece in self.cells.items():
            if piece.color is self.turn:
                others = {at: other for at, other in self.cells.items() if at != origin}
                captures += self.chains(others, [origin], [], piece.king, None)
                for direction in [] if origin in self.tired else self.directions(piece.king, capturing=False):
                    for target in self.empty_run(others, origin, direction, piece.king and self.variant.flying_kings):
                        steps.append(([origin, target], [], piece.king or self.on_far_row(target)))
        highest = max(map(self.priority, captures), default=None)
        return [route for route in captures if self.priority(route) == highest] or steps

    def results(self):
        """The pieces after each route, by its path of square numbers."""
        number = self.variant.square_at
        results = {}
        for path, victims, king in self.routes():
            cells = {at: piece for at, piece in self.cells.items() if at != path[0] and at not in victims}
            cells[path[-1]] = Piece(self.turn, king)
            results[tuple(number(*at) for at in path)] = {number(*at): piece for at, piece in cells.items()}
        return results
