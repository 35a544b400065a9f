/* One atomic change to the workspace. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "checkout/content.h"
#include "checkout/journal.h"
#include "checkout/storage.h"

#define TEMPORARY_PREFIX ".cordon-apply-"

enum { MAX_SYNCED_SINGLY = 64 };

/* One name will do, since the workspace's lock is held. */
static const char *temporary_name(const struct checkout *checkout, char buffer[FD_NAME_BYTES])
{
    return fd_numbered_name(buffer, TEMPORARY_PREFIX, (unsigned)checkout->created_s, "");
}

static int find(struct checkout *checkout, const char *path, const struct item *item, struct item *out)
{
    struct version wanted = { *item, checkout->root_fd };

    if (tree_look(checkout->root_fd, path, out) < 0)
        return storage_fail_at(checkout, "look at", path);
    if ((out->mode ^ item->mode) & ACCESSPERMS)
        return 0;
    int is_equal = version_equal(checkout, &(struct version){ *out, checkout->root_fd }, &wanted, path);
    return is_equal < 0 ? storage_fail_at(checkout, "read", path) : is_equal;
}

int step_finds(struct checkout *checkout, const char *path, const struct item *item)
{
    return find(checkout, path, item, &(struct item){ 0 });
}

static bool is_still(int parent_fd, const char *name, const struct item *found)
{
    struct item now;
    return tree_look(parent_fd, name, &now) == 0 && item_looks_same(&now, found);
}

/*
 * The file that goes is moved to the temporary name first. If somebody has changed it since it was found, it is put
 * back, and the error is EEXIST.
 */
static int displace(int parent_fd, const char *name, const char *temporary, const struct item *found, unsigned flags)
{
    if (renameat2(parent_fd, name, parent_fd, temporary, flags) < 0)
        return -1;
    if (is_still(parent_fd, temporary, found))
        return unlinkat(parent_fd, temporary, 0);
    if (renameat2(parent_fd, temporary, parent_fd, name, flags) == 0)
        errno = EEXIST;
    return -1;
}

/* Not every file system can exchange names, and a full one may have no room for another. */
static int remove_file(int parent_fd, const char *name, const char *temporary, const struct item *found)
{
    if (displace(parent_fd, name, temporary, found, RENAME_NOREPLACE) == 0)
        return 0;
    if (errno != EINVAL && errno != ENOSPC && errno != EDQUOT)
        return -1;
    return is_still(parent_fd, name, found) ? unlinkat(parent_fd, name, 0) : (errno = EEXIST, -1);
}

/* The content reaches the disk before its name does, or a power cut could leave an empty file for the user's. */
static int put(struct checkout *checkout, int parent_fd, const char *name, const char *temporary,
               const struct item *found, const struct item *to)
{
    AUTO_CLOSE int content = version_open(checkout, &(struct version){ *to, -1 }, NULL);
    bool replaces = found->type != FILE_ABSENT;

    if (content < 0 || content_create(parent_fd, temporary, content, to) < 0)
        return -1;
    AUTO_CLOSE int made = replaces && to->type == FILE_REGULAR ? tree_open_content_at(parent_fd, temporary) : -1;
    if (made >= 0 && fsync(made) < 0)
        return -1;
    if ((replaces ? displace(parent_fd, name, temporary, found, RENAME_EXCHANGE)
                  : renameat2(parent_fd, temporary, parent_fd, name, RENAME_NOREPLACE)) == 0)
        return 0;
    if (errno != EINVAL)
        return -1;
    return is_still(parent_fd, name, found) ? renameat(parent_fd, temporary, parent_fd, name) : (errno = EEXIST, -1);
}

