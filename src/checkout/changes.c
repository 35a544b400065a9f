/* Compares a checkout with its base. */
#include "checkout/changes.h"

#include <stdlib.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "checkout/entries.h"
#include "checkout/git.h"
#include "checkout/storage.h"
#include "checkout/view.h"

struct finder {
    struct checkout *checkout;
    fact_list own; /* FACT_COVER marks an entry that covers. */
    change_list *changes;
    const char *commit; /* The one whose entries were read last. */
    fact_list committed;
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
static int fetch_from_commit(struct finder *finder, const struct fact *doubt, struct item *item)
{
    struct checkout *checkout = finder->checkout;
    struct stat status;
    uint64_t blob;

    if (!finder->commit || !text_equal(finder->commit, doubt->text)) {
        finder->commit = doubt->text;
        finder->committed.count = 0;
        /* It may have been pruned since. */
        if (entries_of_commit(checkout, doubt->text, &finder->committed) < 0 && checkout->err->code != CORDON_E_GIT)
            return -1;
    }
    const char *entry = entries_find(&finder->committed, doubt->path);
    if (!text_starts_with(entry, "100"))
        return 0;
    AUTO_CLOSE int fd = blob_create(checkout, &blob);
    if (fd < 0)
        return storage_fail(checkout, "write in", "blobs");
    int result = git_run(checkout, &(struct git_call){ GIT_WORDS("cat-file", "blob", strchr(entry, ' ') + 1),
                                                       .output_fd = fd, .highest_status = GIT_FATAL });
    if (result != 0 || fstat(fd, &status) < 0)
        return result < 0 ? -1 : 0;
    if (item->type == FILE_ABSENT)
        *item = (struct item){ FILE_REGULAR, .mode = (mode_t)strtoul(entry, NULL, 8) & ACCESSPERMS };
    item->blob = blob;
    item->size = status.st_size;
    return 0;
}

static int find_base(struct finder *finder, const struct fact *fact, struct change *change)
{
    struct version *base = &change->base;
    bool is_deleted = change->theirs.item.type == FILE_ABSENT;

    *base = (struct version){ .root_fd = -1 };
    if (!fact)
        return 0;
    base->item = fact->item;
    if (fact->kind == FACT_BASE && stamp_equal(base->item.stamp, change->ours.item.stamp))
        base->root_fd = finder->checkout->root_fd;
    if (fact->kind == FACT_DOUBT && (is_deleted || change->theirs.item.type == FILE_REGULAR) &&
        (base->item.type == FILE_REGULAR || (base->item.type == FILE_ABSENT && !is_deleted)) &&
        fetch_from_commit(finder, fact, &base->item) < 0)
        return -1;
    change->is_doubtful = fact->kind == FACT_DOUBT && base->item.type != FILE_ABSENT;
    change->is_rewritten = change->is_doubtful && stamp_may_be_since(fact->item.stamp, fact->other.modified_ns);
    return 0;
}

static int is_same(struct checkout *checkout, const struct version *a, const struct version *b, const char *path)
{
    if (a->item.type == FILE_SPECIAL && b->item.type == FILE_SPECIAL)
        return 1;
    int is_equal = (a->item.mode ^ b->item.mode) & ACCESSPERMS ? 0 : version_equal(checkout, a, b, path);
    return is_equal < 0 ? storage_fail_at(checkout, "read", path) : is_equal;
}

/* A file that is as the commit has it may have been put back so, over the user's work. Then its base is unknown. */
static int is_unchanged(struct checkout *checkout, struct change *change)
{
    int result = is_same(checkout, &change->base, &change->theirs, change->path);

    if (result <= 0 || !change->is_doubtful)
        return result;
    change->base.item.blob = 0;
    return is_same(checkout, &change->ours, &change->theirs, change->path);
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
    int unchanged = find_base(finder, base, &change) < 0 ? -1 : is_unchanged(checkout, &change);
    if (unchanged)
        return unchanged < 0 ? -1 : 0;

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
