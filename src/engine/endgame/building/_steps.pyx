"""Settles the quiet positions of two parts that have the same groups, and opposite sides to move.

With the mover's formations as rows, a step leads from one row to another and leaves the lanes alone, so one operation
on four words makes it in 256 positions. The rows that it leads to are those of the other part, as that is stored. Men
never move back, so their steps lead to parts that are finished; results then spread backwards along the other steps, a
ply at a time, and only from the words that the last ply changed.
"""
cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from engine._platform.intrinsics cimport Bits, bit, highest, lowest
from engine._platform.quad cimport Quad, both, either, has_any, quad_at, quad_of, quad_put, without
from engine.endgame._index cimport Layout, king_rank, placing_of
from engine.endgame._pages cimport MAX_SYMBOLS, WIN_SYMBOL
from engine.endgame.building._formations cimport (
    MAX_STEPS,
    Ranks,
    Step,
    list_steps,
    pieces_of,
)
from engine.endgame.building._part cimport MAX_DIGITS, Part
from engine.endgame.building._planes cimport Plane, transpose

cdef Bits A_FILE = 0x0101010101010101ULL  # in dama

cdef struct Changes:  # to a plane
    Bits* rows  # a bit for each stretch of a row
    int shift  # a stretch has 2 ** shift words, and at least four
    bint any

cdef struct Stretches:  # goes through those of one row, four words at a time
    Bits left
    int shift
    size_t word
    size_t end  # of the stretch in hand

cdef Bits[8] ROW_END = [<Bits>-1] * 4 + [0] * 4


