/*
 * What the supervisors of one session share: a file in memory that no command can reach. Locks on its bytes say who is
 * there, and go when a process does.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "supervisor/supervisor.h"

/* These two give -1 with errno. */
int roster_create(void);
int roster_add_keeper(int fd, pid_t keeper);
/* Due before the keeper is reaped, and its number is free for a process of the host's. */
void roster_remove_keeper(int fd, pid_t keeper);
/* Both leave out this process's own. */
bool roster_has_keeper(int fd, pid_t pid);
bool roster_has_keeper_above(int fd, pid_t pid);

/* Background jobs do not keep a session from being idle. */
void roster_note_command(int fd, bool is_running);
/* Since when no command has run, on the clock of clock_since_boot_ms(). */
int64_t roster_idle_since_ms(int fd);

/* A background job has nobody to warn, so it leaves that to whoever comes next. */
void roster_leave_warning(int fd, const struct risky_config *risky);
void roster_take_warnings(int fd, struct arena *arena, risky_configs *out);

/* The sockets' owners have the start of the shared memory, and the gateway the rest. */
enum { ROSTER_SHARED_BYTES = 256 * 1024, ROSTER_OWNERSHIP_BYTES = 132 * 1024 };

/* Gives zeroed memory that all of them see, or NULL. It is used only under the lock. */
void *roster_map(int fd);
struct stand_ins *roster_map_stand_ins(int fd); /* These need no lock. */
bool roster_lock(int fd);
void roster_unlock(int fd);
