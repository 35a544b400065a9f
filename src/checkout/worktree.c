/* A worktree shares its repository's objects and references. What is checked out elsewhere is not its to change. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/dir.h"
#include "base/fd.h"
#include "base/path.h"
#include "checkout/storage.h"
#include "checkout/view.h"

#define SYMBOLIC "ref: "

const char *view_worktree_entry(struct checkout *checkout)
{
    return arena_printf(checkout->arena, "%s/" VIEW_REPOSITORY "/worktrees/%s", checkout->directory,
                        path_basename(checkout->worktree_entry));
}

const char *view_common_directory(struct checkout *checkout)
{
    char *common = arena_strdup(checkout->arena, checkout->worktree_entry);

    for (int i = 0; common && i < 2; i++)
        path_pop(common);
    return common;
}

static int guard(struct checkout *checkout, struct settings *settings, const char *common, const char *name)
{
    return string_list_add(checkout->arena, &settings->guarded, arena_printf(checkout->arena, "%s/%s", common, name)) <
                   0
               ? error_no_memory(checkout->err)
               : 0;
}

static int guard_branch(struct checkout *checkout, struct settings *settings, const char *common, const char *git_dir)
{
    char path[PATH_MAX], head[PATH_MAX] = "";

    if (snprintf(path, sizeof path, "%s/%s/HEAD", common, git_dir) < PATH_MAX)
        fd_read_small(AT_FDCWD, path, head, sizeof head);
    head[strcspn(head, "\n")] = '\0';
    return text_starts_with(head, SYMBOLIC "refs/") ? guard(checkout, settings, common, head + strlen(SYMBOLIC)) : 0;
}

static int guard_branches(struct checkout *checkout, struct settings *settings, const char *common)
{
    AUTO_DIR struct dir dir = { .fd = -1 };
    char path[PATH_MAX];

    if (path_join(path, common, "worktrees") < 0 || dir_open(&dir, AT_FDCWD, path) < 0)
        return error_from_errno(checkout->err, CORDON_E_GIT, "cannot read %s/worktrees", common);
    while (dir_next(&dir))
        if (!text_equal(dir.name, path_basename(checkout->worktree_entry)) &&
            path_join(path, "worktrees", dir.name) == 0 && guard_branch(checkout, settings, common, path) < 0)
            return -1;
    return guard_branch(checkout, settings, common, ".") < 0 ? -1 : guard(checkout, settings, common, "refs/replace");
}

/* Each is writable if it would be for a command in the workspace. */
static int open_part(struct checkout *checkout, struct settings *settings, const struct policy *policy,
                     const char *common, const char *name)
{
    const char *real = view_common_directory(checkout);
    char path[PATH_MAX];

    if (!real || !name)
        return error_no_memory(checkout->err);
    if (path_join(path, real, name) < 0 || policy_decide(policy, path).level < LEVEL_WRITE)
        return 0;
    /* Only the deputy can make a path in a directory that is read-only. */
    path_join(path, common, name);
    if (settings->no_supervisor && file_type_at(AT_FDCWD, path) == FILE_ABSENT)
        return 0;
    /* A command in the workspace can put a symlink there, and under the mount nothing shows that it could. */
    return view_add_rule(checkout, settings, LEVEL_WRITE, arena_strdup(checkout->arena, path), TRAIT_APPROVED);
}

int worktree_add_rules(struct checkout *checkout, struct settings *settings, const struct policy *policy,
                       bool is_mounted)
{
    /* git takes the lock to delete any reference, even one that is not packed. */
    const char *const parts[] = { "objects",
                                  "refs",
                                  "logs",
                                  "lfs",
                                  "rr-cache",
                                  "packed-refs.lock",
                                  arena_printf(checkout->arena, "worktrees/%s",
                                               path_basename(checkout->worktree_entry)) };
    const char *real = view_common_directory(checkout);
    const char *common = is_mounted ? storage_path(checkout, VIEW_REPOSITORY) : real;

    if (view_add_rule(checkout, settings, LEVEL_READ, common, 0) < 0)
        return -1;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (open_part(checkout, settings, policy, common, parts[i]) < 0)
            return -1;
    if (is_mounted && !path_within(real, checkout->root) &&
        view_add_rule(checkout, settings, LEVEL_READ, real, TRAIT_WITHHOLDS) < 0)
        return -1;
    return is_mounted && relocate_protections(checkout, settings, policy, real, common) < 0
               ? -1
               : guard_branches(checkout, settings, common);
}
