/* Between CheckerBoard's boards and moves, and the engine's text. */
#ifndef CROWNHEAD_NOTATION_H
#define CROWNHEAD_NOTATION_H

#include "interface.h"
#include "variant.h"

enum { FEN_BYTES = 256, HISTORY_BYTES = 4096, MAX_STEPS = HISTORY_BYTES / 4, STEPS_BYTES = 6 * MAX_STEPS + 1 };

static inline int engine_number(Place place) { return renumbered(square_at(place), variant->engine_numbering); }
static inline int gui_number(Place place) { return renumbered(square_at(place), variant->gui_numbering); }

void write_fen(Board board, int colour, char fen[FEN_BYTES]); /* for the engine */
BOOL read_fen(const char *text, Board board, int *colour);     /* from CheckerBoard */
/* Takes back the steps of a `set gamehist`, and writes them for the engine. FALSE if they do not lead here. */
BOOL take_back(Board board, int *colour, const char *history, char steps[STEPS_BYTES]);
/* The engine writes a move as its whole path. FALSE if the text is no move of a piece on this board. */
BOOL read_move(Board board, const char *text, Move *move);
int write_move(const Move *move, char *text); /* Returns the length. */
void make_move(Board board, const Move *move);

#endif
