"""Settles the positions of a part that have a capture.

A side's other pieces can only stand in the way of the one that captures. So the chains are found once for a row, as if
that piece were alone, and each is then played in all the lanes that leave its path clear.
"""
cimport cython
from libc.stdint cimport int8_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset

from engine._bitboard cimport Geometry
from engine._moves.position cimport WHITE, Traits
from engine._platform.intrinsics cimport Bits, bit, count, highest, lowest
from engine._platform.quad cimport raise_sixteen
from engine.endgame._index cimport Layout, king_rank, placing_of, turned
from engine.endgame.building._formations cimport KingSets, Ranks, find_positions, pieces_of
from engine.endgame.building._part cimport Part, Results
from engine.endgame.building._planes cimport Plane

cdef enum:
    OWN_GROUPS = 91  # after a capture: the same, or else by the row that a man leaves and the one that it reaches

cdef struct Chain:
    Bits captured
    Bits path  # what the mover's other pieces must leave clear, the origin and the target included
    uint32_t longer  # in the list: the first of the chains that go on from its last victim,
    uint32_t end  # and their end; none where a rank decides
    uint16_t rank  # only the highest is legal
    uint8_t origin
    uint8_t target
    bint by_king
    bint is_king  # afterwards

cdef struct Source:  # the Results of one part
    const Bits* codes
    size_t words
    const Bits* late_rows  # or NULL

cdef struct Recent:
    Bits captured
    size_t row
    const Bits* codes

cdef struct Lanes:  # how a chain maps the sets of kings among one placing of the men
    const Bits* others  # the kings that take no part
    const uint32_t* before  # by those: the number of the whole set; NULL if it is theirs
    const uint32_t* after
    uint32_t total


cdef inline int rank_of(const Traits* traits, Bits captured, Bits kings, bint by_king, int order) noexcept nogil:
    """As `capture_rank` orders them, in 14 bits."""
    cdef int value = count(captured) if traits.majority_capture else 0
    if traits.weighs_kings:
        value = 100 * value + 99 * count(captured & kings)
    if traits.king_takes_first:
        value = 2 * value + by_king
    if traits.takes_most_kings:
        value = 8 * value + count(captured & kings)
    return value << 7 | order if traits.takes_kings_soonest else value


cdef inline void raise_tag(uint16_t* best, int tag, const Bits* codes, size_t at, Bits blockers) noexcept nogil:
    tag |= (<const uint8_t*>codes)[at >> 2] >> 2 * (at & 3) & 3
    best[0] = max(<int>best[0], tag & -<int>(blockers == 0))


cdef inline void play_chain(
    Lanes lanes, const uint32_t* before, const uint32_t* after, Bits path, int tag, const Bits* codes, size_t start,
    size_t reach, uint16_t* tags
) noexcept nogil:
    cdef uint32_t number
    cdef size_t at
    for number in range(lanes.total):
        at = (start + (after[number] if after else number)) & reach
        raise_tag(tags + (before[number] if before else number), tag, codes, at, lanes.others[number] & path)


cdef inline void play_in_order(
    Lanes lanes, Bits path, int tag, const Bits* codes, size_t start, uint16_t* tags
) noexcept nogil:
    """A man's chain leaves the kings' numbers alone, so it takes sixteen lanes at once."""
    cdef uint32_t number, first = 0
    cdef uint64_t ahead
    while first + 16 <= lanes.total:
        memcpy(&ahead, <const uint8_t*>codes + ((start + first) >> 2), 8)
        raise_sixteen(tags + first, tag, ahead >> 2 * ((start + first) & 3), lanes.others + first, path)
        first += 16
    for number in range(first, lanes.total):
        raise_tag(tags + number, tag, codes, start + number, lanes.others[number] & path)


cdef inline Bits gather(const uint64_t* tags, int digit) noexcept nogil:
    """One binary digit of each of 64 tags."""
    cdef Bits quarter, found = 0
    cdef int at, word
    for at in range(4):
        quarter = 0
        for word in range(4):
            quarter |= (tags[4 * at + word] >> digit & 0x0001000100010001ULL) << 4 * word
        found |= (quarter * 0x0001000200040008ULL) >> 48 << 16 * at
    return found


