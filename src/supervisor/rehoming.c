/*
 * Renames a directory in an overlay. A twin is built of hard links beside the destination, and renamed into place. Only
 * then is the source taken apart, so a failure changes nothing, and a kill loses nothing.
 */
#include "supervisor/rehoming.h"

#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/fd.h"
#include "supervisor/deputy.h"
#include "supervisor/outside.h"

/* The depth is what the stack of a supervisor's thread has room for. */
enum { MAX_DEPTH = 64, TO_DIRECTORY = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

struct name {
    int parent;
    const char *text;
};

struct renaming {
    struct name from, to;
    unsigned flags;
};

/* A directory and its twin. */
struct pair {
    struct dir dir;
    int source, twin;
    struct stat status;
    bool is_opened_up;
};

static void pair_close(struct pair *pair)
{
    char link[FD_NAME_BYTES];
    int saved = errno;

    if (pair->is_opened_up)
        chmod(place_link_to(link, pair->source), pair->status.st_mode & ALLPERMS);
    dir_close(&pair->dir);
    fd_close(&pair->source);
    fd_close(&pair->twin);
    errno = saved;
}

#define AUTO_PAIR __attribute__((cleanup(pair_close)))

/* Renaming a tree needs no access to the directories in it, but this does. */
static int pair_open(struct pair *pair, struct name source, struct name twin, int depth)
{
    char link[FD_NAME_BYTES];

    errno = EXDEV;
    if (depth == MAX_DEPTH || (pair->source = openat(source.parent, source.text, TO_DIRECTORY)) < 0 ||
        fstat(pair->source, &pair->status) < 0)
        return -1;
    pair->twin = openat(twin.parent, twin.text, TO_DIRECTORY);
    pair->is_opened_up = (pair->status.st_mode & S_IRWXU) != S_IRWXU &&
                         chmod(place_link_to(link, pair->source), (pair->status.st_mode & ALLPERMS) | S_IRWXU) == 0;
    return pair->twin < 0 ? -1 : dir_open(&pair->dir, pair->source, ".");
}

static bool is_on_fuse(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) == 0 && system.f_type == FUSE_SUPER_MAGIC;
}

static int build_twin(struct name source, struct name twin, int depth)
{
    AUTO_PAIR struct pair pair = { .dir.fd = -1, .source = -1, .twin = -1 };

    if (mkdirat(twin.parent, twin.text, S_IRWXU) < 0 || pair_open(&pair, source, twin, depth) < 0)
        return -1;
    while (dir_next(&pair.dir)) {
        struct name from = { pair.source, pair.dir.name }, to = { pair.twin, pair.dir.name };
        /* fuse-overlayfs mixes hard links up. What has no twin moves when the source is taken apart. */
        if (pair.dir.type == FILE_SPECIAL || (pair.dir.type != FILE_DIRECTORY && is_on_fuse(pair.source)))
            continue;
        if ((pair.dir.type == FILE_DIRECTORY ? build_twin(from, to, depth + 1)
                                             : linkat(from.parent, from.text, to.parent, to.text, 0)) < 0)
            return -1;
    }
    errno = pair.dir.error;
    return errno ? -1 : 0;
}

/* What another command has put in the source meanwhile moves too. */
static void take_apart(struct name source, struct name twin, int depth)
{
    AUTO_PAIR struct pair pair = { .dir.fd = -1, .source = -1, .twin = -1 };
    char link[FD_NAME_BYTES];

    if (pair_open(&pair, source, twin, depth) < 0)
        return;
    while (dir_next(&pair.dir)) {
        struct name from = { pair.source, pair.dir.name }, to = { pair.twin, pair.dir.name };
        if (file_type_at(to.parent, to.text) == FILE_ABSENT || pair.dir.type != FILE_DIRECTORY)
            renameat(from.parent, from.text, to.parent, to.text);
        if (pair.dir.type == FILE_DIRECTORY)
            take_apart(from, to, depth + 1);
        else if (file_type_at(to.parent, to.text) != FILE_ABSENT)
            unlinkat(from.parent, from.text, 0);
    }
    place_link_to(link, pair.twin);
    if (fchownat(pair.twin, "", pair.status.st_uid, pair.status.st_gid, AT_EMPTY_PATH) < 0)
        pair.status.st_mode &= ~(mode_t)S_ISGID;
    utimensat(AT_FDCWD, link, (struct timespec[]){ pair.status.st_atim, pair.status.st_mtim }, 0);
    chmod(link, pair.status.st_mode & ALLPERMS);
    pair.is_opened_up &= unlinkat(source.parent, source.text, AT_REMOVEDIR) < 0;
}

