/* Git's part of the policy: widening to the repository, and the guards that keep git from running planted code. */
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "config/builder.h"
#include "config/gitconfig.h"
#include "config/repository.h"

enum { MAX_NESTING = 16, MAX_INCLUDES = 1000 };

static bool is_git_dir(const char *path)
{
    return !repository_has(path, "HEAD", FILE_ABSENT) && !repository_has(path, "objects", FILE_ABSENT);
}

static int allow(struct builder *builder, const char *directory, const char *source)
{
    struct resolved where = { .path = directory, .type = FILE_DIRECTORY };
    struct rule rule = { .level = builder->policy->mode == MODE_READ_ONLY ? LEVEL_READ : LEVEL_WRITE,
                         .source = source };

    if (policy_is_too_wide(builder->policy, directory))
        return 0;
    if (builder_remember(builder, &builder->plantable, directory) < 0)
        return -1;
    return rule.level == LEVEL_WRITE || builder->policy->strict ? builder_add(builder, &where, rule) : 0;
}

static int load_config(struct builder *builder, const char *directory, const char *name, gitconfig *out)
{
    char path[PATH_MAX];

    *out = (gitconfig){ 0 };
    return path_join(path, directory, name) < 0 ? -1 : gitconfig_load(builder->arena, AT_FDCWD, path, out);
}

/* The common directory, if the git directory is a registered worktree of it that names this work tree. */
static const char *common_dir_of_worktree(struct builder *builder, const struct repository *repository)
{
    struct resolved back;
    struct resolved common;
    char expected[PATH_MAX];

    if (!repository_read_pointer(builder->arena, repository->git_dir, "gitdir", "", &back) ||
        builder_planted_link(builder, &back) || path_join(expected, repository->root, ".git") < 0 ||
        !text_equal(back.path, expected))
        return NULL;
    if (!repository_read_pointer(builder->arena, repository->git_dir, "commondir", "", &common) ||
        path_join(expected, common.path, "worktrees") < 0 ||
        path_join(expected, expected, path_basename(repository->git_dir)) < 0)
        return NULL;
    return text_equal(expected, repository->git_dir) && is_git_dir(common.path) ? common.path : NULL;
}

static bool names_work_tree(struct builder *builder, const char *git_dir, const gitconfig *config, struct resolved *out)
{
    const char *work_tree = gitconfig_get(config, "core.worktree");
    return work_tree && resolve_path(builder->arena, git_dir, work_tree, out) == 0 && out->type == FILE_DIRECTORY;
}

/* The directory that a `.git` file may widen to, or NULL. */
static const char *trusted_git_dir(struct builder *builder, const struct repository *repository)
{
    const char *common = common_dir_of_worktree(builder, repository);
    struct resolved back;
    gitconfig config;

    if (common)
        return common;
    load_config(builder, repository->git_dir, "config", &config);
    if (is_git_dir(repository->git_dir) && names_work_tree(builder, repository->git_dir, &config, &back) &&
        !builder_planted_link(builder, &back) && text_equal(back.path, repository->root))
        return repository->git_dir;
    return NULL;
}

int git_widen(struct builder *builder)
{
    struct repository repository;
    char directory[PATH_MAX];

    path_copy(directory, builder->policy->workspace);
    for (; !repository_at(builder->arena, directory, &repository); path_pop(directory))
        if (!directory[1])
            return 0;
    if (!repository.root)
        return error_no_memory(builder->err);
    if (!repository.git_dir || policy_is_too_wide(builder->policy, repository.root))
        return 0;

    const char *git_dir = repository.is_gitfile ? trusted_git_dir(builder, &repository) : NULL;
    if (git_dir && allow(builder, git_dir, "git directory") < 0)
        return -1;
    if (text_equal(repository.root, builder->policy->workspace) || !(git_dir || is_git_dir(repository.git_dir)))
        return 0;
    return allow(builder, repository.root, "git root");
}

static int guard_git_dir(struct builder *builder, const char *git_dir, const char *root, int depth);

