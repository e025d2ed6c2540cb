/* The reply to `get movelist`, from which CheckerBoard takes every move: a click's, a saved game's and the engine's.
   No call here may overlap another. */
#ifndef CROWNHEAD_MOVELIST_H
#define CROWNHEAD_MOVELIST_H

#include "notation.h"

enum { LIST_MOVES = 28 }; /* More would overrun CheckerBoard's stack. */

/* The last list, if it could not hold every legal move, and what CheckerBoard will then make of a search. */
typedef struct {
    Move moves[LIST_MOVES];
    int size;
    BOOL is_binding; /* It takes only one of these moves. Or else it records whatever getmove describes. */
} Page;

void write_move_list(Board board, int colour, Move *moves, int total, char reply[REPLY_BYTES]);
/* For when the engine cannot say what is legal. */
void write_unplayable_list(char reply[REPLY_BYTES]);
Page page_shown(Board board, int colour); /* empty, unless this position needed one */

#endif
