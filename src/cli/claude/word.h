/* Reads the words of a shell command. */
#pragma once

#include "base/arena.h"

/* Gives the word without its quotes, and moves past it and the spaces after it. NULL if it would be expanded. */
char *word_read(struct arena *arena, const char **cursor);
/* Takes any word as it stands, and moves past the one byte that ends it. NULL if it is empty. */
char *word_read_literal(struct arena *arena, const char **cursor);
