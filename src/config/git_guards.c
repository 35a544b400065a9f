/* The guards that keep git from running planted code, in a repository and its submodules and linked worktrees. */
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>

#include "base/doubt.h"
#include "base/path.h"
#include "base/text.h"
#include "config/builder.h"
#include "config/repository.h"

enum { MAX_NESTING = 16 };

/* `remotes` and `branches` are older ways to define a remote. */
static const char *const shared_files[] = { "hooks", "remotes", "branches", GITCONFIG_STAGING };

static int guard_git_dir(struct builder *builder, const char *git_dir, int depth);
static int guard_work_tree(struct builder *builder, const char *root, int depth);

/* Returns 1 for a directory that has been seen before. */
static int visit(struct builder *builder, string_list *seen, const char *path)
{
    EACH(known, *seen)
        if (text_equal(*known, path))
            return 1;
    return builder_remember(builder, seen, path);
}

/* A work tree that is not writable needs no guard, and may be on a network mount that no longer answers. */
static int pass_over_other_work_tree(const struct builder *builder, unsigned doubts)
{
    if (!policy_is_plantable(builder->policy, doubt_path()))
        doubt_dismiss(doubts);
    return 0;
}

static int guard_other_work_tree(struct builder *builder, const struct resolved *root, int depth)
{
    if (!policy_is_plantable(builder->policy, root->path))
        return 0;
    if (root->locked_length)
        return builder_guard(builder, "/", root->path);
    return root->type == FILE_DIRECTORY ? guard_work_tree(builder, root->path, depth + 1) : 0;
}

/* The lock keeps it from being taken for the workspace's git directory, which an earlier command could write. */
static int guard_if_locked(struct builder *builder, const char *git_dir)
{
    struct resolved config;
    char path[PATH_MAX];

    if (path_join(path, git_dir, "config") < 0 || builder_try_resolve(builder, "/", path, &config) < 0 ||
        !config.locked_length)
        return 0;
    if (builder_note_plantable(builder, arena_strndup(builder->arena, config.path, config.locked_length)) < 0)
        return -1;
    return builder_guard(builder, "/", config.path);
}

/* A submodule may keep its git directory in its own work tree, where only .gitmodules leads. */
static int guard_listed_submodules(struct builder *builder, const char *root, int depth)
{
    struct resolved submodule;
    gitconfig modules;

    repository_load_config(builder->arena, root, ".gitmodules", &modules);
    EACH(entry, modules) {
        if (!entry->value || fnmatch("submodule.*.path", entry->key, 0) != 0 ||
            builder_try_resolve(builder, root, entry->value, &submodule) < 0 || text_equal(submodule.path, root))
            continue;
        if (guard_other_work_tree(builder, &submodule, depth) < 0)
            return -1;
        if (repository_has(submodule.path, ".git", FILE_DIRECTORY) && builder_guard(builder, root, ".gitmodules") < 0)
            return -1;
    }
    return 0;
}

/* A relative core.hooksPath means another directory in each work tree. */
static int guard_references(struct builder *builder, const struct repository *repository)
{
    struct resolved common = { .path = repository->git_dir };

    if (repository->is_gitfile &&
        !repository_read_pointer(builder->arena, repository->git_dir, "commondir", "", &common))
        common.path = repository->git_dir;
    if (git_guard_references(builder, common.path, "config", repository->root) < 0 ||
        git_guard_references(builder, repository->git_dir, "config.worktree", repository->root) < 0)
        return -1;
    return git_guard_global_references(builder, repository->root);
}

/* A broken repository gets its guards too, or one command could break it and the next mend it with a hook added. */
static int guard_work_tree(struct builder *builder, const char *root, int depth)
{
    struct repository repository;

    if (!repository_at(builder->arena, root, &repository))
        return errno == EACCES ? builder_guard(builder, root, ".git") : 0;
    int seen = visit(builder, &builder->work_trees, repository.root);
    if (seen)
        return seen < 0 ? -1 : 0;
    /* With a broken .git, git would take a planted HEAD here for a bare repository. */
    if (builder_guard(builder, root, "HEAD") < 0)
        return -1;
    /* The guards inside a .git directory hold it, and any link to it, in place. */
    bool is_directory = !repository.is_gitfile && repository.git_dir;
    if (builder_guard(builder, root, is_directory && depth <= MAX_NESTING ? ".git/commondir" : ".git") < 0)
        return -1;
    if (!is_directory && repository.target && guard_if_locked(builder, repository.target) < 0)
        return -1;
    if (!repository.git_dir || depth > MAX_NESTING)
        return 0;
    if (guard_git_dir(builder, repository.git_dir, depth + 1) < 0 || guard_references(builder, &repository) < 0)
        return -1;
    return guard_listed_submodules(builder, repository.root, depth);
}

