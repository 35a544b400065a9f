/* Changes what is kept about a file, and gets it to the disk. */
#include "system/windows/attributes.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/fd.h"
#include "system/system.h"
#include "system/windows/native.h"
#include "system/windows/nt.h"
#include "system/windows/place.h"
#include "system/windows/ticks.h"

int attributes_set_read_only(HANDLE handle, bool is_read_only)
{
    FILE_BASIC_INFO info;

    if (!GetFileInformationByHandleEx(handle, FileBasicInfo, &info, sizeof info))
        return nt_check(FALSE);
    bool was_read_only = info.FileAttributes & FILE_ATTRIBUTE_READONLY;
    if (was_read_only == is_read_only)
        return was_read_only;
    /* Zeros leave the times alone, and would leave the attributes too. */
    DWORD changed = (info.FileAttributes ^ FILE_ATTRIBUTE_READONLY) & ~(DWORD)FILE_ATTRIBUTE_NORMAL;
    info = (FILE_BASIC_INFO){ .FileAttributes = changed ? changed : FILE_ATTRIBUTE_NORMAL };
    NATIVE_AUTO_CLOSE HANDLE writable = place_reopen(handle, FILE_WRITE_ATTRIBUTES);
    if (!writable || nt_check(SetFileInformationByHandle(writable, FileBasicInfo, &info, sizeof info)) < 0)
        return -1;
    return was_read_only;
}

/* On a directory the attribute protects nothing, and means something else to Explorer. */
int fchmod(int fd, mode_t mode)
{
    const struct object *object = descriptor_find(fd);

    if (!object || object->kind != OBJECT_FILE)
        return !object ? -1 : object->kind == OBJECT_DIRECTORY ? 0 : nt_refuse(ENOTSUP);
    return attributes_set_read_only(object->handle, !(mode & S_IWUSR)) < 0 ? -1 : 0;
}

int fchmodat(int dir_fd, const char *path, mode_t mode, int flags)
{
    AUTO_CLOSE int fd = openat(dir_fd, path, O_PATH | (flags & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0));
    return fd < 0 ? -1 : fchmod(fd, mode);
}

int utimensat(int dir_fd, const char *path, const struct timespec times[2], int flags)
{
    struct opening how = { FILE_WRITE_ATTRIBUTES, .follows = !(flags & AT_SYMLINK_NOFOLLOW) };
    NATIVE_AUTO_CLOSE HANDLE handle = place_open_at(dir_fd, path, &how);
    FILE_BASIC_INFO info = {
        .LastAccessTime.QuadPart = times[0].tv_nsec == UTIME_OMIT ? 0 : ticks_from_time(times[0]),
        .LastWriteTime.QuadPart = times[1].tv_nsec == UTIME_OMIT ? 0 : ticks_from_time(times[1]),
    };

    return handle ? nt_check(SetFileInformationByHandle(handle, FileBasicInfo, &info, sizeof info)) : -1;
}

/* Flushing takes a handle that could write, which a read-only file gives only while it is not. */
static HANDLE open_to_flush(const struct object *object)
{
    HANDLE handle = place_reopen(object->handle, FILE_APPEND_DATA);

    if (handle || errno != EACCES || object->kind != OBJECT_FILE ||
        attributes_set_read_only(object->handle, false) != 1)
        return handle;
    handle = place_reopen(object->handle, FILE_APPEND_DATA);
    if (attributes_set_read_only(object->handle, true) < 0)
        native_close(&handle);
    return handle;
}

int fsync(int fd)
{
    const struct object *object = descriptor_find(fd);

    if (!object || (object->kind != OBJECT_FILE && object->kind != OBJECT_DIRECTORY))
        return object ? nt_refuse(EINVAL) : -1;
    if (object->flags & O_ACCMODE)
        return nt_check(FlushFileBuffers(object->handle));
    NATIVE_AUTO_CLOSE HANDLE handle = open_to_flush(object);
    if (!handle || nt_check(FlushFileBuffers(handle)) == 0)
        return handle ? 0 : -1;
    /* Some file systems, on servers above all, have nothing to flush for a directory. */
    return object->kind == OBJECT_DIRECTORY && (errno == ENOTSUP || errno == EINVAL) ? 0 : -1;
}

int syncfs(int fd)
{
    return descriptor_find(fd) ? nt_refuse(ENOSYS) : -1;
}

bool system_is_mounted_read_only(const char *path)
{
    (void)path;
    return false;
}

/* Space that is allocated beyond the end is given back when the file is closed. */
int system_claim_room(int fd, off_t size)
{
    FILE_ALLOCATION_INFO room = { .AllocationSize.QuadPart = size };
    struct stat status;

    if (fstat(fd, &status) < 0 || size <= status.st_size ||
        nt_check(SetFileInformationByHandle(native_handle(fd), FileAllocationInfo, &room, sizeof room)) == 0)
        return 0;
    return errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? -1 : 0;
}
