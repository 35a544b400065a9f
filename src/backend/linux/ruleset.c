/* Turns the plan's Landlock steps into a rule set, and enforces it. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/linux/linux.h"
#include "base/fd.h"
#include "base/kernel.h"
#include "base/path.h"

#define FILE_RIGHTS (LL_FS_READ_FILE | LL_FS_WRITE_FILE | LL_FS_TRUNCATE | LL_FS_IOCTL_DEV | LL_FS_RESOLVE_UNIX)

/*
 * A write rule for a sibling only saves the deputy work, so a large directory is not read to its end: start-up must
 * not grow with the workspace or with /tmp.
 */
enum { MAX_SCANNED_FOR_WRITING = 192, MAX_OPENED_FOR_WRITING = 48 };

int ruleset_kernel_abi(void)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LL_CREATE_VERSION);
    const char *text = getenv("CORDON_LANDLOCK_ABI");
    char *end;
    long cap = text ? strtol(text, &end, 10) : 0;

    if (text && *text && !*end && cap < abi)
        abi = cap;
    return abi < 0 ? 0 : (int)abi;
}

static uint64_t rights_for(const struct plan *plan, unsigned access)
{
    int abi = plan->landlock_abi;
    uint64_t rights = 0;
    /* Landlock works the right to truncate out on every open, even for reading. */
    bool mounts_suffice =
        plan->backend == BACKEND_NAMESPACES && !plan->supervised && !plan->host.inherits_read_only_file;

    access &= plan->landlock_access;
    if (access & ACCESS_READ)
        rights |= LL_FS_READ_FILE;
    /* A device can be opened for ioctl() alone, which takes neither of the other rights. */
    if (access & (ACCESS_READ | ACCESS_WRITE) && abi >= ABI_IOCTL && plan->backend == BACKEND_LANDLOCK)
        rights |= LL_FS_IOCTL_DEV;
    if (access & ACCESS_LIST)
        rights |= LL_FS_READ_DIR;
    if (access & ACCESS_WRITE)
        rights |= LL_FS_WRITE_FILE | (abi >= ABI_TRUNCATE && !mounts_suffice ? LL_FS_TRUNCATE : 0);
    if (access & ACCESS_ENTRIES)
        rights |= LL_FS_REMOVE_DIR | LL_FS_REMOVE_FILE | LL_FS_MAKE_DIR | LL_FS_MAKE_REG | LL_FS_MAKE_FIFO |
                  LL_FS_MAKE_SYM | LL_FS_MAKE_CHAR | LL_FS_MAKE_BLOCK | (abi >= ABI_REFER ? LL_FS_REFER : 0);
    if (access & ACCESS_BIND)
        rights |= LL_FS_MAKE_SOCK;
    if (access & ACCESS_CONNECT && abi >= ABI_UNIX)
        rights |= LL_FS_RESOLVE_UNIX;
    return rights;
}

int ruleset_create(struct sandbox *sandbox, struct cordon_error *err)
{
    const struct plan *plan = sandbox->plan;
    int abi = plan->landlock_abi;
    struct ll_ruleset_attr attr = { .handled_access_fs = rights_for(plan, ~0U) };

    if (!abi)
        return 0;
    if (plan->network == NETWORK_LOOPBACK)
        attr.handled_access_net =
            (abi >= ABI_TCP ? LL_NET_CONNECT_TCP : 0) | (abi >= ABI_UDP ? LL_NET_CONNECT_SEND_UDP : 0);
    if (abi >= ABI_SCOPES)
        attr.scoped = LL_SCOPE_ABSTRACT_UNIX_SOCKET | LL_SCOPE_SIGNAL;
    sandbox->ruleset_fd = (int)syscall(SYS_landlock_create_ruleset, &attr, sizeof attr, 0);
    return sandbox->ruleset_fd < 0 ? error_from_errno(err, CORDON_E_LANDLOCK, "cannot create a Landlock rule set") : 0;
}

static int add_rule(const struct sandbox *sandbox, int fd, bool is_directory, unsigned access)
{
    struct ll_path_beneath_attr rule = { rights_for(sandbox->plan, access) & (is_directory ? ~0ULL : FILE_RIGHTS), fd };

    if (!rule.allowed_access)
        return 0;
    return (int)syscall(SYS_landlock_add_rule, sandbox->ruleset_fd, LL_RULE_PATH_BENEATH, &rule, 0);
}

static int note_opening(struct sandbox *sandbox, const char *path, unsigned access, const struct stat *status)
{
    const struct plan *plan = sandbox->plan;

    if (!plan->supervised || !(access & (ACCESS_WRITE | (plan->deputy_reads ? ACCESS_READ : 0))))
        return 0;
    struct opening *opening = path ? LIST_ADD(plan->policy->arena, sandbox->openings) : NULL;
    if (!opening)
        return -1;
    *opening = (struct opening){ path, access, status ? status->st_dev : 0, status ? status->st_ino : 0 };
    return 0;
}

/* A path that has gone or is out of reach gets no rule, which only denies more. */
static bool is_harmless(int error)
{
    return error == ENOENT || error == EACCES || error == ENOTDIR || error == ELOOP || error == ESTALE ||
           error == ENOTCONN;
}

static int allow_path(struct sandbox *sandbox, const struct landlock_step *step)
{
    AUTO_CLOSE int fd = fd_open_exact(AT_FDCWD, step->path);
    struct stat status;

    if (fd < 0 || fstat(fd, &status) < 0)
        return is_harmless(errno) ? 0 : -1;
    if (S_ISLNK(status.st_mode))
        return 0;
    if (add_rule(sandbox, fd, S_ISDIR(status.st_mode), step->access) < 0)
        return -1;
    return step->inside ? 0 : note_opening(sandbox, step->path, step->access, &status);
}

