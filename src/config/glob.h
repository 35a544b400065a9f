/* Finds the files that match patterns. Patterns that start in the same directory share one walk. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

struct glob_pattern {
    const char *base; /* A canonical directory. */
    const char *pattern;
    const void *owner;
};

typedef LIST_OF(struct glob_pattern) glob_patterns;

struct glob_match {
    const char *path; /* It may pass through symlinks, though `**` itself follows none. */
    const void *owner;
    bool unlisted; /* Not a match, but a directory that could not be listed and may hold some. */
};

typedef LIST_OF(struct glob_match) glob_matches;

/* Fails, with errno, only when memory or descriptors run out. */
int glob_find(struct arena *arena, const glob_patterns *patterns, glob_matches *out);
