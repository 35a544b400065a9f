/* What a denied call would have given without cordon. It only looks, and nothing is allowed on its word. */
#include "supervisor/outside.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/path.h"

static int access_at(int dir_fd, const char *name, int mode)
{
    return syscall(SYS_faccessat2, dir_fd, name, mode, AT_EACCESS | AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW) < 0 ? errno
                                                                                                             : 0;
}

int outside_access(const struct place *place, int mode)
{
    if (place->error || !place->exists)
        return place->error ? place->error : ENOENT;
    return place->object >= 0 ? access_at(place->object, "", mode) : access_at(place->parent, place->name, mode);
}

static bool is_directory_at(const struct place *place)
{
    return place->exists && S_ISDIR(place->status.st_mode);
}

static bool is_own(const struct stat *status)
{
    return geteuid() == 0 || geteuid() == status->st_uid;
}

int outside_create(const struct place *place, bool is_directory)
{
    if (place->error || place->exists)
        return place->error ? place->error : EEXIST;
    if (place->has_slash && !is_directory)
        return ENOENT;
    return place_is_on_procfs(place->parent) ? ENOENT : access_at(place->parent, "", W_OK | X_OK);
}

int outside_open(const struct place *place, int flags)
{
    int access_mode = flags & O_ACCMODE;
    int mode = (access_mode == O_WRONLY ? 0 : R_OK) | (access_mode != O_RDONLY || flags & O_TRUNC ? W_OK : 0);

    if (!place->error && flags & O_CREAT && place->has_slash)
        return EISDIR;
    if (place->error || !place->exists)
        return flags & O_CREAT ? outside_create(place, false) : outside_access(place, mode);
    if ((flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL))
        return EEXIST;
    if ((flags & O_DIRECTORY || place->has_slash) && !is_directory_at(place))
        return ENOTDIR;
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return outside_access(place, W_OK | X_OK);
    if (is_directory_at(place) && (mode & W_OK || flags & O_CREAT))
        return EISDIR;
    if (S_ISLNK(place->status.st_mode))
        return ELOOP;
    int error = outside_access(place, mode);
    return !error && S_ISSOCK(place->status.st_mode) ? ENXIO : error;
}

static int may_leave_directory(const struct place *place)
{
    struct stat directory;

    if (place->error || !place->exists || place->parent < 0)
        return place->error ? place->error : place->exists ? EBUSY : ENOENT;
    int error = access_at(place->parent, "", W_OK | X_OK);
    if (!error && fstat(place->parent, &directory) == 0 && directory.st_mode & S_ISVTX && !is_own(&directory) &&
        !is_own(&place->status))
        return EPERM;
    return error;
}

static bool has_entries(const struct place *place)
{
    AUTO_DIR struct dir dir;

    dir_open(&dir, place->parent, place->name);
    return dir_next(&dir);
}

int outside_remove(const struct place *place, bool is_directory)
{
    int error = may_leave_directory(place);

    if (error)
        return error;
    if (is_directory_at(place))
        return !is_directory ? EISDIR : has_entries(place) ? ENOTEMPTY : 0;
    return is_directory || place->has_slash ? ENOTDIR : 0;
}

bool outside_share_a_mount(const struct place *a, const struct place *b)
{
    struct statx first;
    struct statx second;

    return statx(a->parent >= 0 ? a->parent : a->object, "", AT_EMPTY_PATH, STATX_MNT_ID, &first) == 0 &&
           statx(b->parent, "", AT_EMPTY_PATH, STATX_MNT_ID, &second) == 0 && first.stx_mnt_id == second.stx_mnt_id;
}

int outside_rename(const struct place *from, const struct place *to, unsigned flags)
{
    if (from->error || to->error)
        return from->error ? from->error : to->error;
    if (!outside_share_a_mount(from, to))
        return EXDEV;
    if (from->exists && to->exists && flags & RENAME_NOREPLACE)
        return EEXIST;
    if (from->exists && path_within(to->path, from->path) && !text_equal(to->path, from->path))
        return EINVAL;
    int error = may_leave_directory(from);
    if (error || flags & RENAME_EXCHANGE)
        return error ? error : may_leave_directory(to);
    if ((from->has_slash || to->has_slash) && !is_directory_at(from))
        return ENOTDIR;
    return to->exists ? outside_remove(to, is_directory_at(from)) : outside_create(to, true);
}

int outside_link(const struct place *from, const struct place *to)
{
    int error = from->error || !from->exists ? outside_access(from, F_OK) : outside_create(to, false);

    if (error)
        return error;
    if (!outside_share_a_mount(from, to))
        return EXDEV;
    /* Nearly every system sets fs.protected_hardlinks. */
    return is_directory_at(from) || (!is_own(&from->status) && outside_access(from, R_OK | W_OK)) ? EPERM : 0;
}

int outside_change(const struct place *place, unsigned needs)
{
    int error = outside_access(place, W_OK);

    if (!place->error && place->exists && needs & ONLY_PLAIN_FILE && !S_ISREG(place->status.st_mode))
        return is_directory_at(place) ? EISDIR : EINVAL;
    if (place->error || !place->exists || error == EROFS)
        return error;
    if (geteuid() == 0 || (needs & NEEDS_OWNER && is_own(&place->status)))
        return 0;
    return needs & NEEDS_WRITE ? error : EPERM;
}
