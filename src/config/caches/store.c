/* Where private caches are kept. */
#include "config/caches/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/store.h"
#include "base/text.h"

const char *caches_owner(const struct policy *policy)
{
    return policy->git_root ? policy->git_root : policy->workspace;
}

const char *caches_entry(struct arena *arena, const char *store, const char *owner)
{
    return arena_printf(arena, "%s/%016" PRIx64, store, store_hash(owner));
}

int caches_read_owner(const char *entry, char out[PATH_MAX])
{
    char link[PATH_MAX];
    ssize_t length = path_join(link, entry, CACHES_OWNER) < 0 ? -1 : readlink(link, out, PATH_MAX - 1);

    if (length < 0)
        return -1;
    out[length] = '\0';
    return 0;
}

int caches_make_entry(const char *entry, const char *owner)
{
    char link[PATH_MAX];
    char found[PATH_MAX];

    if (caches_read_owner(entry, found) < 0 &&
        (path_join(link, entry, CACHES_OWNER) < 0 || store_make_parents(link) < 0 ||
         (symlink(owner, link) < 0 && errno != EEXIST) || caches_read_owner(entry, found) < 0))
        return -1;
    /* A repository chooses its directories' names, and so could choose another's hash. */
    errno = EEXIST;
    return text_equal(found, owner) ? 0 : -1;
}

int caches_make_files(const char *files)
{
    enum file_type type = file_type_at(AT_FDCWD, files);

    if (type == FILE_DIRECTORY)
        return 0;
    if (type != FILE_ABSENT)
        unlink(files);
    return mkdir(files, 0700) < 0 && errno != EEXIST ? -1 : 0;
}
