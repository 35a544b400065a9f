/* File descriptors. */
#include "base/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/doubt.h"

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

int fd_reserve_standard(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) != fd)
            return -1;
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

int fd_open_by_steps(int dir_fd, const char *path)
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

static int open_without_blocking(int dir_fd, const char *path)
{
    return (int)doubt_note(openat(dir_fd, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), path);
}

ssize_t fd_read_small(int dir_fd, const char *path, char *buffer, size_t size)
{
    AUTO_CLOSE int fd = open_without_blocking(dir_fd, path);
    ssize_t length = fd < 0 ? -1 : doubt_note(read(fd, buffer, size - 1), path);

    buffer[length < 0 ? 0 : length] = '\0';
    return length;
}

ssize_t fd_load(struct arena *arena, int dir_fd, const char *path, size_t limit, char **out)
{
    struct stat status;

    /* Looking first keeps a planted link to a device from being opened. */
    if (doubt_note(fstatat(dir_fd, path, &status, 0), path) < 0)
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
        ssize_t more = doubt_note(read(fd, bytes + length, (size_t)(status.st_size - length)), path);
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
