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
    int mask_fd;     /* While the keeper mounts: the first mask over a directory. */
    int network_fd;  /* The network namespace, if the command has made one. At first it is a socket there. */
    int listener_fd; /* In the keeper and the command, once the filter is loaded. */
    const void *filter;
    unsigned short filter_length;
    const char *uid_map, *gid_map;
    const int *shared;   /* NULL, or a session's namespaces. The network may be -1. */
    size_t failed_mount; /* Which step of the plan failed, counted from 1. */
};

#define SANDBOX_UNSET .ruleset_fd = -1, .root_fd = -1, .mask_fd = -1, .network_fd = -1, .listener_fd = -1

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

struct keeper_entry {
    void (*run)(void *context); /* It never returns. */
    void *context;
};

struct backend {
    /* In cordon, before the fork. */
    int (*prepare)(struct sandbox *sandbox, struct cordon_error *err);
    /* Forks the keeper. NULL where a runner starts it. */
    pid_t (*fork)(struct sandbox *sandbox, struct keeper_entry entry, struct cordon_error *err);
    /* In cordon, and only for root; the keeper waits for it. */
    int (*admit)(struct sandbox *sandbox, pid_t keeper, struct cordon_error *err);
    /* In cordon, while the keeper takes its steps; the command waits for it. */
    int (*equip)(struct sandbox *sandbox, struct cordon_error *err);
    struct steps opening;   /* The keeper's, before it starts the command's process. */
    struct steps building;  /* The keeper's, while that process takes the next. */
    struct steps preparing; /* The two share errno meanwhile, so a step that fails is taken again to learn why. */
    struct steps closing;   /* The keeper's, once both are done. */
    struct steps confining; /* The command's. */
    bool has_own_root;
    bool keeper_is_init; /* When it exits, the kernel ends everything beneath it. */
};

/* The back end that the sandbox's plan names, if that confines. */
const struct backend *backend_for(const struct sandbox *sandbox);
pid_t backend_fork_plainly(struct sandbox *sandbox, struct keeper_entry entry, struct cordon_error *err);
/* Makes namespaces for a session, and gives their init, which dies with this process; or -1 with errno. */
pid_t backend_make_shared(struct arena *arena, int out[SHARED_NAMESPACES]);
/*
 * Has another process begin the next sandbox in those namespaces, while this one makes the policy. The two share errno,
 * so if that launch fails, its policy is not to be used again. The second ends that process if it was not needed.
 */
void backend_begin_early(const int shared[SHARED_NAMESPACES], const inherited_list *inherited);
void backend_end_early(void);
void sandbox_release(struct sandbox *sandbox);

/* What can be learnt about the host without launching. All else is assumed to work. */
void backend_survey(const inherited_list *inherited, struct host *out);
