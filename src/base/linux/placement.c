/* Which processor a process starts on. */
#include "base/linux/placement.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* sched_getcpu() reads a word that the kernel does not keep up for a bare clone. */
static bool has_choice(cpu_set_t *allowed, unsigned *here)
{
    return sched_getaffinity(0, sizeof *allowed, allowed) == 0 && CPU_COUNT(allowed) > 1 &&
           syscall(SYS_getcpu, here, NULL, NULL) == 0;
}

/* If only a cpuset confined the caller, the process must follow that set when it grows. */
static void set_free(pid_t pid, const cpu_set_t *allowed)
{
    cpu_set_t set;

    memset(&set, 0xff, sizeof set);
    if (sched_setaffinity(pid, sizeof set, &set) < 0 || sched_getaffinity(pid, sizeof set, &set) < 0 ||
        !CPU_EQUAL(&set, allowed))
        sched_setaffinity(pid, sizeof *allowed, allowed);
}

void placement_hold(struct placement *out)
{
    cpu_set_t set;
    unsigned here;

    out->is_held = false;
    if (!has_choice(&out->allowed, &here))
        return;
    CPU_ZERO(&set);
    CPU_SET(here, &set);
    out->is_held = sched_setaffinity(0, sizeof set, &set) == 0;
}

void placement_release(const struct placement *placement)
{
    if (placement->is_held)
        set_free(0, &placement->allowed);
}

void placement_send_away(pid_t child)
{
    cpu_set_t allowed, set;
    unsigned here;

    if (!has_choice(&allowed, &here))
        return;
    set = allowed;
    CPU_CLR(here, &set);
    if (sched_setaffinity(child, sizeof set, &set) == 0)
        set_free(child, &allowed);
}
