"""Depth-first proof-number search (Nagai, 2002): whether one side, the attacker, wins under the game's draw rules.

The draw counts are part of a position's key, so a proof holds wherever its position turns up. The evaluation only
guesses how hard a new position will be, and no answer rests on it.
"""
cimport cython
from libc.math cimport exp
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from engine._alphabeta.oracle cimport Oracle, OracleSource
from engine._alphabeta.score cimport DECISIVE, NO_SCORE, PROVEN, WIN, WIN_WITH_DISTANCE
from engine._alphabeta.thread cimport Signals, says_stop
from engine._alphabeta.worker cimport Control
from engine._bitboard cimport legal_moves
from engine._board cimport BoardCore, Move as BoardMove
from engine._moves.position cimport MAX_MOVES, TOO_MANY_MOVES, Move, Position
from engine._network.evaluator cimport Evaluator
from engine._network.layout cimport Accumulator, Network, clear_accumulator, logit_of
from engine._platform.intrinsics cimport Bits, count, highest, prefer_huge_pages, release, reserve
from engine._rules cimport LOST, PLAYING, WON, Rules, State, advance, key_with_counts, verdict_without_history
from engine.solver._findings cimport (
    BUCKET_WORDS,
    IMPOSSIBLE,
    MAX_LENGTH,
    Finding,
    Findings,
    is_settled,
    prepare_to_recall,
    recall,
    remember,
)

cdef enum:
    MAX_LINE = 160  # plies; the frames must fit a stack of 64 KB
    LINE_MOVES = 4 * MAX_MOVES  # in all the lists of a line
    UNMEASURED_LENGTH = 40  # stands for a win of the tables that has no distance to the end
    LIKELY_PROOF = 20  # the work that is guessed for a likely win of the tables
    MOST_GUESSED = 1 << 24
    MARKS = 1 << 16
    POLL_NODES = 1024

cdef struct Child:
    uint64_t key
    Finding finding

cdef struct Shared:  # by the threads
    Rules rules
    Oracle oracle
    const Network* network
    Findings findings
    int attacker
    uint8_t occupied[MARKS]  # by key: a thread is at work there. A wrong mark only changes the order of the work.

cdef struct Thread:
    Accumulator accumulator  # first, for its alignment
    Shared* shared
    const Signals* signals
    State* root  # after the game's earlier states, and with room for a line
    uint64_t nodes
    uint64_t node_limit
    uint64_t next_poll
    bint aborted
    Move moves[LINE_MOVES + 2 * MAX_MOVES]
    Child children[LINE_MOVES + MAX_MOVES]  # in step with the moves


cdef inline Finding proof_of(int length) noexcept nogil:
    return Finding(0, IMPOSSIBLE, min(length, <int>MAX_LENGTH), 0, False)


cdef inline Finding disproof_of(bint is_doubtful) noexcept nogil:
    return Finding(IMPOSSIBLE, 0, 0, 0, is_doubtful)


cdef inline uint32_t to_succeed(const Finding* finding, bint attacking) noexcept nogil:
    """The work that is left for a side: to prove the win if it attacks, and to disprove it if it defends."""
    return finding.proof if attacking else finding.disproof


cdef Finding combined(const Child* children, int total, bint attacking) noexcept nogil:
    """The side to move needs one of its moves to succeed, and the other side needs all of them to fail."""
    cdef uint64_t one = IMPOSSIBLE, every = 0, hardest = 0
    cdef int index, shortest = MAX_LENGTH, longest = 0
    cdef bint any_doubtful = False, all_doubtful = True
    cdef const Finding* finding
    for index in range(total):
        finding = &children[index].finding
        one = min(one, to_succeed(finding, attacking))
        every += to_succeed(finding, not attacking)
        hardest = max(hardest, to_succeed(finding, not attacking))
        if finding.proof == 0:
            shortest, longest = min(shortest, finding.length), max(longest, finding.length)
        elif finding.disproof == 0:
            any_doubtful, all_doubtful = any_doubtful | finding.is_doubtful, all_doubtful & finding.is_doubtful
    if one == 0:
        return proof_of(shortest + 1) if attacking else disproof_of(all_doubtful)
    if every == 0:
        return disproof_of(any_doubtful) if attacking else proof_of(longest + 1)
    if not attacking:  # The proofs against different defences have much in common.
        every -= (every - hardest) // 5
    every = min(every, <uint64_t>IMPOSSIBLE - 1)
    return Finding(one, every, 0, 0, False) if attacking else Finding(every, one, 0, 0, False)


