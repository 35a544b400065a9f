/* What RLIMIT_NPROC means for this user. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Found out by trial: the kernel exempts the host's root, whatever number it has in this namespace. */
bool headcount_binds(void);
/* The threads of this user that /proc shows. */
uint64_t headcount_now(void);
