/* A checkout's changes as git would show them. The patch is made by git, from two commits in a repository of its own.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "checkout/changes.h"
#include "checkout/git.h"
#include "checkout/storage.h"

struct importer {
    struct checkout *checkout;
    const change_list *changes;
    int fd;
    struct text pending;
};

static char status_of(const struct change *change)
{
    const struct item *before = &change->base.item, *after = &change->theirs.item;

    if (tree_is_git(path_basename(change->path)) || (!item_has_content(before) && !item_has_content(after)))
        return '\0';
    if (!item_has_content(before) || !item_has_content(after))
        return item_has_content(after) ? 'A' : 'D';
    return before->type == after->type ? 'M' : 'T';
}

static int compare_statuses(const void *a, const void *b)
{
    return strcmp(((const struct path_status *)a)->path, ((const struct path_status *)b)->path);
}

int checkout_statuses(struct checkout *checkout, status_list *out, size_t *others)
{
    change_list changes = { 0 };
    struct base base;

    *others = 0;
    if (changes_find(checkout, &base, &changes) < 0)
        return -1;
    EACH(change, changes) {
        struct path_status *added = status_of(change) ? LIST_ADD(checkout->arena, *out) : NULL;
        if (added)
            *added = (struct path_status){ change->path, status_of(change) };
        else if (status_of(change))
            return error_no_memory(checkout->err);
        else
            ++*others;
    }
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, compare_statuses);
    return 0;
}

static int flush(struct importer *importer)
{
    if (text_write(&importer->pending, importer->fd) < 0)
        return error_from_errno(importer->checkout->err, CORDON_E_GIT, "cannot give git the files to compare");
    text_drop_front(&importer->pending, importer->pending.length);
    return 0;
}

/* A command may be changing the file, and git must get as many bytes as it was told of. */
static int import_file(struct importer *importer, const struct version *version, const char *path)
{
    enum { PIECE_BYTES = 64 * 1024 };
    const struct item *item = &version->item;
    AUTO_CLOSE int fd = version_is_available(version) ? version_open(importer->checkout, version, path) : -1;
    int64_t left = version_is_available(version) ? item->size : 0;

    if (fd < 0 && version_is_available(version))
        return storage_fail_at(importer->checkout, "read", path);
    text_printf(&importer->pending, "M %s inline ", git_mode_of(item));
    git_add_quoted(&importer->pending, path);
    text_printf(&importer->pending, "\ndata %" PRId64 "\n", left);
    for (size_t wanted; (wanted = left < PIECE_BYTES ? (size_t)left : PIECE_BYTES); left -= (int64_t)wanted) {
        char *piece = text_extend(&importer->pending, wanted);
        if (piece)
            memset(piece, 0, wanted);
        if (piece && pread(fd, piece, wanted, item->size - left) < 0)
            return storage_fail_at(importer->checkout, "read", path);
        if (flush(importer) < 0)
            return -1;
    }
    return 0;
}

/* Where the base was not kept and the workspace has changed, the patch starts from the workspace. */
static const struct version *before_of(const struct change *change)
{
    return version_is_available(&change->base) || !item_has_content(&change->ours.item) ? &change->base : &change->ours;
}

static int import(void *context, int fd)
{
    static const char *const sides[] = { "before", "after" };
    struct importer *importer = context;

    importer->fd = fd;
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        text_printf(&importer->pending, "commit refs/%s\ncommitter cordon <> 0 +0000\ndata 0\n", sides[side]);
        EACH(change, *importer->changes) {
            const struct version *version = side ? &change->theirs : before_of(change);
            if (status_of(change) && item_has_content(&version->item) &&
                import_file(importer, version, change->path) < 0)
                return -1;
        }
    }
    text_add(&importer->pending, "done\n");
    return flush(importer);
}

static int make_repository(struct checkout *checkout, const char *path)
{
    static const char *const files[][2] = {
        { "HEAD", "ref: refs/after\n" },
        { "config", "[core]\nbare\nfsync=none\ncompression=0\n[fastimport]\nunpackLimit=0\n" }
    };
    AUTO_CLOSE int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

    if (fd < 0 || mkdirat(fd, "objects", 0700) < 0 || mkdirat(fd, "refs", 0700) < 0)
        return storage_fail(checkout, "write in", path_basename(path));
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        AUTO_CLOSE int file = openat(fd, files[i][0], O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        if (file < 0 || fd_write_all(file, files[i][1], strlen(files[i][1])) < 0)
            return storage_fail(checkout, "write in", path_basename(path));
    }
    return 0;
}

static int compare(struct checkout *checkout, const change_list *changes, const char *repository, struct text *out)
{
    struct importer importer = { checkout, changes, .fd = -1 };
    struct git_call importing = { GIT_WORDS("fast-import", "--quiet", "--done", "--depth=0"), repository,
                                  .feed = import, .context = &importer };
    struct git_call comparing = { GIT_WORDS("diff-tree", "-p", "--binary", "--no-renames", "refs/before", "refs/after"),
                                  repository, .output = out };
    int result = make_repository(checkout, repository) < 0 || git_run(checkout, &importing) < 0
                     ? -1
                     : git_run(checkout, &comparing);

    text_free(&importer.pending);
    return result;
}

/* git knows only whether a file is executable. */
static int name_opened_modes(struct checkout *checkout, const change_list *changes)
{
    EACH(change, *changes) {
        const struct item *before = &change->base.item, *after = &change->theirs.item;
        mode_t gained = before->type == after->type
                            ? after->mode & ~before->mode & (S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH)
                            : after->mode & S_IWOTH;
        if (gained && after->type != FILE_SYMLINK &&
            storage_note(checkout, "%s gets mode %03o, which a patch cannot show", change->path,
                         (unsigned)(after->mode & ACCESSPERMS)) < 0)
            return -1;
    }
    return 0;
}

int checkout_patch(struct checkout *checkout, struct text *out)
{
    change_list changes = { 0 };
    struct base base;

    if (changes_find(checkout, &base, &changes) < 0 || name_opened_modes(checkout, &changes) < 0)
        return -1;
    if (!changes.count)
        return 0;
    char *repository = arena_printf(checkout->arena, "%s/diff-XXXXXX", checkout->directory);
    if (!repository || !mkdtemp(repository))
        return storage_fail(checkout, "write in", "");
    int result = compare(checkout, &changes, repository, out);
    dir_remove_tree(AT_FDCWD, repository);
    return result;
}
