/*
 * Programs confine themselves further with Landlock, and the deputy must not undo that. For each such domain it keeps
 * a thread under the same rule sets. A process's hard RLIMIT_LOCKS says which is its own: children inherit it, and
 * the filter keeps them from changing it.
 */
#pragma once

#include "supervisor/call.h"

struct domain;

/* Gives NULL for a caller with no domain of its own. Returns false if it has one that the deputy cannot enter. */
bool domain_of_caller(const struct call *call, struct domain **out);

/* Runs the function in that domain, which may be NULL, and waits for it. */
long domain_run(struct domain *domain, long (*run)(void *argument), void *argument);
