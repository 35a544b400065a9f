/* Reading and removing directories without allocating. */
#include "base/dir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"

struct kernel_dirent {
    uint64_t inode, offset;
    unsigned short length;
    unsigned char type;
    char name[];
};

enum file_type file_type_of(mode_t mode)
{
    return S_ISREG(mode) ? FILE_REGULAR : S_ISDIR(mode) ? FILE_DIRECTORY : S_ISLNK(mode) ? FILE_SYMLINK : FILE_SPECIAL;
}

enum file_type file_type_at(int dir_fd, const char *path)
{
    struct stat status;
    return fstatat(dir_fd, path, &status, AT_SYMLINK_NOFOLLOW) < 0 ? FILE_ABSENT : file_type_of(status.st_mode);
}

int dir_open(struct dir *dir, int parent_fd, const char *path)
{
    dir->offset = dir->filled = 0;
    dir->fd = openat(parent_fd, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    dir->error = dir->fd < 0 ? errno : 0;
    return dir->fd < 0 ? -1 : 0;
}

void dir_close(struct dir *dir)
{
    fd_close(&dir->fd);
}

bool dir_next(struct dir *dir)
{
    while (!dir->error) {
        if (dir->offset == dir->filled) {
            long length = syscall(SYS_getdents64, dir->fd, dir->buffer, sizeof dir->buffer);
            if (length <= 0) {
                dir->error = length < 0 ? errno : 0;
                return false;
            }
            dir->offset = 0;
            dir->filled = (size_t)length;
        }
        const struct kernel_dirent *entry = (const void *)(dir->buffer + dir->offset);
        dir->offset += entry->length;
        if (strcmp(entry->name, ".") == 0 || strcmp(entry->name, "..") == 0)
            continue;
        dir->name = entry->name;
        dir->type = entry->type == DT_UNKNOWN ? file_type_at(dir->fd, entry->name) : file_type_of(DTTOIF(entry->type));
        return true;
    }
    return false;
}

/* Through a descriptor, since chmod() would follow a symlink swapped in for the directory. */
static void unlock(int parent_fd, const char *name)
{
    char link[FD_NAME_BYTES];
    AUTO_CLOSE int fd = openat(parent_fd, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    if (fd >= 0)
        chmod(fd_numbered_name(link, "/proc/self/fd/", (unsigned)fd, ""), 0700);
}

/* Empties one directory by moving its subdirectories up to `top_fd`: no depth of tree then exhausts the stack. */
static void flatten(int top_fd, const char *name, unsigned *serial)
{
    AUTO_DIR struct dir dir;
    char moved[FD_NAME_BYTES];

    unlock(top_fd, name);
    dir_open(&dir, top_fd, name);
    while (dir_next(&dir)) {
        if (dir.type != FILE_DIRECTORY) {
            unlinkat(dir.fd, dir.name, 0);
            continue;
        }
        unlock(dir.fd, dir.name);
        while (renameat(dir.fd, dir.name, top_fd, fd_numbered_name(moved, "removing-", ++*serial, "")) < 0 &&
               (errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR)) {
        }
    }
}

int dir_remove_tree(int parent_fd, const char *name)
{
    unsigned serial = 0;

    unlock(parent_fd, name);
    for (bool progress = true; progress;) {
        AUTO_DIR struct dir top;
        progress = false;
        dir_open(&top, parent_fd, name);
        while (dir_next(&top)) {
            if (top.type == FILE_DIRECTORY)
                flatten(top.fd, top.name, &serial);
            progress |= unlinkat(top.fd, top.name, top.type == FILE_DIRECTORY ? AT_REMOVEDIR : 0) == 0;
        }
    }
    return unlinkat(parent_fd, name, AT_REMOVEDIR);
}

int dir_make_path(const char *path, size_t *made)
{
    static const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    AUTO_CLOSE int fd = open("/", flags);

    *made = 0;
    for (size_t length; fd >= 0 && (length = path_component(&path)); path += length) {
        char name[PATH_MAX] = "";
        int next = path_push(name, path, length) < 0 ? -1 : openat(fd, name, flags);
        if (next < 0 && errno == ENOENT && mkdirat(fd, name, 0777) == 0) {
            ++*made;
            next = openat(fd, name, flags);
        }
        fd_close(&fd);
        fd = next;
    }
    return fd_take(&fd);
}
