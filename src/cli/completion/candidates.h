/* What may stand at the end of a command line. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

/* What the shell should offer too. */
enum shell_names { NAMES_NONE, NAMES_FILES, NAMES_DIRECTORIES, NAMES_PROGRAMS };

struct candidates {
    enum shell_names names;
    bool is_joined;    /* They are for what follows "--option=". */
    struct text lines; /* Each is a word that needs no quoting, perhaps with a tab and its meaning. */
};

/* `words` follow "cordon" and end in NULL. The last, which must exist, is the one being typed. */
void candidates_find(struct arena *arena, char *const *words, struct candidates *out);
