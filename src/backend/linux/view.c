/*
 * Builds the command's view of the file system from the plan's mount steps. The new root is stacked on the old one,
 * so that absolute paths still reach the host's tree until view_enter(). No step follows a symlink: another sandbox
 * may be changing the same workspace.
 */
#include <fcntl.h>
#include <linux/mount.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/linux/linux.h"
#include "base/fd.h"
#include "base/path.h"

enum {
    INERT = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
    UMOUNT_DETACH = 2,
    MAX_TERMINAL_NUMBER = 128,
};

static int set_attributes(int fd, unsigned flags, uint64_t attributes)
{
    struct mount_attr attr = { .attr_set = attributes };
    return (int)syscall(SYS_mount_setattr, fd, "", AT_EMPTY_PATH | flags, &attr, sizeof attr);
}

static const char *in_root(const char *path)
{
    return path[1] ? path + 1 : ".";
}

/* A detached copy of the host's tree at `path`. */
static int copy_tree(const char *path, uint64_t attributes)
{
    AUTO_CLOSE int source = fd_open_exact(AT_FDCWD, path);
    unsigned flags = OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH;
    AUTO_CLOSE int tree = source < 0 ? -1 : (int)syscall(SYS_open_tree, source, "", flags);

    return tree < 0 || set_attributes(tree, AT_RECURSIVE, attributes) < 0 ? -1 : fd_take(&tree);
}

