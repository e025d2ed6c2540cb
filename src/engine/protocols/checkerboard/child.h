/* The engine's process, as the plug-in sees it. No call here may overlap another. */
#ifndef CROWNHEAD_CHILD_H
#define CROWNHEAD_CHILD_H

#include "interface.h"

enum { LINE_BYTES = 16384 };

BOOL child_is_running(void);
/* Starts the program that crownhead.ini beside `plugin` names, or else the crownhead.exe beside it. */
BOOL child_start(const wchar_t *plugin);
void child_end(const char *why);
const char *child_trouble(void); /* why it is not running */
void child_send(const char *format, ...);
const char *child_read_line(void); /* or NULL if none has arrived; it never waits */

#endif
