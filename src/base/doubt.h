/*
 * Failures that say nothing about a file: a shortage, a fault of the disk, a mount that does not answer. Most callers
 * take any failure to look for "absent", which would drop a protection. So the helpers of base note these here, and
 * whoever makes rules of what was seen checks that there have been none.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Notes errno if the result is negative, and passes the result on. `path` may be NULL. */
ssize_t doubt_note(ssize_t result, const char *path);
/* How many this thread has noted. */
unsigned doubt_count(void);
/* The start of the latest one's path, or "". */
const char *doubt_path(void);
/* For a caller that is safe without the files that it could not see. A shortage stands. */
void doubt_dismiss(unsigned count_before);
/* Fails if there have been more since. */
int doubt_check(unsigned count_before, struct cordon_error *err);