/* What is left of a step's access for one entry, once patterns have had their say. */
static unsigned access_for_sibling(const struct policy *policy, const char *path, unsigned access)
{
    enum level level = policy->patterns.count ? policy_decide(policy, path).level : LEVEL_WRITE;

    if (level == LEVEL_HIDE)
        return 0;
    return level == LEVEL_READ || (policy->patterns.count && policy_protection_below(policy, path))
               ? access & ACCESS_READ
               : access;
}

static int allow_sibling(struct sandbox *sandbox, const struct dir *dir, const char *path, unsigned access)
{
    const struct plan *plan = sandbox->plan;
    bool is_directory = dir->type == FILE_DIRECTORY;
    struct stat status;
    /* O_DIRECTORY would set off an automount. A rule on a symlink swapped in meanwhile reaches nothing. */
    AUTO_CLOSE int fd = openat(dir->fd, dir->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);

    if (fd < 0)
        return is_harmless(errno) ? 0 : -1;
    if (add_rule(sandbox, fd, is_directory, access) < 0)
        return errno == EINVAL || errno == EBADFD ? 0 : -1;
    if (!(access & ACCESS_WRITE) && !plan->deputy_reads)
        return 0;
    /* Cached attributes are enough, and a dead network mount has no others. */
    if (fstatat(fd, "", &status, AT_EMPTY_PATH | AT_STATX_DONT_SYNC) < 0)
        return 0;
    return note_opening(sandbox, arena_strdup(plan->policy->arena, path), access, &status);
}

static int allow_siblings(struct sandbox *sandbox, const struct landlock_step *step)
{
    const struct policy *policy = sandbox->plan->policy;
    AUTO_CLOSE int fd = fd_open_exact(AT_FDCWD, step->path);
    AUTO_DIR struct dir dir = { .fd = -1 };
    unsigned access = step->access;
    char path[PATH_MAX];

    if (fd < 0 || dir_open(&dir, fd, ".") < 0)
        return is_harmless(errno) ? 0 : -1;
    for (int scanned = 0, opened = 0; access && dir_next(&dir); scanned++) {
        if (scanned == MAX_SCANNED_FOR_WRITING || opened == MAX_OPENED_FOR_WRITING)
            access &= ACCESS_READ;
        if (dir.type == FILE_SYMLINK || policy_child(policy, step->siblings_of, dir.name) ||
            path_join(path, step->path, dir.name) < 0)
            continue;
        unsigned allowed = access_for_sibling(policy, path, dir.type == FILE_DIRECTORY ? access : access & ACCESS_READ);
        if (allowed && allow_sibling(sandbox, &dir, path, allowed) < 0)
            return -1;
        opened += (allowed & ACCESS_WRITE) != 0;
    }
    errno = dir.error;
    return dir.error && !is_harmless(dir.error) ? -1 : 0;
}

/* So that /dev/stdout and its kin can be opened as they were passed in, and in no other way. */
static int allow_inherited(const struct sandbox *sandbox, const struct inherited *file)
{
    int mode = file->flags & O_ACCMODE;
    unsigned access = (mode == O_WRONLY ? 0 : ACCESS_READ) | (mode == O_RDONLY ? 0 : ACCESS_WRITE);

    if (S_ISDIR(file->mode) || S_ISSOCK(file->mode) || file->flags & O_PATH)
        return 0;
    /* Pipes and memory files take no rule, and need none. */
    return add_rule(sandbox, file->fd, false, access) < 0 && errno != EBADFD ? -1 : 0;
}

/* Without Landlock, the writable mounts are all that the kernel goes by. */
static int note_writable_mounts(struct sandbox *sandbox, struct cordon_error *err)
{
    EACH(step, sandbox->plan->mounts)
        if ((step->op == MOUNT_BIND_WRITE || step->op == MOUNT_PRIVATE || step->op == MOUNT_SHARED_MEMORY ||
             step->op == MOUNT_TERMINALS) &&
            note_opening(sandbox, step->node->path, ~0U, NULL) < 0)
            return error_no_memory(err);
    return 0;
}

int ruleset_add_host_rules(struct sandbox *sandbox, struct cordon_error *err)
{
    if (!sandbox->plan->landlock_abi)
        return note_writable_mounts(sandbox, err);
    EACH(step, sandbox->plan->landlock) {
        int result = step->inside        ? note_opening(sandbox, step->path, step->access, NULL)
                     : step->siblings_of ? allow_siblings(sandbox, step)
                                         : allow_path(sandbox, step);
        if (result < 0)
            return error_from_errno(err, CORDON_E_LANDLOCK, "cannot add a Landlock rule for %s", step->path);
    }
    EACH(file, *sandbox->inherited)
        if (allow_inherited(sandbox, file) < 0)
            return error_from_errno(err, CORDON_E_LANDLOCK, "cannot add a Landlock rule for descriptor %d", file->fd);
    return 0;
}

int ruleset_add_inside_rules(struct sandbox *sandbox)
{
    EACH(step, sandbox->plan->landlock)
        if (step->inside && allow_path(sandbox, step) < 0)
            return -1;
    return 0;
}

/* A cordon with no listener of its own may be inside another, whose deputy must learn of its rules. */
int ruleset_enforce(struct sandbox *sandbox)
{
    long mark = sandbox->listener_fd >= 0 ? UNTRAPPED_RESTRICTION : 0;
    return sandbox->plan->landlock_abi ? (int)syscall(SYS_landlock_restrict_self, sandbox->ruleset_fd, 0, mark) : 0;
}
