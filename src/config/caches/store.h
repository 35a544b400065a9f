/*
 * Where private caches are kept. Each entry of the store has a symlink, `workspace`, which says whose it is, and
 * `files`, the only part that commands can write.
 */
#pragma once

#include <limits.h>
#include <stdint.h>

#include "policy/policy.h"

#define CACHES_STORE "caches-1"
#define CACHES_OWNER "workspace"
#define CACHES_FILES "files"

/* All of a repository has one entry, since a command in any part of it can write the rest. */
const char *caches_owner(const struct policy *policy);
/* NULL if memory runs out. */
const char *caches_entry(struct arena *arena, const char *store, const char *owner);

/* These return -1 with errno. */
int caches_read_owner(const char *entry, char out[PATH_MAX]);
int caches_make_entry(const char *entry, const char *owner);
int caches_make_files(const char *files); /* Or mends it. */

/* Unlocks it and each tool's directory, where a command has taken their modes away. Returns whether it can be used. */
bool caches_mend_files(const char *files);
