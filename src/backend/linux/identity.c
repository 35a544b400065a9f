/* Who the command is: the caller's own ids, with no privilege beyond root's over files. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "backend/linux/linux.h"
#include "base/capability.h"
#include "base/fd.h"

/* Maps each id that exists in this user namespace to itself. */
static const char *identity_map(struct arena *arena, const char *path)
{
    char ranges[4096];
    const char *map = "";

    if (fd_read_small(AT_FDCWD, path, ranges, sizeof ranges) <= 0)
        return NULL;
    for (char *next = ranges; map;) {
        unsigned long first = strtoul(next, &next, 10);
        strtoul(next, &next, 10);
        unsigned long count = strtoul(next, &next, 10);
        if (count == 0)
            break;
        map = arena_printf(arena, "%s%lu %lu %lu\n", map, first, first, count);
    }
    return map;
}

static int make_maps(struct arena *arena, struct sandbox *sandbox)
{
    if (geteuid() == 0) {
        sandbox->uid_map = identity_map(arena, "/proc/self/uid_map");
        sandbox->gid_map = identity_map(arena, "/proc/self/gid_map");
    } else {
        sandbox->uid_map = arena_printf(arena, "%u %u 1\n", geteuid(), geteuid());
        sandbox->gid_map = arena_printf(arena, "%u %u 1\n", getegid(), getegid());
    }
    return sandbox->uid_map && sandbox->gid_map ? 0 : -1;
}

int identity_prepare_maps(struct sandbox *sandbox, struct cordon_error *err)
{
    return make_maps(sandbox->plan->policy->arena, sandbox) < 0
               ? error_from_errno(err, CORDON_E_ID_MAP, "cannot read the id maps")
               : 0;
}

static int write_file(int dir_fd, const char *name, const char *text)
{
    AUTO_CLOSE int fd = openat(dir_fd, name, O_WRONLY | O_CLOEXEC);
    return fd < 0 ? -1 : fd_write_all(fd, text, strlen(text));
}

static int write_maps(const struct sandbox *sandbox, const char *process)
{
    AUTO_CLOSE int fd = open(process, O_PATH | O_DIRECTORY | O_CLOEXEC);

    if (fd < 0 || write_file(fd, "setgroups", "deny") < 0 || write_file(fd, "uid_map", sandbox->uid_map) < 0)
        return -1;
    return write_file(fd, "gid_map", sandbox->gid_map);
}

/* More than one id can only be mapped from outside the namespace. */
int identity_map_root(struct sandbox *sandbox, pid_t keeper, struct cordon_error *err)
{
    char process[FD_NAME_BYTES];

    if (write_maps(sandbox, fd_numbered_name(process, "/proc/", (unsigned)keeper, "")) < 0)
        return error_from_errno(err, CORDON_E_ID_MAP, "cannot map root's ids");
    return 0;
}

int identity_map_process(struct arena *arena, pid_t pid)
{
    struct sandbox maps = { 0 };
    char process[FD_NAME_BYTES];

    return make_maps(arena, &maps) < 0 ? -1 : write_maps(&maps, fd_numbered_name(process, "/proc/", (unsigned)pid, ""));
}

int identity_map_self(struct sandbox *sandbox)
{
    return sandbox->plan->host.is_root ? 0 : write_maps(sandbox, "/proc/self");
}

/* The keeper's memory and descriptors hold cordon's environment and its report. So far its capabilities hid them. */
static int drop_privileges(bool will_exec)
{
    if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return -1;
    return capability_reduce(will_exec);
}

/* no_new_privs also keeps root from regaining capabilities at exec. */
int identity_drop_privileges(struct sandbox *sandbox)
{
    (void)sandbox;
    return drop_privileges(true);
}

int identity_drop_keepers_privileges(struct sandbox *sandbox)
{
    (void)sandbox;
    return drop_privileges(false);
}
