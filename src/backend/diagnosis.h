/* Why a back end was refused on this host, and how to get it. */
#pragma once

#include "base/error.h"
#include "config/settings.h"

struct diagnosis {
    const char *cause; /* A stable name, such as "apparmor". */
    const char *explanation;
    const char *fix;
};

/* `failure` is what a trial of that back end gave. */
const struct diagnosis *diagnose(enum backend_id backend, const struct cordon_error *failure);
