/* Whether git has done work in a checkout that no file shows. */
#include <fcntl.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "checkout/storage.h"
#include "checkout/tree.h"
#include "checkout/view.h"

/* Those of submodules and of nested repositories too. */
static bool is_object(const char *path)
{
    const char *git = text_starts_with(path, ".git/") ? path : strstr(path, "/.git/");
    const char *objects = git ? strstr(git, "/objects/") : NULL;

    return objects && !text_starts_with(objects, "/objects/info/");
}

static int stop_at_new_object(void *context, const struct visit *visit)
{
    const struct checkout *checkout = context;
    struct item ours;

    if (visit->item.type != FILE_REGULAR || !is_object(visit->path))
        return 1;
    return tree_look(checkout->root_fd, visit->path, &ours) < 0 || ours.type == FILE_ABSENT ? -1 : 0;
}

static bool has_moved_head(struct checkout *checkout)
{
    char first[PATH_MAX] = "", now[PATH_MAX] = "", path[PATH_MAX];

    fd_read_small(checkout->fd, VIEW_FIRST_HEAD, first, sizeof first);
    if (path_join(path, checkout->worktree_entry, "HEAD") == 0)
        fd_read_small(AT_FDCWD, path, now, sizeof now);
    return !text_equal(first, now);
}

bool checkout_has_own_history(struct checkout *checkout)
{
    const char *where;

    return (checkout->worktree_entry && has_moved_head(checkout)) ||
           tree_walk(checkout->arena, checkout->tree_fd, "", stop_at_new_object, checkout, &where) < 0;
}
