/* File descriptors. */
#include "base/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void fd_close(int *fd)
{
    if (*fd < 0)
        return;
    int saved = errno;
    if (close(fd_take(fd)) < 0) /* A process that shares errno must not write it without need. */
        errno = saved;
}

int fd_take(int *fd)
{
    int taken = *fd;
    *fd = -1;
    return taken;
}

void fd_close_from(int first)
{
    struct rlimit limit;

    if (syscall(SYS_close_range, first, ~0U, 0) == 0 || getrlimit(RLIMIT_NOFILE, &limit) < 0)
        return;
    for (rlim_t fd = (rlim_t)first; fd < limit.rlim_cur; fd++)
        close((int)fd);
}

int fd_arrange(int *fds, int count)
{
    for (int i = 0; i < count; i++) {
        if (fds[i] < 0)
            fds[i] = open("/dev/null", O_RDWR | O_CLOEXEC);
        if (fds[i] < count && (fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, count)) < 0)
            return -1;
    }
    for (int i = 0; i < count; i++)
        if (dup2(fds[i], i) < 0)
            return -1;
    fd_close_from(count);
    return 0;
}

int fd_write_all(int fd, const void *bytes, size_t length)
{
    const char *rest = bytes;

    while (length > 0) {
        ssize_t written = write(fd, rest, length);
        if (written >= 0) {
            rest += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) { /* An inherited descriptor may be non-blocking. */
            poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
        } else if (errno != EINTR) {
            return -1;
        }
    }
    return 0;
}

int fd_open_resolving(int dir_fd, const char *path, int flags, mode_t mode, uint64_t resolve)
{
    struct open_how how = { .flags = (unsigned)(flags | O_CLOEXEC), .mode = mode, .resolve = resolve };
    return (int)syscall(SYS_openat2, dir_fd, path, &how, sizeof how);
}

/* For hosts without openat2(), among them a sandbox around this one. */
static int open_exact_by_steps(int dir_fd, const char *path)
{
    AUTO_CLOSE int fd = openat(dir_fd, *path == '/' ? "/" : ".", O_PATH | O_CLOEXEC);

    for (path += strspn(path, "/"); fd >= 0 && *path; path += strspn(path, "/")) {
        char name[NAME_MAX + 1] = "";
        size_t length = strcspn(path, "/");
        if (length > NAME_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int next = openat(fd, memcpy(name, path, length), O_PATH | O_NOFOLLOW | O_CLOEXEC);
        fd_close(&fd);
        fd = next;
        path += length;
    }
    return fd_take(&fd);
}

int fd_open_exact(int dir_fd, const char *path)
{
    int fd = fd_open_resolving(dir_fd, path, O_PATH | O_NOFOLLOW, 0, RESOLVE_NO_SYMLINKS);
    return fd < 0 && (errno == ENOSYS || errno == EPERM) ? open_exact_by_steps(dir_fd, path) : fd;
}

static int open_without_blocking(int dir_fd, const char *path)
{
    return openat(dir_fd, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

ssize_t fd_read_small(int dir_fd, const char *path, char *buffer, size_t size)
{
    AUTO_CLOSE int fd = open_without_blocking(dir_fd, path);
    ssize_t length = fd < 0 ? -1 : read(fd, buffer, size - 1);

    buffer[length < 0 ? 0 : length] = '\0';
    return length;
}

ssize_t fd_load(struct arena *arena, int dir_fd, const char *path, size_t limit, char **out)
{
    struct stat status;

    /* Looking first keeps a planted link to a device from being opened. */
    if (fstatat(dir_fd, path, &status, 0) < 0)
        return -1;
    if (!S_ISREG(status.st_mode) || (size_t)status.st_size > limit) {
        errno = S_ISREG(status.st_mode) ? EFBIG : EINVAL;
        return -1;
    }
    AUTO_CLOSE int fd = open_without_blocking(dir_fd, path);
    char *bytes = fd < 0 ? NULL : arena_alloc(arena, (size_t)status.st_size + 1);
    if (!bytes)
        return -1;

    ssize_t length = 0;
    while (length < status.st_size) {
        ssize_t more = read(fd, bytes + length, (size_t)(status.st_size - length));
        if (more < 0)
            return -1;
        if (more == 0)
            break;
        length += more;
    }
    *out = bytes;
    return length;
}

const char *fd_numbered_name(char buffer[FD_NAME_BYTES], const char *prefix, unsigned number, const char *suffix)
{
    char digits[12];
    char *first = digits + sizeof digits;

    *--first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    stpcpy(stpcpy(stpcpy(buffer, prefix), first), suffix);
    return buffer;
}