static int new_file_system(const char *type, const char *key, const char *value, unsigned attributes)
{
    AUTO_CLOSE int context = (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC);

    if (context < 0 || (key && syscall(SYS_fsconfig, context, FSCONFIG_SET_STRING, key, value, 0) < 0) ||
        syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
        return -1;
    return (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, attributes);
}

/* Takes over `tree`, which may be -1 with errno set. */
static int attach(struct sandbox *sandbox, int tree, const char *path)
{
    AUTO_CLOSE int mount = tree;

    if (mount < 0)
        return -1;
    AUTO_CLOSE int target =
        sandbox->root_fd < 0 ? fd_open_exact(AT_FDCWD, "/") : fd_open_exact(sandbox->root_fd, in_root(path));
    if (target < 0 ||
        syscall(SYS_move_mount, mount, "", target, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) < 0)
        return -1;
    if (sandbox->root_fd < 0)
        sandbox->root_fd = fd_take(&mount);
    return 0;
}

static int bind_host(struct sandbox *sandbox, const struct node *node, uint64_t attributes)
{
    /* Devices work only where a rule names them under /dev. */
    attributes |= path_within(node->path, "/dev") ? MOUNT_ATTR_NOSUID : INERT;
    return attach(sandbox, copy_tree(node->path, attributes), node->path);
}

/* Making a file system costs more than another mount of one, and so does ending it. */
static int mask_directory(struct sandbox *sandbox, const char *path)
{
    unsigned flags = OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH;

    if (sandbox->mask_fd >= 0)
        return attach(sandbox, (int)syscall(SYS_open_tree, sandbox->mask_fd, "", flags), path);
    sandbox->mask_fd = new_file_system("tmpfs", "mode", "000", INERT | MOUNT_ATTR_RDONLY);
    return attach(sandbox, sandbox->mask_fd < 0 ? -1 : fcntl(sandbox->mask_fd, F_DUPFD_CLOEXEC, 0), path);
}

static int seal(struct sandbox *sandbox, const char *path)
{
    AUTO_CLOSE int fd = fd_open_exact(sandbox->root_fd, in_root(path));
    return fd < 0 ? -1 : set_attributes(fd, 0, MOUNT_ATTR_RDONLY);
}

static int make_dev_links(struct sandbox *sandbox)
{
    static const char *const links[][2] = {
        { "/proc/self/fd", "dev/fd" },       { "/proc/self/fd/0", "dev/stdin" }, { "/proc/self/fd/1", "dev/stdout" },
        { "/proc/self/fd/2", "dev/stderr" }, { "pts/ptmx", "dev/ptmx" },
    };

    for (size_t i = 0; i < COUNT_OF(links); i++)
        if (symlinkat(links[i][0], sandbox->root_fd, links[i][1]) < 0 && errno != EEXIST)
            return -1;
    return 0;
}

/*
 * devpts has a file only for an open terminal, and numbers them from 0. So terminals are opened up to the wanted
 * number, and that one stays open in the keeper as a mount point.
 */
static bool reserve_terminal(struct sandbox *sandbox, unsigned wanted)
{
    int opened[MAX_TERMINAL_NUMBER];
    unsigned count = 0;
    bool reserved = false;

    while (!reserved && count < MAX_TERMINAL_NUMBER) {
        unsigned number = 0;
        int fd = openat(sandbox->root_fd, "dev/pts/ptmx", O_RDWR | O_NOCTTY | O_CLOEXEC);
        if (fd < 0)
            break;
        reserved = ioctl(fd, TIOCGPTN, &number) == 0 && number == wanted;
        if (!reserved)
            opened[count++] = fd;
        if (number > wanted)
            break;
    }
    while (count > 0)
        close(opened[--count]);
    return reserved;
}

/* Gives the caller's terminal the name that it has outside, for ttyname(); failing that, /dev/console. */
static int name_terminal(struct sandbox *sandbox)
{
    EACH(file, *sandbox->inherited) {
        if (!S_ISCHR(file->mode) || !file->path)
            continue;
        unsigned long number = strtoul(path_basename(file->path), NULL, 10);
        bool same_name = number < MAX_TERMINAL_NUMBER && reserve_terminal(sandbox, (unsigned)number);
        if (!same_name && mknodat(sandbox->root_fd, "dev/console", S_IFREG, 0) < 0)
            return 0;
        return attach(sandbox, copy_tree(file->path, MOUNT_ATTR_NOSUID), same_name ? file->path : "/dev/console");
    }
    return 0;
}

static int mount_terminals(struct sandbox *sandbox, const char *path)
{
    int devpts = new_file_system("devpts", "ptmxmode", "666", MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC);
    return attach(sandbox, devpts, path) < 0 ? -1 : name_terminal(sandbox);
}

static int mount_proc(struct sandbox *sandbox, const char *path)
{
    /* Root owns the kernel's settings there, and needs no capability to change them. */
    unsigned attributes = INERT | MOUNT_ATTR_NOEXEC | (sandbox->plan->host.is_root ? MOUNT_ATTR_RDONLY : 0);
    return attach(sandbox, new_file_system("proc", NULL, NULL, attributes), path);
}

/* The MAKE steps only ever act inside the sandbox's own file systems. */
static int take_step(struct sandbox *sandbox, const struct mount_step *step)
{
    const char *path = step->node->path;

    switch (step->op) {
    case MOUNT_BIND_READ:
        return bind_host(sandbox, step->node, MOUNT_ATTR_RDONLY);
    case MOUNT_BIND_WRITE:
        return bind_host(sandbox, step->node, 0);
    case MOUNT_MASK_FILE:
        return attach(sandbox, copy_tree("/dev/null", INERT | MOUNT_ATTR_RDONLY), path);
    case MOUNT_MASK_DIRECTORY:
        return mask_directory(sandbox, path);
    case MOUNT_SKELETON:
        return attach(sandbox, new_file_system("tmpfs", "mode", "755", INERT), path);
    case MOUNT_SEAL:
        return seal(sandbox, path);
    case MOUNT_PRIVATE:
        return attach(sandbox, new_file_system("tmpfs", "mode", "700", INERT), path);
    case MOUNT_SHARED_MEMORY:
        return attach(sandbox, new_file_system("tmpfs", "mode", "1777", INERT), path);
    case MOUNT_PROC:
        return mount_proc(sandbox, path);
    case MOUNT_TERMINALS:
        return mount_terminals(sandbox, path);
    case MOUNT_MAKE_DIRECTORY:
        return mkdirat(sandbox->root_fd, in_root(path), 0755);
    case MOUNT_MAKE_FILE:
        return mknodat(sandbox->root_fd, in_root(path), S_IFREG, 0);
    case MOUNT_MAKE_SYMLINK:
        return symlinkat(step->node->link_target, sandbox->root_fd, in_root(path));
    case MOUNT_MAKE_DEV_LINKS:
        return make_dev_links(sandbox);
    }
    errno = EINVAL;
    return -1;
}

/* A mount that the host added later would arrive writable. This is also the first call that AppArmor refuses. */
int view_detach(struct sandbox *sandbox)
{
    enum { RECURSIVE_PRIVATE = 1 << 14 | 1 << 18 };

    (void)sandbox;
    return (int)syscall(SYS_mount, NULL, "/", NULL, RECURSIVE_PRIVATE, NULL);
}

int view_begin(struct sandbox *sandbox)
{
    mode_t callers_umask = umask(022);

    for (size_t i = 0; i < USUAL_MOUNT_COUNT; i++)
        if (take_step(sandbox, &usual_mounts[i]) < 0)
            return -1;
    umask(callers_umask);
    return 0;
}

int view_build(struct sandbox *sandbox)
{
    bool has_begun = sandbox->root_fd >= 0;
    mode_t callers_umask = umask(022);

    EACH(step, sandbox->plan->mounts) {
        if (has_begun && mount_is_for_root_or_dev(step))
            continue;
        if (take_step(sandbox, step) < 0) {
            sandbox->failed_mount = (size_t)(step - sandbox->plan->mounts.items) + 1;
            return -1;
        }
    }
    fd_close(&sandbox->mask_fd);
    umask(callers_umask);
    return 0;
}

/*
 * No path leads from a mount on "/" to the one beneath it, so chroot() is enough, and it spares the wait for an RCU
 * grace period that unmounting costs. --strict promises that the host's tree does not exist, and pays.
 */
int view_enter(struct sandbox *sandbox)
{
    if (fchdir(sandbox->root_fd) < 0)
        return -1;
    if (!sandbox->plan->policy->strict)
        return chroot(".");
    return syscall(SYS_pivot_root, ".", ".") < 0 ? -1 : (int)syscall(SYS_umount2, ".", UMOUNT_DETACH);
}

int view_enter_cwd(struct sandbox *sandbox)
{
    return chdir(sandbox->plan->policy->cwd);
}

int view_reopen_directories(struct sandbox *sandbox)
{
    EACH(file, *sandbox->inherited) {
        if (!S_ISDIR(file->mode))
            continue;
        errno = ENOENT;
        AUTO_CLOSE int fd = file->path ? open(file->path, (file->flags & O_PATH) | O_DIRECTORY | O_CLOEXEC) : -1;
        if (fd < 0 || dup2(fd, file->fd) < 0)
            return -1;
    }
    return 0;
}

/* Until now the command has followed the keeper's changes of root and directory. */
int view_part_from_keeper(struct sandbox *sandbox)
{
    (void)sandbox;
    return unshare(CLONE_FS);
}