cdef bint repeats(const Thread* thread, const State* state, Finding* finding) noexcept nogil:
    """A win never needs to go round in a circle, and may not come to a position that the game has had too often."""
    cdef const Rules* rules = &thread.shared.rules
    cdef int back, times = 1
    cdef bint is_circle = False
    for back in range(4, state.counters.reversible + 1, 2):
        if (state - back).key == state.key:
            times += state - back <= thread.root
            is_circle |= state - back >= thread.root
    if rules.repetition_draws and times >= rules.repetitions:
        finding[0] = disproof_of(False)
        return True
    if is_circle:
        finding[0] = disproof_of(True)
    return is_circle


cdef inline uint32_t work_of(double estimate) noexcept nogil:
    return 1 + <uint32_t>min(estimate, <double>MOST_GUESSED)


cdef Finding guess(Thread* thread, const State* state, bint attacking) noexcept nogil:
    """A win is the harder to prove the worse the evaluation, and the more pieces, kings and moves the defender has.

    The numbers were fitted to the nodes that composed problems and won endings take.
    """
    cdef const Network* network = thread.shared.network
    cdef const Position* position = &state.position
    cdef Bits attackers = position.own if attacking else position.foe
    cdef Bits defenders = position.foe if attacking else position.own
    cdef int score = network.evaluate(network, &thread.accumulator, position, state - thread.root)
    cdef int steps = thread.shared.rules.generator.count_steps(position)
    cdef double logit = logit_of(network, score if attacking else -score)
    cdef double proof = 0.4 * (count(defenders) + count(defenders & position.kings)) - 0.5 * max(-4.0, min(logit, 9.5))
    cdef double disproof = 0.15 * count(attackers) + 0.7 * max(-8.0, min(logit, 6.0))
    return Finding(
        work_of(80 * exp(proof) * (2 if attacking else steps)),
        work_of(4 * exp(disproof) * (steps if attacking else 1)),
        0, 0, False,
    )


cdef bint ask_tables(Thread* thread, const State* state, Move* moves, Finding* finding) noexcept nogil:
    """A win that they call only likely has still to be proven, move by move, against the draw counts."""
    cdef const Oracle* oracle = &thread.shared.oracle
    cdef int score = NO_SCORE
    if count(state.position.own | state.position.foe) <= oracle.max_pieces:
        score = oracle.probe(oracle.context, &thread.shared.rules, state, moves)
    if score == NO_SCORE:
        return False
    score = score if state.position.side == thread.shared.attacker else -score
    if score >= PROVEN:
        finding[0] = proof_of(WIN - score if score >= WIN_WITH_DISTANCE else UNMEASURED_LENGTH)
    elif score >= DECISIVE:
        finding[0] = Finding(LIKELY_PROOF, MOST_GUESSED, 0, 0, False)
    else:
        finding[0] = disproof_of(False)
    return True


cdef inline bint is_out_of_room(const Thread* thread, const State* state, const Move* moves, int total) noexcept nogil:
    return total == TOO_MANY_MOVES or state - thread.root >= MAX_LINE or moves - thread.moves > LINE_MOVES


