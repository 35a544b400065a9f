/* Compares a checkout with its base. */
#include "checkout/changes.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "checkout/git.h"
#include "checkout/storage.h"
#include "checkout/view.h"

struct finder {
    struct checkout *checkout;
    fact_list own; /* FACT_COVER marks an entry that covers. */
    change_list *changes;
};

static int collect(void *context, const struct visit *visit)
{
    struct finder *finder = context;
    struct checkout *checkout = finder->checkout;
    const char *deleted = layer_deleted_path(checkout, visit);
    struct fact fact = { FACT_COVER, deleted ? deleted : visit->path, .item = visit->item };

    if (layer_is_marker(checkout, visit) || text_equal(fact.path, ".git"))
        return 0;
    if (deleted && deleted != visit->path && file_type_at(visit->parent_fd, path_basename(deleted)) != FILE_ABSENT)
        return 0;
    if (deleted)
        fact.item = (struct item){ 0 };
    else if (!layer_covers(checkout, visit))
        fact.kind = FACT_BASE;
    return facts_add(checkout, &finder->own, fact) < 0 ? -1 : !deleted && !tree_is_git(visit->name);
}

/* Without it, the change can only be a conflict. */
static int fetch_from_commit(struct checkout *checkout, const struct fact *doubt, struct item *item)
{
    const char *object = arena_printf(checkout->arena, "%s:%s", doubt->text, doubt->path);
    struct stat status;
    uint64_t blob;

    if (!*doubt->text || !object)
        return 0;
    AUTO_CLOSE int fd = blob_create(checkout, &blob);
    if (fd < 0)
        return storage_fail(checkout, "write in", "blobs");
    int result = git_run(checkout, &(struct git_call){ GIT_WORDS("cat-file", "blob", object), .output_fd = fd,
                                                       .highest_status = GIT_FATAL });
    if (result == 0 && fstat(fd, &status) == 0) {
        item->blob = blob;
        item->size = status.st_size;
    }
    return result < 0 ? -1 : 0;
}

static int find_base(struct checkout *checkout, const struct fact *fact, struct change *change)
{
    struct version *base = &change->base;

    *base = (struct version){ .root_fd = -1 };
    if (!fact)
        return 0;
    base->item = fact->item;
    change->is_doubtful = fact->kind == FACT_DOUBT;
    if (!change->is_doubtful && stamp_equal(base->item.stamp, change->ours.item.stamp))
        base->root_fd = checkout->root_fd;
    if (change->is_doubtful && base->item.type == FILE_REGULAR && change->theirs.item.type == FILE_REGULAR)
        return fetch_from_commit(checkout, fact, &base->item);
    return 0;
}

static int consider(struct finder *finder, const struct fact *base, const struct fact *own)
{
    struct checkout *checkout = finder->checkout;
    struct change change = { own ? own->path : base->path, .ours.root_fd = checkout->root_fd,
                             .theirs.root_fd = checkout->tree_fd, .covers = own && own->kind == FACT_COVER };

    change.theirs.item = own ? own->item : (struct item){ 0 };
    if (own && base && stamp_equal(base->other.stamp, own->item.stamp))
        return 0;
    if (tree_look(checkout->root_fd, change.path, &change.ours.item) < 0)
        return storage_fail_at(checkout, "look at", change.path);
    if (find_base(checkout, base, &change) < 0)
        return -1;
    int is_same = version_equal(checkout, &change.base, &change.theirs, change.path);
    if (is_same < 0)
        return storage_fail_at(checkout, "read", change.path);
    if (is_same && !((change.base.item.mode ^ change.theirs.item.mode) & ACCESSPERMS))
        return 0;

    struct change *added = LIST_ADD(checkout->arena, *finder->changes);
    if (!added)
        return error_no_memory(checkout->err);
    *added = change;
    return 0;
}

/* What the base has and the checkout does not is deleted only beneath something that covers. A copy covers all. */
static int join(struct finder *finder, const fact_list *base)
{
    const char *cover = checkout_is_layer(finder->checkout) ? NULL : "";
    const fact_list *own = &finder->own;

    for (size_t i = 0, j = 0; i < base->count || j < own->count;) {
        int order = i == base->count  ? 1
                    : j == own->count ? -1
                                      : tree_compare_paths(base->items[i].path, own->items[j].path);
        const struct fact *old = order <= 0 ? &base->items[i++] : NULL;
        const struct fact *new = order >= 0 ? &own->items[j++] : NULL;
        const char *path = order > 0 ? own->items[j - 1].path : base->items[i - 1].path;
        bool is_covered = cover && tree_is_beneath(path, cover);
        if (!is_covered)
            cover = new &&new->kind == FACT_COVER ? new->path : NULL;
        if ((new || is_covered) && consider(finder, old, new) < 0)
            return -1;
    }
    return 0;
}

int changes_find(struct checkout *checkout, struct base *base, change_list *out)
{
    struct finder finder = { checkout, .changes = out };
    const char *where;

    if (view_catch_up(checkout) < 0 || base_load(checkout, base) < 0)
        return -1;
    if (tree_walk(checkout->arena, checkout->tree_fd, "", collect, &finder, &where) < 0)
        return storage_fail_at(checkout, "read the checkout's", where);
    base_sort(&finder.own);
    return join(&finder, &base->items);
}