/* A broken repository gets its guards too, or one command could break it and the next mend it with a hook added. */
static int guard_work_tree(struct builder *builder, const char *root, int depth)
{
    struct repository repository;

    if (!repository_at(builder->arena, root, &repository))
        return 0;
    if (!repository.root)
        return error_no_memory(builder->err);
    /* With a broken .git, git would take a planted HEAD here for a bare repository. */
    if (builder_guard(builder, root, "HEAD") < 0)
        return -1;
    /* The guards inside a .git directory hold it, and any link to it, in place. */
    bool is_directory = !repository.is_gitfile && repository.git_dir;
    if (builder_guard(builder, root, is_directory ? ".git/commondir" : ".git") < 0)
        return -1;
    return repository.git_dir ? guard_git_dir(builder, repository.git_dir, repository.root, depth + 1) : 0;
}

/* Others may be on a network mount that no longer answers, and need no guard. */
static int guard_work_tree_if_writable(struct builder *builder, const char *root, int depth)
{
    return builder_is_plantable(builder, root) ? guard_work_tree(builder, root, depth) : 0;
}

static int guard_references(struct builder *builder, const char *directory, const char *root, const gitconfig *config,
                            int depth);

/* The same for a file that is yet to be read. */
static int guard_references_in(struct builder *builder, const char *base, const char *text, const char *root, int depth)
{
    struct resolved file;
    gitconfig config;
    char directory[PATH_MAX];

    if (resolve_path(builder->arena, base, text, &file) < 0 || file.type != FILE_REGULAR)
        return 0;
    /* A cycle of includes would otherwise branch without end. */
    if (depth > MAX_NESTING || builder->git_includes++ > MAX_INCLUDES)
        return 0;
    gitconfig_load(builder->arena, AT_FDCWD, file.path, &config);
    /* Git starts a relative include beside the file's name, not beside a symlink's target. */
    if (path_join(directory, *text == '/' ? "" : base, text) < 0)
        return 0;
    path_pop(directory);
    if (resolve_path(builder->arena, "/", directory, &file) < 0)
        return 0;
    return guard_references(builder, file.path, root, &config, depth + 1);
}

/* Guards what a config file in `directory` makes git read or run. Hooks run in `root`, the work tree. */
static int guard_references(struct builder *builder, const char *directory, const char *root, const gitconfig *config,
                            int depth)
{
    EACH(entry, *config) {
        bool is_include = text_equal(entry->key, "include.path") || fnmatch("includeif.*.path", entry->key, 0) == 0;
        const char *text = entry->value;
        const char *base = is_include || !root ? directory : root;
        if (!text || !*text || !(is_include || text_equal(entry->key, "core.hookspath")))
            continue;
        if (*text == '~' && builder_expand(builder->policy, &base, &text, builder->err) < 0)
            continue;
        if (builder_guard(builder, base, text) < 0 ||
            (is_include && guard_references_in(builder, base, text, root, depth) < 0))
            return -1;
    }
    return 0;
}

/* The user's own config can name a hooks directory inside every work tree. */
static int guard_global_references(struct builder *builder, const char *root)
{
    const string_list *homes = &builder->policy->homes;

    if (!homes->count)
        return 0;
    if (guard_references_in(builder, homes->items[0], ".gitconfig", root, 0) < 0)
        return -1;
    return guard_references_in(builder, homes->items[0], ".config/git/config", root, 0);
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
            result = guard_git_dir(builder, child, NULL, depth + 1);
        else if (builder_guard(builder, child, "config") < 0 || builder_guard(builder, child, "commondir") < 0)
            result = -1;
        else
            result = guard_subdirectories(builder, path, dir.name, depth + 1);
        if (result < 0)
            return -1;
    }
    /* What cannot be looked through is guarded whole. */
    return dir.error || depth >= MAX_NESTING ? builder_guard(builder, directory, name) : 0;
}