/* A submodule's name may hold slashes, so its git directory is the first one down that has a config. */
static int guard_subdirectories(struct builder *builder, const char *directory, const char *name, int depth)
{
    AUTO_DIR struct dir dir = { .fd = -1 };
    const char *path = arena_printf(builder->arena, "%s/%s", directory, name);

    if (!path)
        return error_no_memory(builder->err);
    if (dir_open(&dir, AT_FDCWD, path) < 0 && errno == ENOENT)
        return 0;
    while (depth < MAX_NESTING && dir_next(&dir)) {
        const char *child = arena_printf(builder->arena, "%s/%s", path, dir.name);
        int result = 0;
        if (!child)
            return error_no_memory(builder->err);
        if (dir.type != FILE_DIRECTORY)
            result = dir.type == FILE_SYMLINK ? builder_guard(builder, path, dir.name) : 0;
        else if (!repository_has(child, "config", FILE_ABSENT) || !repository_has(child, "commondir", FILE_ABSENT))
            result = guard_git_dir(builder, child, depth + 1);
        else if (builder_guard(builder, child, "config") < 0 || builder_guard(builder, child, "commondir") < 0)
            result = -1;
        else
            result = guard_subdirectories(builder, path, dir.name, depth + 1);
        if (result < 0)
            return -1;
    }
    if (dir.error == EACCES && !locks_note(builder, path, strlen(path)))
        return -1;
    /* What cannot be looked through is guarded whole. */
    return dir.error || depth >= MAX_NESTING ? builder_guard(builder, directory, name) : 0;
}

static int guard_linked_worktree(struct builder *builder, const char *git_dir, const char *common, int depth)
{
    struct resolved back;

    if (builder_guard(builder, git_dir, "gitdir") < 0 || guard_git_dir(builder, common, depth + 1) < 0)
        return -1;
    unsigned doubts = doubt_count();
    if (!repository_read_pointer(builder->arena, git_dir, "gitdir", "", &back))
        return pass_over_other_work_tree(builder, doubts);
    if (!back.locked_length) {
        back.path = arena_strndup(builder->arena, back.path,
                                  (size_t)(path_basename(back.path) - back.path) - (path_depth(back.path) > 1));
        back.type = FILE_DIRECTORY;
    }
    return back.path ? guard_other_work_tree(builder, &back, depth) : error_no_memory(builder->err);
}

static int guard_shared_files(struct builder *builder, const char *git_dir, int depth)
{
    struct rule config_rule = { .level = LEVEL_READ, .kind = RULE_GIT_CONFIG, .source = "guard" };
    struct resolved work_tree;
    gitconfig config;

    for (size_t i = 0; i < COUNT_OF(shared_files); i++)
        if (builder_guard(builder, git_dir, shared_files[i]) < 0)
            return -1;
    if (repository_load_config(builder->arena, git_dir, "config", &config) < 0 && errno == EACCES)
        return builder_guard(builder, git_dir, ".");
    if (!repository_has(git_dir, "config", FILE_REGULAR))
        config_rule.kind = RULE_GUARD;
    if (builder_protect(builder, git_dir, "config", config_rule) < 0)
        return -1;
    unsigned doubts = doubt_count();
    if (!repository_work_tree(builder->arena, git_dir, &config, &work_tree))
        pass_over_other_work_tree(builder, doubts);
    else if (guard_other_work_tree(builder, &work_tree, depth) < 0)
        return -1;
    /* Hooks run in the git directory where there is no work tree. */
    const char *is_bare = gitconfig_get(&config, "core.bare");
    if (is_bare && text_equal(is_bare, "true") && git_guard_references(builder, git_dir, "config", git_dir) < 0)
        return -1;
    return guard_subdirectories(builder, git_dir, "worktrees", depth);
}

static int guard_git_dir(struct builder *builder, const char *git_dir, int depth)
{
    struct resolved common;
    int seen = visit(builder, &builder->git_dirs, git_dir);

    if (seen)
        return seen < 0 ? -1 : 0;
    if (depth > MAX_NESTING)
        return builder_guard(builder, git_dir, ".");
    if (builder_guard(builder, git_dir, "commondir") < 0 || builder_guard(builder, git_dir, "config.worktree") < 0 ||
        guard_subdirectories(builder, git_dir, "modules", depth) < 0)
        return -1;
    bool has_common = repository_read_pointer(builder->arena, git_dir, "commondir", "", &common);
    if (has_common && guard_if_locked(builder, common.path) < 0)
        return -1;
    if (has_common && common.type == FILE_DIRECTORY)
        return guard_linked_worktree(builder, git_dir, common.path, depth);
    return guard_shared_files(builder, git_dir, depth);
}

/* Every enclosing repository, since a planted `.git` further down must not take the guards off the real one. */
int git_add_guards(struct builder *builder, const char *directory)
{
    char root[PATH_MAX];

    if (builder->settings->codex.is_helper)
        return 0;
    for (path_copy(root, directory);; path_pop(root)) {
        if (repository_may_have(root, ".git")) {
            if (guard_work_tree(builder, root, 0) < 0)
                return -1;
            if (!text_equal(root, builder->policy->workspace) && builtin_guard_project(builder, root) < 0)
                return -1;
        }
        if (!root[1])
            return 0;
    }
}
