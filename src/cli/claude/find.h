/* Finds the files that Claude Code looks for in a directory. */
#pragma once

#include "base/arena.h"

/*
 * Adds the paths that exist and match, as they are spelt through any symlinks. A component of the pattern is a name, or
 * `*` for every entry. Fails with E2BIG if there are too many to check for each call, or else with ENOMEM.
 */
int find_matches(struct arena *arena, const char *directory, const char *pattern, string_list *out);
