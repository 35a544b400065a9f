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

/* One name will do, since the workspace's lock is held. */
#define TEMPORARY ".cordon-apply"

int step_finds(struct checkout *checkout, const char *path, const struct item *item)
{
    struct version found = { .root_fd = checkout->root_fd };
    struct version wanted = { *item, checkout->root_fd };

    if (tree_look(checkout->root_fd, path, &found.item) < 0)
        return storage_fail_at(checkout, "look at", path);
    if ((found.item.mode ^ item->mode) & ACCESSPERMS)
        return 0;
    int is_equal = version_equal(checkout, &found, &wanted, path);
    return is_equal < 0 ? storage_fail_at(checkout, "read", path) : is_equal;
}

/* The content reaches the disk before its name does, or a power cut could leave an empty file for the user's. */
static int put(struct checkout *checkout, int parent_fd, const char *name, const struct item *from,
               const struct item *to)
{
    AUTO_CLOSE int content = version_open(checkout, &(struct version){ *to, -1 }, NULL);
    bool replaces = from->type != FILE_ABSENT;

    if (content < 0 || content_create(parent_fd, TEMPORARY, content, to) < 0)
        return -1;
    AUTO_CLOSE int made = replaces && to->type == FILE_REGULAR ? tree_open_content_at(parent_fd, TEMPORARY) : -1;
    if (made >= 0 && fsync(made) < 0)
        return -1;
    if (!replaces && (renameat2(parent_fd, TEMPORARY, parent_fd, name, RENAME_NOREPLACE) == 0))
        return 0;
    return replaces || errno == EINVAL ? renameat(parent_fd, TEMPORARY, parent_fd, name) : -1;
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

int step_take(struct checkout *checkout, const char *path, const struct item *from, const struct item *to)
{
    AUTO_LOAN struct loan parent = { .fd = -1 };
    const char *name = path_basename(path);
    int found = step_finds(checkout, path, from);

    if (found <= 0)
        return found;
    if (loan_open_parent(&parent, checkout->root_fd, path) == 0 &&
        (to->type == FILE_ABSENT      ? unlinkat(parent.fd, name, from->type == FILE_DIRECTORY ? AT_REMOVEDIR : 0)
         : to->type == FILE_DIRECTORY ? put_directory(parent.fd, name, from, to)
                                      : put(checkout, parent.fd, name, from, to)) == 0)
        return 1;
    if (errno == ENOTEMPTY || errno == EEXIST || (parent.fd < 0 && (errno == ENOENT || errno == ENOTDIR)))
        return 0;
    return storage_fail_at(checkout, "change", path);
}

void step_clean_up(struct checkout *checkout, const char *path)
{
    AUTO_LOAN struct loan parent = { .fd = -1 };

    if (loan_open_parent(&parent, checkout->root_fd, path) == 0)
        unlinkat(parent.fd, TEMPORARY, 0);
}

bool step_is_reserved(const char *name)
{
    return text_equal(name, TEMPORARY);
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