cdef Finding first_look(Thread* thread, State* state, Move* moves) noexcept nogil:
    """Plays out captures, since the evaluation knows nothing of them."""
    cdef const Rules* rules = &thread.shared.rules
    cdef bint attacking = state.position.side == thread.shared.attacker
    cdef int total, verdict = verdict_without_history(rules, state)
    cdef Finding finding
    thread.nodes += 1
    if verdict != PLAYING:
        return proof_of(0) if verdict == (WON if attacking else LOST) else disproof_of(False)
    if ask_tables(thread, state, moves, &finding):
        return finding
    total = rules.generator.captures(&state.position, moves)
    if is_out_of_room(thread, state, moves, total):
        return disproof_of(True)
    if not total:
        return guess(thread, state, attacking)
    return combined(expand(thread, state, moves, total), total, attacking)


cdef inline void poll(Thread* thread) noexcept nogil:
    if thread.nodes >= thread.next_poll:
        thread.next_poll = min(thread.nodes + POLL_NODES, thread.node_limit)
        thread.aborted = says_stop(thread.signals) or thread.nodes >= thread.node_limit


cdef Child* expand(Thread* thread, State* state, Move* moves, int total) noexcept nogil:
    cdef const Shared* shared = thread.shared
    cdef Child* children = thread.children + (moves - thread.moves)
    cdef Child* child
    cdef int index
    for index in range(total):
        advance(&shared.rules, state, &moves[index], state + 1)
        children[index].key = key_with_counts(&shared.rules, state + 1)
        prepare_to_recall(&shared.findings, children[index].key)
    for index in range(total):
        child = &children[index]
        advance(&shared.rules, state, &moves[index], state + 1)
        if repeats(thread, state + 1, &child.finding) or recall(&shared.findings, child.key, &child.finding):
            continue
        poll(thread)
        if thread.aborted:  # Captures alone can branch for longer than any limit.
            child.finding = Finding(1, 1, 0, 0, False)
            continue
        child.finding = first_look(thread, state + 1, moves + total)
        remember(&shared.findings, child.key, &child.finding)
    return children


cdef int most_promising(
    const Shared* shared, const Child* children, int total, bint attacking, uint64_t* runner_up
) noexcept nogil:
    """Threads spread out, since a move that another is at work on seems harder (Kaneko, 2010)."""
    cdef uint64_t work, least = <uint64_t>1 << 40
    cdef int index, best = 0
    runner_up[0] = least
    for index in range(total):
        if is_settled(&children[index].finding):
            continue
        work = to_succeed(&children[index].finding, attacking)
        work <<= shared.occupied[children[index].key % MARKS]
        runner_up[0] = min(runner_up[0], max(work, least))
        if work < least:
            best, least = index, work
    return best