@cython.final
cdef class Captures:
    """`results_of(rows, kings, foe_rows, foe_kings)` gives the Results for the groups that a capture leaves."""
    cdef Part part
    cdef const Ranks* movers
    cdef const Ranks* waiters
    cdef const Traits* traits
    cdef object results_of
    cdef list held
    cdef readonly bint met_late
    cdef Bits* swayed  # the part's
    cdef Plane sources  # by which men are taken and how many kings, and then by OWN_GROUPS
    cdef Plane tags  # by lane: 4 * the rank of the best capture so far + its result
    cdef Plane positions
    cdef Bits ending  # the result of taking the last piece
    cdef Bits crown_row
    cdef Bits full_rows  # of the mover's men
    cdef int directions
    cdef Bits exposed[8]  # by direction: the squares that can be jumped
    cdef Bits before_men[8]  # those that a man of the group can jump
    cdef Bits in_sight[2][64]  # where a man or a king on a square looks for a victim
    cdef Bits foes, foe_kings
    cdef Bits own_view_men, own_view_kings  # the same pieces, as their own side sees them
    cdef const Geometry* geometry
    cdef KingSets crowned  # the sets with one king more, if a man can become one
    cdef size_t row
    cdef Recent recent[32]
    cdef Chain* chains
    cdef uint32_t total, room
    cdef int origin  # of the chain in hand
    cdef bint by_king

    def __cinit__(self, Part part not None, KingSets crowned, results_of):
        self.part, self.results_of, self.held = part, results_of, []
        self.movers, self.waiters, self.traits = &part.movers.ranks, &part.waiters.ranks, part.movers.ranks.traits
        foes = part.waiters.group
        self.sources = Plane(part.ledger, (foes.kings + 1 << len(foes.rows)) * OWN_GROUPS, 3)
        self.tags, self.positions = Plane(part.ledger, 16, self.movers.words), Plane(part.ledger, 1, self.movers.words)
        self.ending = 1 if part.movers.indexer.rules.no_move_wins else 3
        self.geometry, self.crowned = part.movers.indexer.rules.generator.geometry, crowned
        self.crown_row = self.geometry.crown_row[<int>WHITE]
        self.directions = 8 if self.traits.captures_orthogonally else 4
        self.survey()

    def __dealloc__(self):
        free(self.chains)

    def settle(self, bint only_after_crowning, Part unhurried):
        """Leaves the values of the quiet positions as they are, and clears what is no position.

        With `only_after_crowning` it passes over the rows that no man can have made by being crowned. From the part as
        solved with no count, if that is given, it copies the rows that lead to nothing late.
        """
        cdef size_t row
        cdef Bits kings
        cdef bint copies = unhurried is not None
        if copies:
            self.part.check_solution(unhurried)
        self.part.quiet, self.part.swayed = self.part.blank(), Plane(self.part.ledger, 1, self.waiters.words)
        self.swayed = self.part.swayed.bits
        with nogil:
            for row in range(self.waiters.size):
                kings = self.waiters.kings[row % self.waiters.king_sets]
                if copies and not unhurried.swayed.bits[row // 64] & bit(row % 64):
                    self.copy_row(row, unhurried)
                elif kings & self.crown_row or not only_after_crowning:
                    self.settle_row(row, pieces_of(self.waiters, row), kings)

    cdef void copy_row(self, size_t row, Part source) noexcept nogil:
        cdef size_t at
        for at in range(row * self.movers.words, (row + 1) * self.movers.words):
            self.part.quiet.bits[at] = source.quiet.bits[at]
            self.part.won.bits[at] = source.won.bits[at] & ~source.quiet.bits[at]
            self.part.lost.bits[at] = source.lost.bits[at] & ~source.quiet.bits[at]

    cdef int settle_row(self, size_t row, Bits pieces, Bits kings) except -1 nogil:
        cdef size_t word, words = self.movers.words
        cdef Bits* won = self.part.won.bits + row * words
        cdef Bits* lost = self.part.lost.bits + row * words
        cdef Bits* quiet = self.part.quiet.bits + row * words
        cdef Bits low, high
        cdef uint32_t index
        if not pieces:
            memset(won, 0, 8 * words)
            memset(lost, 0, 8 * words)
            return 0
        self.foes, self.foe_kings = turned(self.movers.layout, pieces), turned(self.movers.layout, kings)
        self.own_view_men, self.own_view_kings, self.row, self.total = pieces ^ kings, kings, row, 0
        if not (self.traits.crowning_wins and kings | self.movers.kings[0]):
            self.list_chains(False)
            if self.movers.other_sets:
                self.list_chains(True)
        for index in range(self.total):
            if not self.overfills_row(&self.chains[index]):
                self.play(&self.chains[index])
        find_positions(self.movers, pieces, self.positions.bits)
        for word in range(words):
            low = high = 0
            if self.positions.bits[word]:
                low = gather(self.tags.bits + 16 * word, 0) & self.positions.bits[word]
                high = gather(self.tags.bits + 16 * word, 1) & self.positions.bits[word]
            quiet[word] = self.positions.bits[word] & ~(low | high)
            won[word], lost[word] = won[word] & quiet[word] | low & high, lost[word] & quiet[word] | low & ~high
        memset(self.tags.bits, 0, 128 * words)
        return 0

    cdef inline int list_chains(self, bint by_king) except -1 nogil:
        """Goes out from the victims, since most squares have none in sight."""
        cdef const int8_t* behind
        cdef Bits victims, path, prey = self.foes & ~self.foe_kings if self.traits.men_spare_kings else self.foes
        cdef bint flies = by_king & self.traits.flying_kings
        cdef int victim, direction, origin
        self.by_king = by_king
        for direction in range(self.directions):
            victims = self.foes & self.exposed[direction] if by_king else prey & self.before_men[direction]
            behind = self.movers.neighbours[direction ^ 2]
            while victims:
                victim = lowest(victims)
                victims &= victims - 1
                if self.foes & bit(self.movers.neighbours[direction][victim]):
                    continue
                origin, path = behind[victim], 0
                while origin >= 0 and not self.foes & bit(origin):
                    self.origin, path = origin, path | bit(origin)
                    self.jump(victim, direction, path, 0, by_king, 0)
                    origin = behind[origin] if flies else -1
        return 0

    cdef int jump(self, int victim, int direction, Bits path, Bits captured, bint is_king, int order) except -1 nogil:
        """Lists the chains that take this piece next: first those that end behind it, and then the longer ones."""
        cdef const Traits* traits = self.traits
        cdef const int8_t* beyond = self.movers.neighbours[direction]
        cdef Bits obstacles = self.foes & ~captured if traits.removes_at_once else self.foes, passed = path
        cdef bint flies = is_king & traits.flying_kings, takes_king = self.foe_kings >> victim & 1, is_crowned
        cdef uint32_t index, last, first = self.total
        cdef int value, barred = 1 << (direction ^ 2), landing = beyond[victim]
        order |= (64 >> count(captured)) * takes_king
        captured |= bit(victim)
        value = rank_of(traits, captured, self.foe_kings, self.by_king, order)
        while landing >= 0 and not obstacles & bit(landing):
            passed |= bit(landing)
            if self.total == self.room:
                self.grow()
            is_crowned = is_king | self.crown_row >> landing & 1
            self.chains[self.total] = Chain(
                captured, passed, 0, 0, value, self.origin, landing, self.by_king, is_crowned
            )
            self.total += 1
            landing = beyond[landing] if flies and not (takes_king and traits.stops_behind_king) else -1
        last, landing = self.total, beyond[victim]
        while landing >= 0 and not obstacles & bit(landing):
            path |= bit(landing)
            is_king |= traits.crowns_in_passing & self.crown_row >> landing & 1
            if self.in_sight[is_king][landing] & (self.foes ^ captured):
                self.go_on(landing, barred, path, captured, is_king, order)
            landing, barred = beyond[landing] if flies else -1, barred | 1 << direction
        if not traits.majority_capture and last != self.total:
            for index in range(first, last):
                self.chains[index].longer, self.chains[index].end = last, self.total
        return 0

    cdef inline int go_on(
        self, int square, int barred, Bits path, Bits captured, bint is_king, int order
    ) except -1 nogil:
        """`barred` has a bit for each direction not to look in."""
        cdef Bits ray, before, prey = self.foes ^ captured
        cdef Bits obstacles = prey if self.traits.removes_at_once else self.foes
        cdef int direction, victim
        prey &= self.in_sight[is_king][square]
        if self.traits.men_spare_kings and not is_king:
            prey &= ~self.foe_kings
        for direction in range(self.directions):
            ray = self.geometry.rays[direction][square]
            if ray & prey and not barred >> direction & 1:
                victim = highest(ray & obstacles) if direction & 2 else lowest(ray & obstacles)
                if prey & self.exposed[direction] & bit(victim):
                    before = ray & self.geometry.rays[direction ^ 2][victim]
                    self.jump(victim, direction, path | before, captured, is_king, order)
        return 0

    cdef void survey(self) noexcept:
        """Fills the masks that say where captures can be."""
        cdef const Traits* traits = self.traits
        cdef Bits ray, men = 0
        cdef uint32_t placing
        cdef int direction, square, victim
        cdef bint is_forward
        self.full_rows = ~<Bits>0
        for placing in range(self.movers.placings):
            men |= self.movers.men[placing]
            self.full_rows &= self.movers.men[placing]
        for direction in range(self.directions):
            is_forward = direction != 1 if traits.orthogonal else direction >= 2
            for square in range(64):
                victim = self.movers.neighbours[direction][square]
                if victim < 0 or self.movers.neighbours[direction][victim] < 0:
                    continue
                self.exposed[direction] |= bit(victim)
                ray = self.geometry.rays[direction][square]
                self.in_sight[1][square] |= ray if traits.flying_kings else bit(victim)
                if is_forward or traits.men_capture_backwards:
                    self.in_sight[0][square] |= bit(victim)
                    self.before_men[direction] |= bit(victim) * (men >> square & 1)

    cdef int grow(self) except -1 with gil:
        cdef void* grown = realloc(self.chains, (2 * self.room + 256) * sizeof(Chain))
        if not grown:
            raise MemoryError("no memory to list the captures of an ending")
        self.chains, self.room = <Chain*>grown, 2 * self.room + 256
        return 0

    cdef inline bint overfills_row(self, const Chain* chain) noexcept nogil:
        """No lane allows such a chain, and the part that it would lead to does not exist."""
        if chain.is_king or not self.full_rows & bit(chain.target):
            return False
        return self.movers.layout.rows[chain.origin] != self.movers.layout.rows[chain.target]

    cdef int play(self, const Chain* chain) except -1 nogil:
        cdef const Ranks* movers = self.movers
        cdef const Layout* layout = movers.layout
        cdef Bits men, origin = bit(chain.origin), path = chain.path
        cdef Bits landed = 0 if chain.is_king else bit(chain.target)
        cdef Bits own_men = 0 if chain.by_king else origin, barred = path | self.foes
        cdef const Bits* codes = self.kings_codes_after(chain) if chain.by_king else self.codes_after(chain)
        cdef size_t start, reach = 0 if codes == &self.ending else ~<size_t>0
        cdef uint32_t placing, sets_after = movers.king_sets
        cdef uint16_t* tags
        cdef int tag = 4 * chain.rank
        cdef Lanes lanes = Lanes(movers.kings, NULL, NULL, movers.king_sets)
        if chain.by_king:
            lanes = Lanes(
                movers.other_kings, movers.with_king + <size_t>chain.origin * movers.other_sets,
                movers.with_king + <size_t>chain.target * movers.other_sets, movers.other_sets,
            )
        elif chain.is_king:
            lanes.after = <const uint32_t*>self.crowned.with_king.bits + <size_t>chain.target * movers.king_sets
            sets_after = self.crowned.sets.words
        if chain.by_king and movers.other_sets == 1 and chain.longer == chain.end:  # The men are the only others.
            tags = <uint16_t*>self.tags.bits + lanes.before[0]
            for placing in range(movers.placings):
                start = <size_t>placing * sets_after
                raise_tag(tags + start, tag, codes, (start + lanes.after[0]) & reach, movers.men[placing] & path)
            return 0
        for placing in range(movers.placings):
            men = movers.men[placing]
            if men & barred != own_men:
                continue
            start = placing if chain.by_king else placing_of(layout, men ^ origin | landed).number
            start *= sets_after
            tags = <uint16_t*>self.tags.bits + <size_t>placing * movers.king_sets
            if chain.longer != chain.end:
                self.play_if_ended(chain, lanes, men ^ own_men, codes, start, reach, tags)
            elif lanes.before:
                play_chain(lanes, lanes.before, lanes.after, path, tag, codes, start, reach, tags)
            elif lanes.after or not reach:
                play_chain(lanes, NULL, lanes.after, path, tag, codes, start, reach, tags)
            else:
                play_in_order(lanes, path, tag, codes, start, tags)
        return 0

    cdef void play_if_ended(
        self, const Chain* chain, Lanes lanes, Bits men, const Bits* codes, size_t start, size_t reach, uint16_t* tags
    ) noexcept nogil:
        """A chain that could go on, in the lanes where the mover's own pieces bar every way to do so."""
        cdef uint32_t number, index, lane
        cdef Bits others
        cdef size_t at
        cdef uint32_t first = chain.longer
        while first < chain.end and men & self.chains[first].path:
            first += 1
        cdef Bits onward = self.chains[first].path & ~chain.path if first < chain.end else 0
        for number in range(lanes.total):
            others, index = men | lanes.others[number], first
            if onward and not others & onward:
                continue
            while index < chain.end and others & self.chains[index].path:
                index += 1
            if index == chain.end:
                at = (start + (lanes.after[number] if lanes.after else number)) & reach
                lane = lanes.before[number] if lanes.before else number
                raise_tag(tags + lane, 4 * chain.rank, codes, at, others & chain.path)

    cdef inline const Bits* kings_codes_after(self, const Chain* chain) except NULL nogil:
        """A king's chains differ mostly in where they start and end, which leaves the row the same."""
        cdef Recent* recent = &self.recent[chain.captured * 0x9E3779B97F4A7C15ULL >> 59]
        if recent.captured != chain.captured or recent.row != self.row:
            recent[0] = Recent(chain.captured, self.row, self.codes_after(chain))
        return recent.codes

    cdef const Bits* codes_after(self, const Chain* chain) except NULL nogil:
        """The row of Results that the chain leads to."""
        cdef const Layout* layout = self.movers.layout
        cdef Bits captured = turned(layout, chain.captured), kings = self.own_view_kings & ~captured
        cdef Bits men = self.own_view_men
        cdef int own_group = 0, foe_group = count(captured & self.own_view_kings)
        cdef Source* source
        cdef size_t row
        if chain.captured == self.foes:
            return &self.ending
        while men:
            foe_group = 2 * foe_group + (captured >> lowest(men) & 1)
            men &= men - 1
        men = self.own_view_men & ~captured
        if not chain.by_king:
            own_group = 1 + 10 * layout.rows[chain.origin] + (9 if chain.is_king else layout.rows[chain.target])
        source = <Source*>self.sources.bits + foe_group * OWN_GROUPS + own_group
        if not source.codes:
            self.fetch(chain, men, count(kings), source)
        row = <size_t>placing_of(layout, men).number * layout.king_sets[count(kings)] + king_rank(layout, kings)
        if source.late_rows and source.late_rows[row // 64] & bit(row % 64):
            self.swayed[self.row // 64] |= bit(self.row % 64)
            self.met_late = True
        return source.codes + source.words * row

    cdef int fetch(self, const Chain* chain, Bits foe_men, int foe_kings, Source* source) except -1 with gil:
        cdef const Layout* layout = self.movers.layout
        cdef Results results
        rows, kings = list(self.part.movers.group.rows), self.part.movers.group.kings
        if not chain.by_king:
            rows.remove(layout.rows[chain.origin])
            rows += [] if chain.is_king else [layout.rows[chain.target]]
            kings += chain.is_king
        foe_rows = [layout.rows[square] for square in range(64) if foe_men & bit(square)]
        results = self.results_of(rows, kings, foe_rows, foe_kings)
        self.held.append(results)
        source[0] = Source(results.codes.bits, results.codes.words, NULL)
        if results.late_rows is not None:
            source.late_rows = results.late_rows.bits
        return 0
