/* A control group of the command's own. cordon changes nothing in any other. */
#include "process/limits/cgroup.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/dir.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

enum { VALUE_BYTES = 512 };

static const char name_prefix[] = "cordon-run-";

static int write_text(int dir_fd, const char *name, const char *text)
{
    AUTO_CLOSE int fd = openat(dir_fd, name, O_WRONLY | O_CLOEXEC);
    return fd < 0 ? -1 : fd_write_all(fd, text, strlen(text));
}

/* It never raises a limit that was carried over. */
static int lower(int dir_fd, const char *name, uint64_t value)
{
    char text[VALUE_BYTES];

    if (fd_read_small(dir_fd, name, text, sizeof text) <= 0)
        return -1;
    if (!text_starts_with(text, "max") && strtoull(text, NULL, 10) <= value)
        return 0;
    snprintf(text, sizeof text, "%" PRIu64, value);
    return write_text(dir_fd, name, text);
}

/* The rest of the line that starts with `key`, or NULL. */
static char *find_line(char *text, const char *key)
{
    for (char *line; (line = strsep(&text, "\n"));)
        if (text_starts_with(line, key))
            return line + strlen(key);
    return NULL;
}

static bool has_counted(const struct cgroup *group, const char *file, const char *key)
{
    char text[VALUE_BYTES];
    const char *count = fd_read_small(group->fd, file, text, sizeof text) > 0 ? find_line(text, key) : NULL;

    return count && strtoull(count, NULL, 10) > 0;
}

static bool hands_down_controllers(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    char names[VALUE_BYTES];
    struct statfs system;

    return fd >= 0 && fstatfs(fd, &system) == 0 && system.f_type == CGROUP2_SUPER_MAGIC &&
           fd_read_small(fd, "cgroup.subtree_control", names, sizeof names) > 0 &&
           (strstr(names, "memory") || strstr(names, "pids"));
}

/* A cordon that was killed could not remove its group. The kernel refuses to remove one that is in use. */
static void remove_stale(const char *parent)
{
    AUTO_DIR struct dir dir;

    dir_open(&dir, AT_FDCWD, parent);
    while (dir_next(&dir)) {
        long maker = text_starts_with(dir.name, name_prefix) ? strtol(dir.name + strlen(name_prefix), NULL, 10) : 0;
        if (maker > 0 && maker <= INT_MAX && kill((pid_t)maker, 0) < 0 && errno == ESRCH)
            unlinkat(dir.fd, dir.name, AT_REMOVEDIR);
    }
}

static int make_in(struct arena *arena, const char *parent, struct cgroup *out)
{
    char members[PATH_MAX];
    unsigned random;

    /* Moving a process takes the right to write this file, in the group that holds both places. */
    if (path_join(members, parent, "cgroup.procs") < 0 || faccessat(AT_FDCWD, members, W_OK, AT_EACCESS) < 0 ||
        getrandom(&random, sizeof random, 0) != sizeof random)
        return -1;
    remove_stale(parent);
    const char *path = arena_printf(arena, "%s/%s%d-%08x", parent, name_prefix, getpid(), random);
    if (!path || mkdir(path, 0755) < 0)
        return -1;
    *out = (struct cgroup){ .path = path, .fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) };
    out->members_fd = out->fd < 0 ? -1 : openat(out->fd, "cgroup.procs", O_WRONLY | O_CLOEXEC);
    if (out->members_fd >= 0)
        return 0;
    cgroup_remove(out);
    return -1;
}

/* A group beside cordon's own is outside that one's limits, so it gets the same. */
static int carry_limits_over(const char *own, const struct cgroup *group)
{
    static const char *const names[] = { "memory.max", "memory.high", "memory.swap.max", "pids.max", "cpu.max" };
    AUTO_CLOSE int fd = open(own, O_PATH | O_DIRECTORY | O_CLOEXEC);
    char value[VALUE_BYTES];

    for (size_t i = 0; fd >= 0 && i < COUNT_OF(names); i++)
        if (fd_read_small(fd, names[i], value, sizeof value) > 0 && write_text(group->fd, names[i], value) < 0)
            return -1;
    return fd < 0 ? -1 : 0;
}

static bool find_own(char path[PATH_MAX])
{
    char text[2 * PATH_MAX];
    const char *own =
        fd_read_small(AT_FDCWD, "/proc/self/cgroup", text, sizeof text) > 0 ? find_line(text, "0::/") : NULL;

    return own && !text_starts_with(own, "..") &&
           (*own ? path_join(path, CGROUP_MOUNT, own) : path_copy(path, CGROUP_MOUNT)) == 0;
}

/* But for the root, a group with processes hands no controller down. So the command's is usually beside cordon's. */
static void make_nearby(struct arena *arena, struct cgroup *out)
{
    char own[PATH_MAX];
    char parent[PATH_MAX];

    if (!find_own(own) || (hands_down_controllers(own) && make_in(arena, own, out) == 0))
        return;
    path_copy(parent, own);
    path_pop(parent);
    /* That root can write a group does not show that it was delegated. */
    if (geteuid() != 0 && hands_down_controllers(parent) && make_in(arena, parent, out) == 0 &&
        carry_limits_over(own, out) < 0)
        cgroup_remove(out);
}

int cgroup_make(struct arena *arena, struct cgroup *out, struct cordon_error *err)
{
    const char *named = getenv("CORDON_CGROUP");
    char parent[PATH_MAX];

    *out = (struct cgroup){ 0 };
    if (!named)
        make_nearby(arena, out);
    if (!named || !*named)
        return 0;
    if (!realpath(named, parent) || !path_within(parent, CGROUP_MOUNT) || !hands_down_controllers(parent))
        return error_set(err, CORDON_E_LIMIT,
                         "CORDON_CGROUP is %s, which is no cgroup v2 in " CGROUP_MOUNT
                         " with memory or pids in its cgroup.subtree_control; name one, or unset it",
                         named);
    return make_in(arena, parent, out) < 0 ? error_from_errno(err, CORDON_E_LIMIT, "cannot make a cgroup in %s", parent)
                                           : 0;
}

/* Swap would only slow down a command that is over its limit. And it ends whole, or half a build would go on. */
bool cgroup_limit_memory(const struct cgroup *group, uint64_t bytes)
{
    return group->path && (write_text(group->fd, "memory.swap.max", "0") == 0 || errno == ENOENT) &&
           write_text(group->fd, "memory.oom.group", "1") == 0 && lower(group->fd, "memory.max", bytes) == 0;
}

bool cgroup_limit_processes(const struct cgroup *group, uint64_t count)
{
    enum { KERNELS_MOST = 4 << 20 };
    return group->path && lower(group->fd, "pids.max", count < KERNELS_MOST ? count : KERNELS_MOST) == 0;
}

int cgroup_join(const struct cgroup *group)
{
    return group->path ? fd_write_all(group->members_fd, "0", 1) : 0;
}

/* A kill alone may be for the host's shortage. */
bool cgroup_ran_out_of_memory(const struct cgroup *group)
{
    return has_counted(group, "memory.events", "oom ") && has_counted(group, "memory.events", "oom_kill ");
}

bool cgroup_refused_a_process(const struct cgroup *group)
{
    return has_counted(group, "pids.events", "max ");
}

void cgroup_remove(struct cgroup *group)
{
    int error = errno;

    if (!group->path)
        return;
    fd_close(&group->members_fd);
    fd_close(&group->fd);
    rmdir(group->path);
    group->path = NULL;
    errno = error;
}
