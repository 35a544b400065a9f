/* Reads directories without allocating. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/dir.h"
#include "base/doubt.h"
#include "base/fd.h"

struct kernel_dirent {
    uint64_t inode, offset;
    unsigned short length;
    unsigned char type;
    char name[];
};

int dir_open(struct dir *dir, int parent_fd, const char *path)
{
    dir->offset = dir->filled = 0;
    dir->fd = openat(parent_fd, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    dir->error = dir->fd < 0 ? errno : 0;
    return doubt_note(dir->fd, path) < 0 ? -1 : 0;
}

void dir_close(struct dir *dir)
{
    fd_close(&dir->fd);
}

bool dir_next(struct dir *dir)
{
    while (!dir->error) {
        if (dir->offset == dir->filled) {
            long length = doubt_note(syscall(SYS_getdents64, dir->fd, dir->buffer, sizeof dir->buffer), NULL);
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
        dir->type = file_type_of(DTTOIF((mode_t)entry->type));
        return entry->type != DT_UNKNOWN || dir_look_at_entry(dir);
    }
    return false;
}
