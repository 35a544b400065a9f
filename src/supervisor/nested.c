/* Finds the repositories that a run leaves with a config that names a program, without walking the workspace. */
#include "supervisor/nested.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "config/gitkeys.h"
#include "config/repository.h"

enum { MAX_WATCHED = 128, MAX_WARNINGS = 20 };

/* Directories are held open, so that they are still found after a rename. */
struct nested {
    struct watched {
        int fd;
        dev_t device;
        ino_t inode;
    } watched[MAX_WATCHED];
    size_t count;
};

static void warn(struct supervisor *supervisor, const char *path, const char *key)
{
    struct supervisor_findings *findings = &supervisor->findings;
    struct arena *arena = supervisor->policy->arena;

    if (findings->risky_configs.count == MAX_WARNINGS)
        return;
    EACH(known, findings->risky_configs)
        if (text_equal(known->path, path))
            return;

    struct risky_config found = { arena_strdup(arena, path), key ? arena_printf(arena, "%.200s", key) : NULL };
    struct risky_config *risky = found.path ? LIST_ADD(arena, findings->risky_configs) : NULL;
    if (risky)
        *risky = found;
}

static void inspect_config(struct supervisor *supervisor, const char *git_dir, const char *name)
{
    AUTO_ARENA struct arena arena = { 0 };
    char path[PATH_MAX];
    struct stat status;
    gitconfig config;

    if (path_join(path, git_dir, name) < 0 || stat(path, &status) < 0)
        return;
    struct verdict verdict = policy_decide(supervisor->policy, path);
    bool is_read = gitconfig_load(&arena, AT_FDCWD, path, &config) == 0;
    const char *key = is_read ? gitkeys_first_program(&config) : "a key that cannot be read";
    /* A guard on one name would not hold the other. */
    if (verdict.level == LEVEL_WRITE && (key || status.st_nlink > 1))
        warn(supervisor, path, key);
    if (verdict.rule->kind == RULE_GIT_CONFIG && (key = gitkeys_first_orphan(&config)))
        warn(supervisor, path, key);
}

static void inspect_hooks(struct supervisor *supervisor, const char *git_dir)
{
    AUTO_DIR struct dir dir = { .fd = -1 };
    char hooks[PATH_MAX];
    char path[PATH_MAX];

    if (path_join(hooks, git_dir, "hooks/.") < 0 || dir_open(&dir, AT_FDCWD, hooks) < 0)
        return;
    path_pop(hooks);
    /* No hook has a dot in its name, and every sample does. */
    while (dir_next(&dir))
        if (!strchr(dir.name, '.') && dir.type != FILE_DIRECTORY && path_join(path, hooks, dir.name) == 0 &&
            policy_decide(supervisor->policy, path).level == LEVEL_WRITE)
            warn(supervisor, path, NULL);
}

static void inspect_git_dir(struct supervisor *supervisor, struct arena *arena, const char *git_dir)
{
    struct resolved common;

    if (repository_has(git_dir, "HEAD", FILE_ABSENT))
        return;
    inspect_config(supervisor, git_dir, "config.worktree");
    if (repository_read_pointer(arena, git_dir, "commondir", "", &common))
        git_dir = common.path;
    inspect_config(supervisor, git_dir, "config");
    inspect_hooks(supervisor, git_dir);
}

static void inspect_directory(struct supervisor *supervisor, int fd)
{
    AUTO_ARENA struct arena arena = { 0 };
    struct repository repository;
    char path[PATH_MAX];

    /* Tests make such repositories in temporary directories all the time, and nobody goes there. */
    if (place_path_of(supervisor, fd, path) != 0 || !*path ||
        rule_is_temporary(policy_decide(supervisor->policy, path).rule))
        return;
    inspect_git_dir(supervisor, &arena, path);
    if (repository_at(&arena, path, &repository) && repository.git_dir)
        inspect_git_dir(supervisor, &arena, repository.git_dir);
}

static size_t capacity(const struct supervisor *supervisor)
{
    return supervisor_cache_size(supervisor, MAX_WATCHED, 16);
}

void nested_inspect(struct supervisor *supervisor)
{
    struct nested *nested = supervisor->nested;

    for (size_t i = 0; nested && i < nested->count && i < capacity(supervisor); i++)
        inspect_directory(supervisor, nested->watched[i].fd);
}

bool nested_cares_for(const char *name)
{
    return text_equal(name, ".git") || text_equal(name, "HEAD") || text_equal(name, "config") ||
           text_equal(name, "config.worktree") || text_equal(name, "commondir") || text_equal(name, "hooks");
}

/* Fills in the work tree or git directory that writing the place could complete. */
static bool find_repository(const struct place *place, char directory[PATH_MAX])
{
    const char *name = path_basename(place->path);

    path_copy(directory, place->path);
    path_pop(directory);
    if (text_equal(path_basename(directory), "hooks")) {
        path_pop(directory);
        return file_type_at(place->parent, "../HEAD") != FILE_ABSENT;
    }
    return nested_cares_for(name) &&
           (text_equal(name, ".git") ||
            file_type_at(place->parent, text_equal(name, "HEAD") ? "config" : "HEAD") != FILE_ABSENT);
}

void nested_notice(struct call *call, const struct place *place)
{
    struct supervisor *supervisor = call->supervisor;
    char directory[PATH_MAX];
    struct nested *nested =
        find_repository(place, directory) ? supervisor_state(supervisor, &supervisor->nested, sizeof *nested) : NULL;
    struct stat status;

    if (!nested)
        return;
    /* On the host, since the command's mounts are gone by the end. */
    AUTO_CLOSE int fd = fd_open_resolving(AT_FDCWD, directory, O_PATH | O_DIRECTORY, 0, RESOLVE_NO_SYMLINKS);
    if (fd < 0 || fstat(fd, &status) < 0)
        return;
    for (size_t i = 0; i < nested->count && i < capacity(supervisor); i++)
        if (nested->watched[i].device == status.st_dev && nested->watched[i].inode == status.st_ino)
            return;

    struct watched *slot = &nested->watched[nested->count % capacity(supervisor)];
    if (nested->count++ >= capacity(supervisor)) {
        inspect_directory(supervisor, slot->fd);
        fd_close(&slot->fd);
    }
    *slot = (struct watched){ fd_take(&fd), status.st_dev, status.st_ino };
}
