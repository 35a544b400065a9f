/* Which processor a process starts on. All of it is only a hint, and safe between fork and exec. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

struct placement {
    bool is_held;
    cpu_set_t allowed;
};

/* Has the next child start on this processor, for a parent that is about to leave it. Each then releases itself. */
void placement_hold(struct placement *out);
void placement_release(const struct placement *placement);

/* Moves a new child off this processor, where it tends to queue behind its parent. It stays as free as it was. */
void placement_send_away(pid_t child);
