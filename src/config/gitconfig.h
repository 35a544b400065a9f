/* Reads git's configuration syntax as git does. It follows no include and runs nothing. */
#pragma once

#include "base/arena.h"

enum { GITCONFIG_MAX_BYTES = 1 << 20 };

/* Where the deputy puts a checked config before renaming it into place. It is a guard, like `config`. */
#define GITCONFIG_STAGING "config.cordon-new"

struct gitconfig_entry {
    const char *key;   /* "section.name" or "section.subsection.name"; only the subsection keeps its case. */
    const char *value; /* NULL for a key with no `=`. */
};

typedef LIST_OF(struct gitconfig_entry) gitconfig;

/* These give -1 with errno, which is EINVAL for bad syntax. `out` keeps the entries before the fault. */
int gitconfig_parse(struct arena *arena, const char *bytes, size_t length, gitconfig *out);
int gitconfig_load(struct arena *arena, int dir_fd, const char *path, gitconfig *out);

/* The last value of the key, or NULL. */
const char *gitconfig_get(const gitconfig *config, const char *key);
