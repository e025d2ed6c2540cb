/* The game that this copy of the plug-in plays. */
#ifndef CROWNHEAD_VARIANT_H
#define CROWNHEAD_VARIANT_H

#include <stdbool.h>

typedef struct {
    const char *name, *title;
    int game_type, no_progress_moves;
    bool is_native; /* CheckerBoard knows the rules itself. */
    bool crowns_in_passing;
    int engine_numbering, gui_numbering; /* for `renumbered` */
    int list_offset;                     /* to add to each square in a move list */
} Variant;

extern const Variant *variant;

/* Between the squares of interface.h and a numbering, either way. Each numbering is a reflection, so it flips bits. */
static inline int renumbered(int square, int numbering) { return ((square - 1) ^ numbering) + 1; }

#endif
