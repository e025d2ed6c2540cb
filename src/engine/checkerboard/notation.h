/* Between CheckerBoard's boards and moves, and the engine's text. */
#ifndef CROWNHEAD_NOTATION_H
#define CROWNHEAD_NOTATION_H

#include "interface.h"

enum { FEN_BYTES = 256, HISTORY_BYTES = 4096 };

/* How a variant's numbers differ from American's. Each change undoes itself. */
enum { AS_AMERICAN = 0, ROWS_MIRRORED = 3, ROWS_SWAPPED = 28 };
extern int engine_numbering;

static inline int renumbered(int square, int numbering) { return ((square - 1) ^ numbering) + 1; }

void write_fen(Board board, int colour, char fen[FEN_BYTES]);
/* Takes back the steps of a `set gamehist`, and says where in it they are listed. NULL if they do not lead here. */
const char *take_back(Board board, int *colour, const char *history);
/* The engine writes a move as its whole path. FALSE if the text is no move of a piece on this board. */
BOOL read_move(Board board, const char *text, BOOL crowns_in_passing, Move *move);
void make_move(Board board, const Move *move);

#endif
