/* Records denials, and asks whether to lift them. */
#pragma once

#include "supervisor/place.h"

enum { WITNESS_MAX_DENIALS = 1000 };

/*
 * These return the call's reply: `refusal`, REPLY_SENT while a question is open, or REPLY_AGAIN once it is allowed.
 * The lock may have been let go meanwhile, so the handler does nothing but return it.
 */

/* Fills in the call and the program. */
long witness_denial(struct call *call, struct denial denial, bool may_grant, long refusal);

/* `rule` denies the place. `outside_error` is what the call would have given without cordon. */
long witness_path(struct call *call, enum denial_op op, const struct place *place, const struct rule *rule,
                  int outside_error, long refusal);

/* For a connection that the gateway has refused, from a thread that can wait and has no lock. True if it is allowed. */
bool witness_without_call(struct supervisor *supervisor, struct denial denial);
