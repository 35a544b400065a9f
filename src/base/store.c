/* Files that cordon keeps for the user. */
#include "base/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"

enum { LOCK_TRIES = 1000, LOCK_PAUSE_US = 1000 };

#define NAME_START "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

uint64_t store_hash(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325U;

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash;
}

bool store_is_name(const char *name)
{
    return *name && strchr(NAME_START, *name) && !name[strspn(name, NAME_START "._-")] &&
           strlen(name) <= STORE_MAX_NAME_BYTES;
}

int store_make_parents(const char *path)
{
    char above[PATH_MAX];

    if (path_copy(above, path) < 0)
        return -1;
    for (char *slash = above; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (access(above, F_OK) < 0 && mkdir(above, 0700) < 0 && errno != EEXIST)
            return -1;
    }
    return 0;
}

static int fill(int fd, const char *path, const struct text *content, mode_t mode)
{
    struct stat old;

    if (stat(path, &old) == 0) {
        mode = old.st_mode & 0777;
        if (geteuid() == 0 && fchown(fd, old.st_uid, old.st_gid) < 0)
            return -1;
    }
    return text_write(content, fd) < 0 || fchmod(fd, mode) < 0 ? -1 : fsync(fd);
}

int store_replace(const char *path, const struct text *content, mode_t new_mode)
{
    char temporary[PATH_MAX];

    if (snprintf(temporary, sizeof temporary, "%s" STORE_NEW_SUFFIX, path) >= (int)sizeof temporary) {
        errno = ENAMETOOLONG;
        return -1;
    }
    unlink(temporary);
    AUTO_CLOSE int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return -1;
    if (fill(fd, path, content, new_mode) == 0 && rename(temporary, path) == 0)
        return 0;
    int saved = errno;
    unlink(temporary);
    errno = saved;
    return -1;
}

/* A confined command can take the lock too, so it is waited for only briefly. */
int store_lock(const char *path)
{
    char directory[PATH_MAX];

    if (path_copy(directory, path) < 0)
        return -1;
    path_pop(directory);
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int tries = 0; fd >= 0 && tries < LOCK_TRIES && flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK;
         tries++)
        usleep(LOCK_PAUSE_US);
    return fd;
}