static int guard_linked_worktree(struct builder *builder, const char *git_dir, const char *common, int depth)
{
    struct resolved back;
    char root[PATH_MAX];

    if (builder_guard(builder, git_dir, "gitdir") < 0 || guard_git_dir(builder, common, NULL, depth + 1) < 0)
        return -1;
    if (!repository_read_pointer(builder->arena, git_dir, "gitdir", "", &back) || path_copy(root, back.path) < 0)
        return 0;
    path_pop(root);
    return guard_work_tree_if_writable(builder, root, depth);
}

static int guard_own_files(struct builder *builder, const char *git_dir, const char *root, int depth)
{
    struct rule config_rule = { .level = LEVEL_READ, .kind = RULE_GIT_CONFIG, .source = "guard" };
    struct resolved work_tree;
    gitconfig config;

    if (builder_guard(builder, git_dir, "hooks") < 0 ||
        builder_guard(builder, git_dir, "config" GITCONFIG_STAGING_SUFFIX) < 0)
        return -1;
    if (load_config(builder, git_dir, "config", &config) < 0 && errno == EACCES)
        return builder_guard(builder, git_dir, ".");
    if (!repository_has(git_dir, "config", FILE_REGULAR))
        config_rule.kind = RULE_GUARD;
    if (builder_protect(builder, git_dir, "config", config_rule) < 0)
        return -1;
    if (names_work_tree(builder, git_dir, &config, &work_tree)) {
        root = work_tree.path;
        if (guard_work_tree_if_writable(builder, root, depth) < 0)
            return -1;
    }
    if (guard_references(builder, git_dir, root, &config, 0) < 0)
        return -1;
    return guard_subdirectories(builder, git_dir, "worktrees", depth);
}

static int guard_git_dir(struct builder *builder, const char *git_dir, const char *root, int depth)
{
    struct resolved common;

    EACH(seen, builder->git_dirs)
        if (text_equal(*seen, git_dir))
            return 0;
    if (builder_remember(builder, &builder->git_dirs, git_dir) < 0)
        return -1;
    if (depth > MAX_NESTING)
        return builder_guard(builder, git_dir, ".");
    if (builder_guard(builder, git_dir, "commondir") < 0 || builder_guard(builder, git_dir, "config.worktree") < 0 ||
        guard_references_in(builder, git_dir, "config.worktree", root, 0) < 0 ||
        guard_subdirectories(builder, git_dir, "modules", depth) < 0)
        return -1;
    if (repository_read_pointer(builder->arena, git_dir, "commondir", "", &common) && common.type == FILE_DIRECTORY)
        return guard_linked_worktree(builder, git_dir, common.path, depth);
    return guard_own_files(builder, git_dir, root, depth);
}

/* A submodule may keep its git directory in its own work tree, where only .gitmodules leads. */
static int guard_listed_submodules(struct builder *builder, const char *root)
{
    struct resolved submodule;
    gitconfig modules;

    load_config(builder, root, ".gitmodules", &modules);
    EACH(entry, modules) {
        if (!entry->value || fnmatch("submodule.*.path", entry->key, 0) != 0 ||
            resolve_path(builder->arena, root, entry->value, &submodule) < 0 || submodule.type != FILE_DIRECTORY)
            continue;
        if (guard_work_tree_if_writable(builder, submodule.path, 0) < 0)
            return -1;
    }
    return 0;
}

/* Every enclosing repository, since a planted `.git` further down must not take the guards off the real one. */
int git_add_guards(struct builder *builder)
{
    char root[PATH_MAX];

    for (path_copy(root, builder->policy->workspace);; path_pop(root)) {
        if (!repository_has(root, ".git", FILE_ABSENT)) {
            if (guard_work_tree(builder, root, 0) < 0 || guard_listed_submodules(builder, root) < 0 ||
                guard_global_references(builder, root) < 0)
                return -1;
            if (!text_equal(root, builder->policy->workspace) && builtin_guard_project(builder, root) < 0)
                return -1;
        }
        if (!root[1])
            return 0;
    }
}
