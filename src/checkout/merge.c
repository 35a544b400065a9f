/* Three-way merges of text, by git. */
#include "base/fd.h"
#include "checkout/git.h"
#include "checkout/storage.h"
#include "checkout/wishes.h"

enum { GIT_CANNOT_MERGE = 255 };

static const char *path_of(struct checkout *checkout, const struct item *item)
{
    char name[BLOB_NAME_BYTES];
    return arena_printf(checkout->arena, "blobs/%s", blob_name(name, item->blob));
}

int merge_versions(struct checkout *checkout, const struct item *base, const struct item *ours,
                   const struct item *theirs, struct item *out)
{
    const char *paths[] = { path_of(checkout, ours), path_of(checkout, base), path_of(checkout, theirs) };
    struct stat status;
    uint64_t blob;

    if (!paths[0] || !paths[1] || !paths[2])
        return error_no_memory(checkout->err);
    AUTO_TEXT struct text merged = { 0 };
    int overlaps = git_run(
        checkout, &(struct git_call){ GIT_WORDS("merge-file", "--stdout", "--quiet", paths[0], paths[1], paths[2]),
                                      GIT_NO_REPOSITORY, .output = &merged, .highest_status = GIT_CANNOT_MERGE });
    if (overlaps)
        return overlaps < 0 ? -1 : 0;
    AUTO_CLOSE int fd = blob_create(checkout, &blob);
    if (fd < 0 || text_write(&merged, fd) < 0 || fstat(fd, &status) < 0)
        return storage_fail(checkout, "write in", "blobs");
    out->blob = blob;
    out->size = status.st_size;
    return 1;
}
