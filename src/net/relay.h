/* Copies between two connections until both directions have ended. An end or a reset is passed on as what it is. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* What another thread may watch of the way out. */
struct relay_gauge {
    atomic_bool is_holding; /* Bytes have been read from the inside and not yet sent on. */
    atomic_uint_fast64_t sent;
};

#define RELAY_UNLIMITED UINT64_MAX

/* Whatever the inside sends after `limit` bytes is dropped. The caller closes both. */
void relay_run(int inside, int outside, uint64_t limit, struct relay_gauge *gauge);