static const char *temporary_name(char buffer[FD_NAME_BYTES])
{
    unsigned random = 0;
    return getrandom(&random, sizeof random, 0) < 0 ? ".cordon-rename"
                                                    : fd_numbered_name(buffer, ".cordon-rename-", random, "");
}

/* Whether `to` is `from`, or lies in it. The kernel answers such a rename by itself. */
static bool leads_into(struct name from, struct name to)
{
    AUTO_CLOSE int fd = openat(to.parent, ".", TO_DIRECTORY);
    struct stat source, here, below = { 0 };

    if (fstatat(from.parent, from.text, &source, AT_SYMLINK_NOFOLLOW) < 0 ||
        (fstatat(to.parent, to.text, &here, AT_SYMLINK_NOFOLLOW) == 0 && here.st_ino == source.st_ino))
        return true;
    while (fstat(fd, &here) == 0 && here.st_dev == source.st_dev && here.st_ino != below.st_ino) {
        AUTO_CLOSE int inner = fd;
        fd = openat(inner, "..", TO_DIRECTORY);
        if (here.st_ino == source.st_ino)
            return true;
        below = here;
    }
    return false;
}

static int move(struct name from, struct name to, unsigned flags)
{
    char buffer[FD_NAME_BYTES];
    struct name twin = { to.parent, temporary_name(buffer) };

    /* fuse-overlayfs leaves no whiteout when it renames a directory, so what that had replaced would come back. */
    if (!is_on_fuse(from.parent) || leads_into(from, to)) {
        if (renameat2(from.parent, from.text, to.parent, to.text, flags) == 0)
            return 0;
        if (errno != EXDEV)
            return -1;
    }
    if (build_twin(from, twin, 0) == 0 && renameat2(twin.parent, twin.text, to.parent, to.text, flags) == 0) {
        take_apart(from, to, 0);
        errno = EIO;
        return is_on_fuse(from.parent) && file_type_at(from.parent, from.text) != FILE_ABSENT ? -1 : 0;
    }
    int cause = errno;
    dir_remove_tree(twin.parent, twin.text);
    errno =
        cause == ENOTEMPTY || cause == EEXIST || cause == ENOTDIR || cause == ENOSPC || cause == EDQUOT ? cause : EXDEV;
    return -1;
}

/* Away and back, after which it is in the upper layer. */
static int raise_up(struct name name)
{
    char buffer[FD_NAME_BYTES];
    struct name away = { name.parent, temporary_name(buffer) };

    return move(name, away, RENAME_NOREPLACE) < 0 ? -1 : move(away, name, RENAME_NOREPLACE);
}

static long run(void *argument)
{
    const struct renaming *renaming = argument;
    struct name from = renaming->from, to = renaming->to;

    if (!(renaming->flags & RENAME_EXCHANGE))
        return move(from, to, renaming->flags) < 0 ? -errno : 0;
    /* fuse-overlayfs loses files in an exchange. Programs expect this answer from a file system that has none. */
    if (is_on_fuse(from.parent))
        return -EINVAL;
    if (renameat2(from.parent, from.text, to.parent, to.text, renaming->flags) == 0)
        return 0;
    return errno != EXDEV || raise_up(from) < 0 || raise_up(to) < 0 ||
                   renameat2(from.parent, from.text, to.parent, to.text, renaming->flags) < 0
               ? -errno
               : 0;
}

/* With a trailing slash, the kernel would follow a symlink that was swapped in. */
static const char *bare_name(char buffer[NAME_MAX + 2], const struct place *place)
{
    *(char *)mempcpy(buffer, place->name, strcspn(place->name, "/")) = '\0';
    return buffer;
}

long rehoming_rename(struct call *call, const struct place *from, const struct place *to, unsigned flags)
{
    char names[2][NAME_MAX + 2];
    struct renaming renaming = { { from->parent, bare_name(names[0], from) },
                                 { to->parent, bare_name(names[1], to) },
                                 flags };

    return outside_share_a_mount(from, to) ? deputy_run(call, run, &renaming, false) : -EXDEV;
}