cdef inline Changes no_changes(Bits* rows, size_t words) noexcept nogil:
    return Changes(rows, highest((words - 1) // 64 | 2) + 1, False)


cdef inline Stretches take_changes(Changes* changes, size_t row) noexcept nogil:
    cdef Stretches stretches = Stretches(changes.rows[row], changes.shift, 0, 0)
    changes.rows[row] = 0
    return stretches


cdef inline bint next_quad(Stretches* stretches, size_t words) noexcept nogil:
    stretches.word += 4
    if stretches.word >= stretches.end:
        if not stretches.left:
            return False
        stretches.word = <size_t>lowest(stretches.left) << stretches.shift
        stretches.end = stretches.word + (<size_t>1 << stretches.shift)
        stretches.left &= stretches.left - 1
    return stretches.word < words


cdef inline Quad within_row(const Bits* row, size_t word, size_t words) noexcept nogil:
    return both(quad_at(row + word), quad_at(ROW_END + 4 - min(words - word, <size_t>4)))


cdef inline Quad clear_line(Quad before, const Step* step, const Bits* vacant, size_t words) noexcept nogil:
    """The lanes in which no foe is in a step's way, from those of the step before."""
    return both(either(before, quad_of(step.starts_line)), quad_at(vacant + step.target * words))


cdef inline int list_places(const Bits* quad, uint8_t* places) noexcept nogil:
    """Of its bits. Most have one or two, so this asks as few questions as it can."""
    cdef int word, total = 0, filled = (quad[0] != 0) | (quad[1] != 0) << 1 | (quad[2] != 0) << 2 | (quad[3] != 0) << 3
    cdef Bits bits
    while filled:
        word = lowest(filled)
        filled, bits = filled & filled - 1, quad[word]
        while bits:
            places[total], bits = 64 * word + lowest(bits), bits & bits - 1
            total += 1
    return total


cdef inline void record(
    Bits* plane, size_t words, size_t lane, size_t first, const uint8_t* rows, int total
) noexcept nogil:
    """Sets one lane in some rows, which count from `first`."""
    cdef int index
    plane += first * words + lane // 64
    for index in range(total):
        plane[rows[index] * words] |= bit(lane % 64)


cdef inline void note(Changes* changes, size_t lane, size_t first, const uint8_t* rows, int total) noexcept nogil:
    record(changes.rows, 1, lane // 64 >> changes.shift, first, rows, total)
    changes.any = True


@cython.final
cdef class Side:
    """A part whose captures are settled. Its own planes here have the mover's formations as rows."""
    cdef Part part
    cdef const Ranks* movers
    cdef const Ranks* waiters
    cdef Plane unwon  # the quiet positions that are not yet known to be won
    cdef Plane unsafe  # those in which every advance of a man loses, and that are not yet known to be lost
    cdef Plane stuck  # those in which no man can advance, until `begin`

    def __cinit__(self, Part part not None):
        cdef size_t at
        self.part, self.movers, self.waiters = part, &part.movers.ranks, &part.waiters.ranks
        self.unwon, self.unsafe, self.stuck = self.blank(), self.blank(), self.blank()
        with nogil:
            transpose(part.quiet.bits, self.waiters.size, self.movers.size, self.unwon.bits)
            for at in range(self.unwon.rows * self.unwon.words):
                self.unsafe.bits[at] = self.stuck.bits[at] = self.unwon.bits[at]

    cdef Plane blank(self):
        return Plane(self.part.ledger, self.movers.size, self.waiters.words)

    def advance(self, int row, Part after not None):
        """Makes the steps of the men in one row, which lead to that part."""
        cdef const Ranks* movers = self.movers
        cdef const Layout* layout = movers.layout
        cdef size_t formation, start, sets = after.waiters.ranks.king_sets
        cdef uint32_t placing, number
        cdef Bits men, kings, left
        cdef int origin, target, direction
        with nogil:
            for placing in range(movers.placings):
                men = left = movers.men[placing]
                while left:
                    origin = lowest(left)
                    left &= left - 1
                    if layout.rows[origin] != row:
                        continue
                    for direction in range(3 if movers.traits.orthogonal else 2, 4):
                        target = movers.neighbours[direction][origin]
                        if target < 0 or men & bit(target):
                            continue
                        start = placing_of(layout, men ^ bit(origin) | (bit(target) if row else 0)).number * sets
                        for number in range(movers.king_sets):
                            kings = movers.kings[number]
                            if not kings & (men | bit(target)):
                                formation = start + (number if row else king_rank(layout, kings | bit(target)))
                                self.take_step(
                                    <size_t>placing * movers.king_sets + number, target,
                                    after.won.bits + formation * after.won.words,
                                    after.lost.bits + formation * after.won.words,
                                )

    cdef inline void take_step(self, size_t row, int target, const Bits* won, const Bits* lost) noexcept nogil:
        cdef size_t word, words = self.waiters.words
        cdef const Bits* vacant = self.waiters.vacant + target * words
        cdef Bits* unwon = self.unwon.bits + row * words
        cdef Bits* unsafe = self.unsafe.bits + row * words
        cdef Bits* stuck = self.stuck.bits + row * words
        for word in range(words):
            unwon[word] &= ~lost[word]
        for word in range(words):
            unsafe[word] &= won[word] | ~vacant[word]
        for word in range(words):
            stuck[word] &= ~vacant[word]

    cdef void find_stuck(self) noexcept nogil:
        cdef const Ranks* movers = self.movers
        cdef const Bits* vacant
        cdef Bits* stuck = self.stuck.bits
        cdef size_t word, words = self.waiters.words
        cdef uint32_t placing, number
        cdef Bits men, kings, sideways, targets, left
        for placing in range(movers.placings):
            men = movers.men[placing]
            sideways = (men << 1 & ~A_FILE | (men & ~A_FILE) >> 1) if movers.traits.orthogonal else 0
            for number in range(movers.king_sets):
                kings, targets = movers.kings[number], sideways
                left = kings
                while left:
                    targets |= movers.adjacent[lowest(left)]
                    left &= left - 1
                targets, left = targets & ~(men | kings), 1
                while targets and left:
                    vacant, left = self.waiters.vacant + lowest(targets) * words, 0
                    targets &= targets - 1
                    for word in range(words):
                        stuck[word] &= ~vacant[word]
                        left |= stuck[word]
                stuck += words

    def begin(self, bint is_over, bint stuck_wins):
        """After all advances: settles what they win, and the positions with no move, as all are if `is_over`."""
        cdef Bits* unwon = self.unwon.bits
        cdef Bits* unsafe = self.unsafe.bits
        cdef Bits* stuck = self.stuck.bits
        cdef size_t at
        with nogil:
            if not is_over:
                self.find_stuck()
            for at in range(self.movers.size * self.waiters.words):
                unsafe[at] &= ~stuck[at]
                unwon[at] &= ~stuck[at] if stuck_wins else ~<Bits>0
            if not stuck_wins:
                transpose(stuck, self.movers.size, self.waiters.size, self.part.lost.bits)
        self.stuck = None
        self.record_first_wins(self.part.blank())

    cdef void record_first_wins(self, Plane unwon) noexcept:
        cdef Bits* won = self.part.won.bits
        cdef size_t at, words = self.movers.words
        with nogil:
            transpose(self.unwon.bits, self.movers.size, self.waiters.size, unwon.bits)
            for at in range(self.waiters.size * words):
                won[at] |= self.part.quiet.bits[at] & ~unwon.bits[at]
                if not self.part.longest and won[at]:
                    self.part.longest = 1
                    self.part.longest_at = <uint64_t>(at // words) << 32 | at % words * 64 + lowest(won[at])


@cython.final
cdef class Attack:
    """Finds the wins of one side and the losses of the other, which may be the same Side."""
    cdef Side attacker, defender
    cdef Plane room
    cdef Changes wins, losses, suspects
    cdef Bits* stages[MAX_DIGITS]

    def __cinit__(self, Side attacker not None, Side defender not None):
        cdef size_t attackers = attacker.movers.size, defenders = defender.movers.size
        self.attacker, self.defender = attacker, defender
        self.room = Plane(attacker.part.ledger, 1, attackers + 2 * defenders)
        self.losses = no_changes(self.room.bits, defender.movers.words)
        self.wins = no_changes(self.room.bits + attackers, attacker.movers.words)
        self.suspects = no_changes(self.room.bits + attackers + defenders, attacker.movers.words)

    def run(self, int stage_plies, int most_plies):
        """Distances count as _code.pxd says: a capture or an advance wins in 1 ply, and loses in 2.

        What takes more than `most_plies`, unless that is 0, stays a draw.
        """
        cdef Part part = self.attacker.part
        cdef int stage, plies = 1
        with nogil:
            self.change_all(&self.losses, self.attacker.movers)
            self.attack(1, 0, self.defender.part.quiet.bits)  # Only those with no move are lost yet.
            self.change_all(&self.suspects, self.defender.movers)
            self.defend()
            self.change_all(&self.losses, self.attacker.movers)
        while self.losses.any and not 0 < most_plies <= plies + 1:
            part.ledger.make_room()
            plies += 2
            stage = plies // stage_plies
            if WIN_SYMBOL + stage == MAX_SYMBOLS:
                raise ValueError(f"a win goes more than {plies} plies with no capture and no advance of a man")
            if stage >> len(part.stages):
                part.stages.append(part.blank())
                self.stages[len(part.stages) - 1] = (<Plane>part.stages[len(part.stages) - 1]).bits
            with nogil:
                self.attack(plies, stage, NULL)
                self.suspect()
                self.defend()

    cdef void change_all(self, Changes* changes, const Ranks* rows) noexcept nogil:
        cdef size_t row
        for row in range(rows.size):
            changes.rows[row] = ~<Bits>0 if pieces_of(rows, row) else 0
        changes.any = True

    cdef void attack(self, int plies, int stage, const Bits* only) noexcept nogil:
        """Takes back each step that leads to a new loss."""
        cdef const Ranks* movers = self.attacker.movers
        cdef const Bits* vacant = self.attacker.waiters.vacant
        cdef const Bits* lost = self.defender.part.lost.bits
        cdef Bits* unwon = self.attacker.unwon.bits
        cdef size_t row, word, at, words = self.attacker.waiters.words
        cdef Step steps[MAX_STEPS]
        cdef Bits found[4]
        cdef Quad losses, line = quad_of(0)
        cdef Stretches changed
        cdef int index, total
        for row in range(movers.size):
            changed, total = take_changes(&self.losses, row), -1
            while next_quad(&changed, words):
                word = changed.word
                losses = within_row(lost + row * words, word, words)
                if only:
                    losses = both(losses, quad_at(only + row * words + word))
                if not has_any(losses):
                    continue
                if total < 0:
                    total = list_steps(movers, row, steps)
                for index in range(total):
                    line = clear_line(line, &steps[index], vacant + word, words)
                    at = steps[index].formation * words + word
                    if has_any(both(both(line, losses), quad_at(unwon + at))):
                        quad_put(found, both(both(line, losses), quad_at(unwon + at)))
                        quad_put(unwon + at, without(quad_at(unwon + at), quad_at(found)))
                        self.win(steps[index].formation, 64 * word, found, plies, stage)
        self.losses.any = False

    cdef void win(self, size_t lane, size_t first_row, const Bits* rows, int plies, int stage) noexcept nogil:
        cdef size_t words = self.attacker.movers.words
        cdef uint8_t places[256]
        cdef int total = list_places(rows, places)
        record(self.attacker.part.won.bits, words, lane, first_row, places, total)
        note(&self.wins, lane, first_row, places, total)
        if plies > self.attacker.part.longest:
            self.attacker.part.longest = plies
            self.attacker.part.longest_at = <uint64_t>(first_row + places[0]) << 32 | lane
        while stage:
            record(self.stages[lowest(stage)], words, lane, first_row, places, total)
            stage &= stage - 1

    cdef void suspect(self) noexcept nogil:
        """Marks where the defender has a step that leads to a new win."""
        cdef const Ranks* movers = self.defender.movers
        cdef Step steps[MAX_STEPS]
        cdef size_t row
        cdef int index
        for row in range(movers.size):
            if self.wins.rows[row]:
                for index in range(list_steps(movers, row, steps)):
                    self.suspects.rows[steps[index].formation] |= self.wins.rows[row]
                self.wins.rows[row] = 0

    cdef void defend(self) noexcept nogil:
        """Of the suspects, those are lost in which every step leads to a win."""
        cdef const Ranks* movers = self.defender.movers
        cdef const Bits* vacant = self.defender.waiters.vacant
        cdef const Bits* won = self.attacker.part.won.bits
        cdef Bits* unsafe = self.defender.unsafe.bits
        cdef size_t row, word, words = self.defender.waiters.words
        cdef Step steps[MAX_STEPS]
        cdef uint8_t places[256]
        cdef Bits found[4]
        cdef Quad left, line = quad_of(0)
        cdef Stretches changed
        cdef int index, total, losses
        for row in range(movers.size):
            changed, total = take_changes(&self.suspects, row), -1
            while next_quad(&changed, words):
                word = changed.word
                left = within_row(unsafe + row * words, word, words)
                if not has_any(left):
                    continue
                if total < 0:
                    total = list_steps(movers, row, steps)
                for index in range(total):
                    line = clear_line(line, &steps[index], vacant + word, words)
                    left = without(left, without(line, quad_at(won + steps[index].formation * words + word)))
                    if index % 4 == 3 and not has_any(left):
                        break
                if has_any(left):
                    quad_put(found, left)
                    quad_put(unsafe + row * words + word, without(quad_at(unsafe + row * words + word), left))
                    losses = list_places(found, places)
                    record(self.defender.part.lost.bits, movers.words, row, 64 * word, places, losses)
                    note(&self.losses, row, 64 * word, places, losses)
