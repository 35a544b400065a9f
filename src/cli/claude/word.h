/* Reads one word of a shell command, if nothing in it would be expanded. */
#pragma once

#include "base/arena.h"

/* Gives the word without its quotes, and moves past it and the spaces after it. NULL if there is no such word. */
char *word_read(struct arena *arena, const char **cursor);
