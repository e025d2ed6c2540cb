from engine._alphabeta.selectivity cimport Node
from engine._alphabeta.thread cimport Thread
from engine._moves.position cimport Move

cdef int search_root_move(Thread* thread, const Node* root, const Move* move, int reduction, bint first) noexcept nogil
