/* A trapped call, and the state that the supervisor's parts share. One lock covers all of it. */
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/kernel.h"
#include "base/thread.h"
#include "supervisor/supervisor.h"

/*
 * A handler returns the call's result or -errno, or one of these. REPLY_CONTINUE is only for a call that the kernel
 * would refuse by itself with any arguments that the policy denies: the caller can change them once they are read.
 */
#define REPLY_CONTINUE LONG_MIN
#define REPLY_SENT (LONG_MIN + 1)  /* Or a thread will send it. */
#define REPLY_AGAIN (LONG_MIN + 2) /* The policy has changed; handle the call anew. */

struct call;

/* Where a call has its arguments, counted from 1. 0 means that it has no such argument. */
struct call_shape {
    int number;
    const char *name;
    long (*handle)(struct call *call);
    struct path_arguments {
        unsigned char dir, path;
    } first, second;
    unsigned char flags, value;
    int implied_flags;
};

/* Open files for a thread that has made calls. They go stale with it, never to whoever gets its number. */
struct caller {
    pid_t tid;
    int proc_fd, status_fd, pidfd;
};

struct supervisor {
    struct supervisor_setup setup;
    const struct plan *plan;
    struct policy *policy;
    pthread_mutex_t lock;
    int root_fd, host_root_fd;
    int own_fds;               /* /proc/self/fd */
    int inside_diagnostics_fd; /* For listeners.c, or -1. */
    mode_t own_umask;
    size_t fd_limit;
    atomic_int errands;
    struct caller callers[32];

    /* Some process has done this, so from then on each caller is checked for it. */
    bool saw_chroot, saw_capset, saw_shared_fd_table;

    struct supervisor_findings findings;
    struct testimony *testimony;
    struct domains *domains;
    struct ownership *ownership;
    struct nested *nested;
    struct shortcuts *shortcuts;
    struct gateway *gateway;
    struct stand_ins *stand_ins;
};

struct call {
    struct supervisor *supervisor;
    const struct call_shape *shape;
    struct seccomp_notif notice;
    bool may_wait; /* It has a thread of its own, where it can wait for an answer. */
};

static inline uint64_t call_argument(const struct call *call, unsigned position)
{
    return position ? call->notice.data.args[position - 1] : 0;
}

/* The arguments from the shape's `value` on. */
static inline uint64_t call_value(const struct call *call, unsigned offset)
{
    return call_argument(call, call->shape->value + offset);
}

static inline int call_dir_fd(const struct call *call, struct path_arguments arguments)
{
    return arguments.dir ? (int)call_argument(call, arguments.dir) : AT_FDCWD;
}

static inline int call_flags(const struct call *call)
{
    return (int)call_argument(call, call->shape->flags) | call->shape->implied_flags;
}

/* How many entries a cache of descriptors may have: `wanted`, but under a low limit only one in `share`. */
static inline size_t supervisor_cache_size(const struct supervisor *supervisor, size_t wanted, size_t share)
{
    return supervisor->fd_limit / share < wanted ? supervisor->fd_limit / share + 1 : wanted;
}

/* table.c */
const struct call_shape *table_find(int number);

/* supervisor.c. Only call_handle() needs the lock. */
void call_handle(struct call *call);
bool call_is_waiting(const struct call *call);
void call_reply(const struct call *call, long result);
/* Gives the caller a copy of `fd`, closes `fd`, and returns the number that it has there, or -errno. */
long call_hand_over(const struct call *call, int fd, bool close_on_exec);
/* Zeroed state that lasts for the run, made on first use. */
void *supervisor_state(struct supervisor *supervisor, void *pointer_address, size_t size);

/* The handlers: open.c, entries.c, metadata.c, domains.c, sockets.c, bind.c, send.c, signals.c. */
long handle_open(struct call *call);
long handle_openat2(struct call *call);
long handle_access(struct call *call);
long handle_execve(struct call *call);
long handle_mkdir(struct call *call);
long handle_mknod(struct call *call);
long handle_symlink(struct call *call);
long handle_link(struct call *call);
long handle_unlink(struct call *call);
long handle_rename(struct call *call);
long handle_truncate(struct call *call);
long handle_chmod(struct call *call);
long handle_chown(struct call *call);
long handle_utimensat(struct call *call);
long handle_utimes(struct call *call);
long handle_utime(struct call *call);
long handle_setxattr(struct call *call);
long handle_removexattr(struct call *call);
long handle_attribute_ioctl(struct call *call);
long handle_create_ruleset(struct call *call);
long handle_restrict_self(struct call *call);
long handle_socket(struct call *call);
long handle_listen(struct call *call);
long handle_connect(struct call *call);
long handle_bind(struct call *call);
long handle_sendto(struct call *call);
long handle_sendmsg(struct call *call);
long handle_sendmmsg(struct call *call);
long handle_kill(struct call *call);
long handle_pidfd_send_signal(struct call *call);
