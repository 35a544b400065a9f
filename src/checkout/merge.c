/* Three-way merges of text, by git. */
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "checkout/git.h"
#include "checkout/storage.h"
#include "checkout/wishes.h"

enum { GIT_MOST_OVERLAPS = 127, GIT_SAMPLE_BYTES = 8000 };

static const char *path_of(struct checkout *checkout, const struct item *item)
{
    char name[BLOB_NAME_BYTES];
    return arena_printf(checkout->arena, "blobs/%s", blob_name(name, item->blob));
}

/* As git tells it. Its status for such a file is that for any failure. */
static int is_binary(struct checkout *checkout, const struct item *item)
{
    AUTO_CLOSE int fd = version_open(checkout, &(struct version){ *item, -1 }, NULL);
    char sample[GIT_SAMPLE_BYTES];
    ssize_t length = fd < 0 ? -1 : pread(fd, sample, sizeof sample, 0);

    return length < 0 ? storage_fail(checkout, "read in", "blobs") : memchr(sample, '\0', (size_t)length) != NULL;
}

int merge_versions(struct checkout *checkout, const struct item *base, const struct item *ours,
                   const struct item *theirs, struct item *out)
{
    const char *paths[] = { path_of(checkout, ours), path_of(checkout, base), path_of(checkout, theirs) };
    struct stat status;
    uint64_t blob;

    if (!paths[0] || !paths[1] || !paths[2])
        return error_no_memory(checkout->err);
    const struct item *items[] = { base, ours, theirs };
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        int binary = is_binary(checkout, items[i]);
        if (binary)
            return binary < 0 ? -1 : 0;
    }
    AUTO_TEXT struct text merged = { 0 };
    int overlaps = git_run(
        checkout, &(struct git_call){ GIT_WORDS("merge-file", "--stdout", paths[0], paths[1], paths[2]),
                                      GIT_NO_REPOSITORY, .output = &merged, .highest_status = GIT_MOST_OVERLAPS });
    if (overlaps)
        return overlaps < 0 ? -1 : 0;
    AUTO_CLOSE int fd = blob_create(checkout, &blob);
    if (fd < 0 || text_write(&merged, fd) < 0 || fstat(fd, &status) < 0)
        return storage_fail(checkout, "write in", "blobs");
    out->blob = blob;
    out->size = status.st_size;
    return 1;
}
