/* Private copies of a workspace. docs/checkouts.md describes them. Results live in the arena. */
#pragma once

#include <limits.h>

#include "base/error.h"
#include "base/value.h"
#include "config/settings.h"

enum checkout_kind { CHECKOUT_AUTO, CHECKOUT_OVERLAY, CHECKOUT_FUSE, CHECKOUT_COPY, CHECKOUT_WORKTREE };

const char *checkout_kind_name(enum checkout_kind kind);
bool checkout_parse_kind(const char *name, enum checkout_kind *out);

/* A checkout that this process has open. Its descriptors are close-on-exec. */
struct checkout {
    struct arena *arena;
    struct cordon_error *err;
    const char *name;
    const char *directory; /* Where it is stored. */
    const char *root;      /* The tree that it is a copy of: the workspace, or the repository that holds it. */
    const char *workspace;
    const char *worktree_entry; /* What git keeps about a worktree, in the repository. */
    const char *shared_objects; /* A repository elsewhere, whose objects it borrows. */
    enum checkout_kind kind;
    bool is_repository;
    int64_t created_s;
    uint64_t root_inode;
    int64_t root_birth_ns;

    int fd, root_fd, tree_fd, blobs_fd, lock_fd;
    int held_fd; /* The lock on the workspace, which git inherits. */
    int user_fd; /* Locked while this process runs a command in it. */
    int64_t began_ns;
    string_list notes;       /* For the user. */
    string_list fresh_blobs; /* Those that nothing refers to yet. */
    string_list git_options; /* The keys of the user's filters, which are blanked. */
    bool knows_filters;
    const char *git;
};

void checkout_close(struct checkout *checkout);
#define AUTO_CHECKOUT __attribute__((cleanup(checkout_close)))
#define CHECKOUT_UNSET(in_arena, with_err)                                                                             \
    {                                                                                                                  \
        in_arena, with_err, .fd = -1, .root_fd = -1, .tree_fd = -1, .blobs_fd = -1, .lock_fd = -1, .held_fd = -1,      \
                            .user_fd = -1                                                                              \
    }

enum checkout_use {
    CHECKOUT_TO_LOCATE, /* Its workspace may have gone. */
    CHECKOUT_TO_SHARE,
    CHECKOUT_TO_CHANGE,
};

/* These two take a checkout that is unset. `settings` is loaded, and says which workspace is meant. */
int checkout_create(struct checkout *checkout, const struct settings *settings, const char *name,
                    enum checkout_kind kind);
/* It first sees to an apply or an undo that was cut short. */
int checkout_open(struct checkout *checkout, const struct settings *settings, const char *name, enum checkout_use use);

/* Those of this workspace and those whose workspace has gone, or else all. */
json_t *checkout_list(struct arena *arena, const struct settings *settings, bool all, struct cordon_error *err);
/* Those of the workspace. Unlike the list, this mends no interrupted apply, and so changes nothing. */
int checkout_names(struct arena *arena, const struct settings *settings, string_list *out, struct cordon_error *err);
json_t *checkout_describe(struct checkout *checkout);
/* Where its files are. An overlay has only those that changed. */
const char *checkout_path(struct checkout *checkout);
/* With `force`, even if an apply or an undo that was cut short cannot be seen to. */
int checkout_discard(struct checkout *checkout, bool force);

struct path_status {
    const char *path;
    char status; /* As in `git diff --name-status`. */
};
typedef LIST_OF(struct path_status) status_list;

/* `others` counts changes that git has no letter for, such as an empty directory. */
int checkout_statuses(struct checkout *checkout, status_list *out, size_t *others);
/* Whether git, in the checkout, has made a commit or anything else that needs objects. */
bool checkout_has_own_history(struct checkout *checkout);
int checkout_patch(struct checkout *checkout, struct text *out);

struct conflict {
    const char *path, *reason;
};

struct checkout_result {
    LIST_OF(struct conflict) conflicts; /* If there are any, nothing was changed. */
    size_t changed;
    const char *commit;
};

struct apply_options {
    const char *message; /* Of the commit, or NULL for none. */
    bool force;
};

int checkout_apply(struct checkout *checkout, const struct settings *settings, const struct apply_options *options,
                   struct checkout_result *out);
int checkout_undo(struct checkout *checkout, struct checkout_result *out);

/*
 * Makes this process, which must have one thread, see the checkout in place of the workspace, or else points `settings`
 * at the checkout's own path. checkout_leave() is due once the command has ended.
 */
int checkout_enter(struct checkout *checkout, struct settings *settings);
void checkout_leave(struct checkout *checkout);
/* Where this process finds a path of the workspace, after checkout_enter(). */
const char *checkout_translate(char buffer[PATH_MAX], const char *path);
