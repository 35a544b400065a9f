/* The capabilities that a command has: none for a user, and for root only those over files. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Takes every other capability from the calling thread. Safe between fork and exec. */
int capability_reduce(bool with_bounding_set);
/* Lets the next program keep those over files, even as a user. */
int capability_keep_over_files(void);

/* These are about the first 32, which hold all that a command can have. Those not permitted are left out. */
uint32_t capability_effective(void);
int capability_set_effective(uint32_t wanted);
/* How many the kernel has. Once that is known, capability_reduce() leaves errno alone unless it fails. */
unsigned capability_count(void);
