/* Finds the repositories that a run leaves with a config that names a program, without walking the workspace. */
#include "supervisor/nested.h"

#include <fcntl.h>
#include <linux/openat2.h>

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

static void inspect_file(struct supervisor *supervisor, const char *git_dir, const char *name)
{
    struct supervisor_findings *findings = &supervisor->findings;
    struct arena *lasting = supervisor->policy->arena;
    AUTO_ARENA struct arena arena = { 0 };
    char path[PATH_MAX];
    gitconfig config;

    if (path_join(path, git_dir, name) < 0 || policy_decide(supervisor->policy, path).level != LEVEL_WRITE)
        return;
    bool is_read = gitconfig_load(&arena, AT_FDCWD, path, &config) == 0 || errno == ENOENT;
    const char *key = is_read ? gitkeys_first_program(&config) : "a key that cannot be read";
    EACH(known, findings->risky_configs)
        if (text_equal(known->path, path))
            return;
    if (!key || findings->risky_configs.count == MAX_WARNINGS)
        return;

    struct risky_config found = { arena_strdup(lasting, path), arena_printf(lasting, "%.200s", key) };
    struct risky_config *risky = found.path && found.key ? LIST_ADD(lasting, findings->risky_configs) : NULL;
    if (risky)
        *risky = found;
}

static void inspect_git_dir(struct supervisor *supervisor, struct arena *arena, const char *git_dir)
{
    struct resolved common;

    if (repository_has(git_dir, "HEAD", FILE_ABSENT))
        return;
    inspect_file(supervisor, git_dir, "config.worktree");
    inspect_file(supervisor, repository_read_pointer(arena, git_dir, "commondir", "", &common) ? common.path : git_dir,
                 "config");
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

void nested_inspect(struct supervisor *supervisor)
{
    struct nested *nested = supervisor->nested;

    for (size_t i = 0; nested && i < nested->count && i < MAX_WATCHED; i++)
        inspect_directory(supervisor, nested->watched[i].fd);
}

bool nested_cares_for(const char *name)
{
    return text_equal(name, ".git") || text_equal(name, "HEAD") || text_equal(name, "config") ||
           text_equal(name, "config.worktree") || text_equal(name, "commondir");
}

static bool completes_repository(const struct place *place)
{
    const char *name = path_basename(place->path);

    if (!nested_cares_for(name))
        return false;
    return text_equal(name, ".git") ||
           file_type_at(place->parent, text_equal(name, "HEAD") ? "config" : "HEAD") != FILE_ABSENT;
}

void nested_notice(struct call *call, const struct place *place)
{
    struct supervisor *supervisor = call->supervisor;
    struct nested *nested =
        completes_repository(place) ? supervisor_state(supervisor, &supervisor->nested, sizeof *nested) : NULL;
    char directory[PATH_MAX];
    struct stat status;

    if (!nested)
        return;
    /* On the host, since the command's mounts are gone by the end. */
    path_copy(directory, place->path);
    path_pop(directory);
    AUTO_CLOSE int fd = fd_open_resolving(AT_FDCWD, directory, O_PATH | O_DIRECTORY, 0, RESOLVE_NO_SYMLINKS);
    if (fd < 0 || fstat(fd, &status) < 0)
        return;
    for (size_t i = 0; i < nested->count && i < MAX_WATCHED; i++)
        if (nested->watched[i].device == status.st_dev && nested->watched[i].inode == status.st_ino)
            return;

    struct watched *slot = &nested->watched[nested->count % MAX_WATCHED];
    if (nested->count++ >= MAX_WATCHED) {
        inspect_directory(supervisor, slot->fd);
        fd_close(&slot->fd);
    }
    *slot = (struct watched){ fd_take(&fd), status.st_dev, status.st_ino };
}
