/* Holds a command and its descendants to their limits. With none set, each of these does nothing. */
#pragma once

#include <sys/resource.h>

#include "plan/plan.h"
#include "process/limits/cgroup.h"

enum limit_means { MEANS_NONE, MEANS_RLIMIT, MEANS_CGROUP };

struct limiter {
    enum limit_means means[LIMIT_COUNT];
    struct rlimit rlimits[LIMIT_COUNT];
    struct cgroup group;
};

const char *limit_means_name(enum limit_means means);
/* How this host would hold each limit. */
int limiter_survey(struct arena *arena, enum limit_means out[LIMIT_COUNT], struct cordon_error *err);

/* In cordon, before each attempt to launch. It may add to the plan's losses, and refuses under --require. */
int limiter_prepare(struct limiter *limiter, const struct settings *settings, struct plan *plan,
                    struct cordon_error *err);
/* In the command's process, before it is confined. It makes only system calls, and gives -1 with errno. */
int limiter_enter(const struct limiter *limiter);
/* The name of the limit that ended a command with this wait status, or NULL. */
const char *limiter_culprit(const struct limiter *limiter, int status);
/* Once no process is left. It may be called again. */
void limiter_release(struct limiter *limiter);
