/*
 * What a back end does to confine a command. Three processes take part: cordon, the keeper that it forks, and the
 * command that the keeper starts.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/inherited.h"
#include "plan/plan.h"

/* What the commands of a session have in common, in the order in which they are entered. */
enum { SHARED_USERS, SHARED_PIDS, SHARED_IPC, SHARED_HOST_NAME, SHARED_NETWORK, SHARED_NAMESPACES };

struct sandbox {
    const struct plan *plan;
    const inherited_list *inherited;
    opening_list openings;
    int ruleset_fd;
    int root_fd;     /* In the keeper: the command's root, where that is not the host's. */
    int listener_fd; /* In the keeper and the command, once the filter is loaded. */
    const void *filter;
    unsigned short filter_length;
    const char *uid_map, *gid_map;
    const int *shared;   /* NULL, or a session's namespaces. The network may be -1. */
    size_t failed_mount; /* Which step of the plan failed, counted from 1. */
};

/* These run between fork and exec, so they make only system calls. They give -1 with errno. */
struct step {
    enum cordon_code code;
    const char *what;
    int (*run)(struct sandbox *sandbox);
};

struct steps {
    const struct step *items;
    size_t count;
};

struct backend {
    /* In cordon, before the fork. */
    int (*prepare)(struct sandbox *sandbox, struct cordon_error *err);
    /* Forks the keeper. */
    pid_t (*fork)(const struct sandbox *sandbox, struct cordon_error *err);
    /* In cordon, and only for root; the keeper waits for it. */
    int (*admit)(struct sandbox *sandbox, pid_t keeper, struct cordon_error *err);
    /* In cordon, while the keeper takes its steps; the command waits for it. */
    int (*equip)(struct sandbox *sandbox, struct cordon_error *err);
    struct steps keeper;
    struct steps command;
    bool has_own_root;
    bool keeper_is_init; /* When it exits, the kernel ends everything beneath it. */
};

/* The back end that the sandbox's plan names, if that confines. */
const struct backend *backend_for(const struct sandbox *sandbox);
pid_t backend_fork_plainly(const struct sandbox *sandbox, struct cordon_error *err);
/* Makes namespaces for a session, and gives their init, which dies with this process; or -1 with errno. */
pid_t backend_make_shared(struct arena *arena, int out[SHARED_NAMESPACES]);
void sandbox_release(struct sandbox *sandbox);

/* What can be learnt about the host without launching. All else is assumed to work. */
void backend_survey(const inherited_list *inherited, struct host *out);
