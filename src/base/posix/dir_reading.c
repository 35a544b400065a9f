/* Reads directories with the C library. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/dir.h"
#include "base/doubt.h"
#include "base/fd.h"

int dir_open(struct dir *dir, int parent_fd, const char *path)
{
    dir->fd = openat(parent_fd, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    dir->stream = dir->fd < 0 ? NULL : fdopendir(dir->fd);
    dir->error = dir->stream ? 0 : errno;
    if (!dir->stream)
        fd_close(&dir->fd);
    return (int)doubt_note(dir->stream ? 0 : -1, path);
}

void dir_close(struct dir *dir)
{
    int saved = errno;

    if (fd_take(&dir->fd) >= 0)
        closedir(dir->stream);
    errno = saved;
}

bool dir_next(struct dir *dir)
{
    int saved = errno;

    while (!dir->error) {
        errno = 0;
        const struct dirent *entry = readdir(dir->stream);
        dir->error = entry ? 0 : errno;
        errno = dir->error ? dir->error : saved;
        doubt_note(dir->error ? -1 : 0, NULL);
        if (!entry)
            return false;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        dir->name = entry->d_name;
        dir->type = entry->d_type == DT_DIR ? FILE_DIRECTORY : FILE_REGULAR;
        return entry->d_type == DT_DIR || entry->d_type == DT_REG || dir_look_at_entry(dir);
    }
    return false;
}
