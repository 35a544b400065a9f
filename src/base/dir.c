/* Making and removing directories. */
#include "base/dir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/doubt.h"
#include "base/fd.h"
#include "base/path.h"
#include "system/system.h"

enum file_type file_type_of(mode_t mode)
{
    return S_ISREG(mode) ? FILE_REGULAR : S_ISDIR(mode) ? FILE_DIRECTORY : S_ISLNK(mode) ? FILE_SYMLINK : FILE_SPECIAL;
}

enum file_type file_type_at(int dir_fd, const char *path)
{
    struct stat status;
    return doubt_note(fstatat(dir_fd, path, &status, AT_SYMLINK_NOFOLLOW), path) < 0 ? FILE_ABSENT
                                                                                     : file_type_of(status.st_mode);
}

bool dir_mode_locks_out(mode_t mode)
{
    return ~mode & (S_IRUSR | S_IXUSR);
}

bool dir_look_at_entry(struct dir *dir)
{
    dir->type = file_type_at(dir->fd, dir->name);
    dir->error = dir->type == FILE_ABSENT && errno != ENOENT ? errno : 0;
    return !dir->error;
}

/* Empties one directory by moving its subdirectories up to `top_fd`: no depth of tree then exhausts the stack. */
static void flatten(int top_fd, const char *name, unsigned *serial)
{
    AUTO_DIR struct dir dir;
    char moved[FD_NAME_BYTES];

    system_chmod_directory(top_fd, name, 0700);
    dir_open(&dir, top_fd, name);
    while (dir_next(&dir)) {
        if (dir.type != FILE_DIRECTORY) {
            unlinkat(dir.fd, dir.name, 0);
            continue;
        }
        system_chmod_directory(dir.fd, dir.name, 0700);
        while (renameat(dir.fd, dir.name, top_fd, fd_numbered_name(moved, "removing-", ++*serial, "")) < 0 &&
               (errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR)) {
        }
    }
}

int dir_remove_tree(int parent_fd, const char *name)
{
    unsigned serial = 0;

    system_chmod_directory(parent_fd, name, 0700);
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
