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

struct relay_terms {
    uint64_t limit; /* Whatever the inside sends after so many bytes is dropped. */
    /* If set, it passes on what the outside sends, a piece for each call, until it clears itself or fails. */
    bool (*take_answer)(struct relay_terms *terms, int inside, int outside);
    bool may_upgrade;
};

/* The caller closes both. */
void relay_run(int inside, int outside, struct relay_terms terms, struct relay_gauge *gauge);
