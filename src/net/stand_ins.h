/*
 * A lookup in the sandbox is answered with an address that stands in for the name, and leads nowhere. The verdict, and
 * any real lookup, wait for the connection. An address keeps its meaning as long as the table lasts.
 */
#pragma once

#include <stdatomic.h>

#include "policy/target.h"

/* Zeroed memory, which several processes may use at once. An address is where its name starts. */
struct stand_ins {
    atomic_uint used;
    char names[120 * 1024];
};

/* The sandbox has these two itself, or resolvers would take it to be offline. They stand for no name. */
extern const struct address stand_in_marks[2];

/* Gives false if the table is full. Names that are not known to the policy can fill only half of it. */
bool stand_in_for(struct stand_ins *table, const char *name, bool is_known, bool as_ipv6, struct address *out);
/* Gives the target the name that its address stands for, if any. */
void stand_in_reveal(const struct stand_ins *table, struct target *target);