cdef Finding search_moves(
    Thread* thread, State* state, Move* moves, int total, uint64_t own_limit, uint64_t other_limit
) noexcept nogil:
    """Works until the position is settled, or the work left for the side to move or the other reaches its limit."""
    cdef Shared* shared = thread.shared
    cdef bint attacking = state.position.side == shared.attacker
    cdef Child* children = expand(thread, state, moves, total)
    cdef Child* child
    cdef Finding finding
    cdef uint64_t own, other, runner_up
    cdef int index
    while True:
        finding = combined(children, total, attacking)
        own, other = to_succeed(&finding, attacking), to_succeed(&finding, not attacking)
        if own >= own_limit or other >= other_limit or thread.aborted:
            return finding
        index = most_promising(shared, children, total, attacking, &runner_up)
        child = &children[index]
        # Staying a little past the runner-up saves coming and going (Pawlewicz and Lew, 2006).
        own = min(own_limit, 1 + runner_up + runner_up // 4)
        own = max(own, <uint64_t>to_succeed(&child.finding, attacking) + 1)
        other = other_limit - other + to_succeed(&child.finding, not attacking)
        advance(&shared.rules, state, &moves[index], state + 1)
        search(thread, state + 1, moves + total, child, min(other, <uint64_t>IMPOSSIBLE), own)
        for index in range(total):
            if not is_settled(&children[index].finding):
                recall(&shared.findings, children[index].key, &children[index].finding)


cdef void search(
    Thread* thread, State* state, Move* moves, Child* node, uint64_t own_limit, uint64_t other_limit
) noexcept nogil:
    cdef Shared* shared = thread.shared
    cdef uint64_t start = thread.nodes - (<uint64_t>1 << node.finding.effort)
    cdef int total = legal_moves(&shared.rules.generator, &state.position, moves)
    thread.nodes += 1
    poll(thread)
    if is_out_of_room(thread, state, moves, total):
        node.finding = disproof_of(True)
        return
    shared.occupied[node.key % MARKS] = 1
    node.finding = search_moves(thread, state, moves, total, own_limit, other_limit)
    shared.occupied[node.key % MARKS] = 0
    node.finding.effort = highest(thread.nodes - start)
    remember(&shared.findings, node.key, &node.finding)


@cython.final
cdef class ProofSearch:
    """Of whether `attacker` wins on one board. Any number of threads may `run` it at once."""
    cdef Shared* shared
    cdef size_t size
    cdef BoardCore board
    cdef Evaluator evaluator  # `shared` points into these two.
    cdef OracleSource oracle

    def __cinit__(
        self, BoardCore board not None, int attacker, Evaluator evaluator not None, OracleSource oracle, size_t hash_mb
    ):
        self.board, self.evaluator, self.oracle = board.copy(), evaluator, oracle
        self.size = max(hash_mb, <size_t>1) << 20
        self.shared = <Shared*>reserve(sizeof(Shared))
        if self.shared:
            self.shared.findings = Findings(<uint64_t*>reserve(self.size), self.size // (8 * BUCKET_WORDS))
        if not self.shared or not self.shared.findings.words:
            raise MemoryError(f"no memory for a proof search of {hash_mb} MB")
        prefer_huge_pages(self.shared.findings.words, self.size)
        self.shared.rules, self.shared.network, self.shared.attacker = board.rule_set.rules, evaluator.network, attacker
        if oracle is not None:
            self.shared.oracle = oracle.oracle

    def __dealloc__(self):
        if self.shared:
            release(self.shared.findings.words, self.size)
            release(self.shared, sizeof(Shared))

    def run(self, list moves not None, Control control not None, uint64_t node_limit):
        """Searches until one of the legal `moves` succeeds for the side to move, or all have failed.

        Returns the nodes, and for each move that is settled whether the attacker wins; None if that is in doubt.
        """
        cdef const State* root = self.board.state()
        cdef int index, total = len(moves), earlier = root.counters.reversible
        cdef size_t size = sizeof(Thread) + (earlier + MAX_LINE + 2) * sizeof(State)
        cdef Thread* thread
        cdef Finding* finding
        if not 0 < total <= MAX_MOVES or not set(moves) <= set(self.board.legal_moves):
            raise ValueError("a proof search needs some legal moves")
        thread = <Thread*>reserve(size)
        if not thread:
            raise MemoryError("no memory for a proof search")
        try:
            thread.shared, thread.signals, thread.node_limit = self.shared, &control.signals, node_limit
            thread.root = <State*>(thread + 1) + earlier
            memcpy(thread.root - earlier, root - earlier, (earlier + 1) * sizeof(State))
            clear_accumulator(self.shared.network, &thread.accumulator)
            for index in range(total):
                thread.moves[index] = (<BoardMove?>moves[index]).move
            with nogil:
                search_moves(thread, thread.root, thread.moves, total, IMPOSSIBLE, IMPOSSIBLE)
            settled = {}
            for index in range(total):
                finding = &thread.children[index].finding
                if is_settled(finding):
                    settled[moves[index]] = None if finding.is_doubtful else finding.proof == 0
            return thread.nodes, settled
        finally:
            release(thread, size)

    def finding(self, BoardCore board not None):
        """Whether the attacker wins, a proof's length and the effort, if a later position is settled beyond doubt."""
        cdef Finding finding
        if not recall(&self.shared.findings, key_with_counts(&self.shared.rules, board.state()), &finding):
            return None
        if not is_settled(&finding) or finding.is_doubtful:
            return None
        return finding.proof == 0, finding.length, finding.effort
