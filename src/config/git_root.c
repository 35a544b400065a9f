/* Widens the workspace to its repository. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "config/builder.h"
#include "config/repository.h"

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
    if (builder_note_plantable(builder, directory) < 0)
        return -1;
    return rule.level == LEVEL_WRITE || builder->policy->strict ? builder_add(builder, &where, rule) : 0;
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

/* The directory that a `.git` file may widen to, or NULL. */
static const char *trusted_git_dir(struct builder *builder, const struct repository *repository)
{
    const char *common = common_dir_of_worktree(builder, repository);
    struct resolved back;
    gitconfig config;

    if (common)
        return common;
    repository_load_config(builder->arena, repository->git_dir, "config", &config);
    if (is_git_dir(repository->git_dir) && repository_work_tree(builder->arena, repository->git_dir, &config, &back) &&
        !builder_planted_link(builder, &back) && text_equal(back.path, repository->root))
        return repository->git_dir;
    return NULL;
}

/* Anyone can put a `.git` in a shared directory. */
static bool is_users_repository(const struct builder *builder, const char *root)
{
    const char *tmpdir = getenv("TMPDIR");
    char path[PATH_MAX];
    struct stat directory;
    struct stat git;
    struct stat other;

    if (stat(root, &directory) < 0 || directory.st_mode & S_ISVTX || path_join(path, root, ".git") < 0 ||
        lstat(path, &git) < 0)
        return false;
    if (tmpdir && stat(tmpdir, &other) == 0 && other.st_dev == directory.st_dev && other.st_ino == directory.st_ino)
        return false;
    return git.st_uid == geteuid() || git.st_uid == directory.st_uid ||
           (stat(builder->policy->workspace, &other) == 0 && git.st_uid == other.st_uid);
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
    bool is_workspace = text_equal(repository.root, builder->policy->workspace);
    if (!repository.git_dir || policy_is_too_wide(builder->policy, repository.root) ||
        (!is_workspace && !is_users_repository(builder, repository.root)))
        return 0;

    const char *git_dir = repository.is_gitfile ? trusted_git_dir(builder, &repository) : NULL;
    builder->policy->git_directory = git_dir;
    if (git_dir && allow(builder, git_dir, "git directory") < 0)
        return -1;
    if (is_workspace || !(git_dir || is_git_dir(repository.git_dir)))
        return 0;
    builder->policy->git_root = repository.root;
    return allow(builder, repository.root, "git root");
}
