/* The capabilities that a command has: none for a user, and for root only those over files. */
#pragma once

#include <stdbool.h>

/* Takes every other capability from the calling thread. Safe between fork and exec. */
int capability_reduce(bool with_bounding_set);