/* A directory keeps the set-group-id and sticky bits that it has or inherits. */
static int put_directory(int parent_fd, const char *name, const struct item *from, const struct item *to)
{
    struct stat status;

    if (from->type == FILE_ABSENT && mkdirat(parent_fd, name, S_IRWXU) < 0)
        return -1;
    if (from->type == FILE_ABSENT && (to->owner != geteuid() || to->group != getegid()) &&
        fchownat(parent_fd, name, to->owner, to->group, AT_SYMLINK_NOFOLLOW) < 0 && errno != EPERM && errno != EINVAL)
        return -1;
    if (fstatat(parent_fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return -1;
    return tree_chmod(parent_fd, name, to->mode | (status.st_mode & (S_ISGID | S_ISVTX)));
}

static int change(struct checkout *checkout, int parent_fd, const char *name, const struct item *found,
                  const struct item *to)
{
    char temporary[FD_NAME_BYTES];

    temporary_name(checkout, temporary);
    if (to->type == FILE_DIRECTORY)
        return put_directory(parent_fd, name, found, to);
    if (to->type != FILE_ABSENT)
        return put(checkout, parent_fd, name, temporary, found, to);
    return found->type == FILE_DIRECTORY ? unlinkat(parent_fd, name, AT_REMOVEDIR)
                                         : remove_file(parent_fd, name, temporary, found);
}

int step_take(struct checkout *checkout, const char *path, const struct item *from, const struct item *to)
{
    AUTO_LOAN struct loan parent = { .fd = -1 };
    struct item found;
    int result = find(checkout, path, from, &found);

    if (result <= 0)
        return result;
    if (loan_open_parent(&parent, checkout->root_fd, path) == 0 &&
        change(checkout, parent.fd, path_basename(path), &found, to) == 0)
        return 1;
    result = errno == ENOTEMPTY || errno == EEXIST || (parent.fd < 0 && (errno == ENOENT || errno == ENOTDIR))
                 ? 0
                 : storage_fail_at(checkout, "change", path);
    step_clean_up(checkout, path);
    return result;
}

void step_clean_up(struct checkout *checkout, const char *path)
{
    AUTO_LOAN struct loan parent = { .fd = -1 };
    char temporary[FD_NAME_BYTES];

    if (loan_open_parent(&parent, checkout->root_fd, path) == 0)
        unlinkat(parent.fd, temporary_name(checkout, temporary), 0);
}

bool step_is_reserved(const char *name)
{
    return text_starts_with(name, TEMPORARY_PREFIX);
}

/* Some file systems cannot flush a directory. */
static int flush(int parent_fd, const char *name)
{
    enum file_type type = file_type_at(parent_fd, name);
    AUTO_CLOSE int fd = type == FILE_REGULAR     ? tree_open_content_at(parent_fd, name)
                        : type == FILE_DIRECTORY ? openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                                                 : -1;

    return fd >= 0 && fsync(fd) < 0 && errno != EINVAL ? -1 : 0;
}

int step_flush_all(struct checkout *checkout, const fact_list *journal)
{
    size_t count = 0;

    EACH(step, *journal)
        count += step->kind == FACT_STEP;
    if (count > MAX_SYNCED_SINGLY)
        return syncfs(checkout->root_fd) < 0 ? storage_fail_at(checkout, "flush", "") : 0;
    EACH(step, *journal) {
        AUTO_LOAN struct loan parent = { .fd = -1 };
        if (step->kind == FACT_STEP && loan_open_parent(&parent, checkout->root_fd, step->path) == 0 &&
            (flush(parent.fd, path_basename(step->path)) < 0 || flush(parent.fd, ".") < 0))
            return storage_fail_at(checkout, "flush", step->path);
    }
    return 0;
}

static int compare_times(const void *a, const void *b)
{
    int64_t first = (*(struct item *const *)a)->modified_ns, second = (*(struct item *const *)b)->modified_ns;
    return (first > second) - (first < second);
}

int step_renew_times(struct checkout *checkout, fact_list *journal, bool of_earlier)
{
    struct item **items = arena_alloc(checkout->arena, (journal->count + 1) * sizeof(struct item *));
    int64_t now_ns = stamp_now_ns();
    size_t count = 0;

    if (!items)
        return error_no_memory(checkout->err);
    EACH(fact, *journal)
        if (fact->kind == FACT_STEP)
            items[count++] = of_earlier ? &fact->item : &fact->other;
    qsort(items, count, sizeof(struct item *), compare_times);
    for (size_t i = 0; i < count; i++) {
        bool is_as_old_as_next = i + 1 < count && items[i]->modified_ns == items[i + 1]->modified_ns;
        items[i]->modified_ns = now_ns;
        now_ns += !is_as_old_as_next;
    }
    return 0;
}
