/* A control group of the command's own, inside one that has been delegated to the user. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

#define CGROUP_MOUNT "/sys/fs/cgroup"

struct cgroup {
    const char *path; /* NULL if there is none, and the descriptors then mean nothing. */
    int fd, members_fd;
};

/* Having no delegated group is no error, unless CORDON_CGROUP names one that cannot be used. */
int cgroup_make(struct arena *arena, struct cgroup *out, struct cordon_error *err);
/* These two return false if the group lacks the controller. */
bool cgroup_limit_memory(const struct cgroup *group, uint64_t bytes);
bool cgroup_limit_processes(const struct cgroup *group, uint64_t count);
/* Moves the calling process in. Safe between fork and exec. */
int cgroup_join(const struct cgroup *group);

bool cgroup_ran_out_of_memory(const struct cgroup *group);
bool cgroup_refused_a_process(const struct cgroup *group);
void cgroup_remove(struct cgroup *group);
