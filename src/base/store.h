/* Files that cordon keeps for the user. These return -1 with errno. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/text.h"

/* Stored files are named by it, so it never changes. It does not resist collisions. */
uint64_t store_hash(const char *text);

enum { STORE_MAX_NAME_BYTES = 64 };

/* For what the user names: a letter or a digit, and then more of those and . _ - */
bool store_is_name(const char *name);

/* Makes the directories above `path`, for their owner alone. */
int store_make_parents(const char *path);

/* The new content is written under this fixed name first, so that a policy can guard it. */
#define STORE_NEW_SUFFIX ".cordon-new"

/* Others see the old content or the new, never a part. A file that exists keeps its mode and owner. Lock first. */
int store_replace(const char *path, const struct text *content, mode_t new_mode);

/* Locks the directory that holds `path` against other cordons, until the result is closed. */
int store_lock(const char *path);
