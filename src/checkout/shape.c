/* Fits an apply's wishes to the workspace's directories, and puts them in an order that works. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "checkout/journal.h"
#include "checkout/storage.h"
#include "checkout/wishes.h"

static const struct item absent;

static int compare_wishes(const void *a, const void *b)
{
    return tree_compare_paths(((const struct wish *)a)->path, ((const struct wish *)b)->path);
}

static void sort(struct wishes *wishes)
{
    if (wishes->list.count)
        qsort(wishes->list.items, wishes->list.count, sizeof(struct wish), compare_wishes);
}

/* Among the first `count`, which are sorted. */
static struct wish *find(const struct wishes *wishes, size_t count, const char *path)
{
    return bsearch(&(struct wish){ .path = path }, wishes->list.items, count, sizeof(struct wish), compare_wishes);
}

const struct wish *shape_find(const struct wishes *wishes, const char *path)
{
    return find(wishes, wishes->list.count, path);
}

/* A directory that the checkout has not changed. The workspace may have lost it, or have a symlink there. */
static int add_ancestor(struct wishes *wishes, const char *path, bool is_needed)
{
    struct checkout *checkout = wishes->checkout;
    struct wish wish = { path, .ours.root_fd = checkout->root_fd };

    if (tree_look(checkout->root_fd, path, &wish.ours.item) < 0 ||
        tree_look(checkout->tree_fd, path, &wish.wanted.item) < 0)
        return storage_fail_at(checkout, "look at", path);
    if (wish.ours.item.type == FILE_DIRECTORY)
        return wishes_add(wishes, (struct wish){ path, wish.ours, wish.ours, false });
    if (!is_needed)
        return 0;
    if (!wishes->force || wish.ours.item.type == FILE_SPECIAL || wishes_obstacle(wishes, path, &wish.wanted.item))
        return result_add_conflict(checkout, wishes->result, path,
                                   "no longer a directory in the workspace, and the checkout has changes in it");
    wish.wanted.item =
        (struct item){ FILE_DIRECTORY, wish.wanted.item.mode & ACCESSPERMS, geteuid(), .group = getegid() };
    return wishes_add(wishes, wish);
}

static int add_ancestors(struct wishes *wishes)
{
    struct checkout *checkout = wishes->checkout;
    size_t count = wishes->list.count;
    const char *previous = "";

    for (size_t i = 0; i < count; i++) {
        const struct wish wish = wishes->list.items[i];
        if (wish.ours.item.type == FILE_ABSENT && wish.wanted.item.type == FILE_ABSENT)
            continue;
        for (const char *slash = wish.path; (slash = strchr(slash + 1, '/'));) {
            const char *above = arena_strndup(checkout->arena, wish.path, (size_t)(slash - wish.path));
            if (!above)
                return error_no_memory(checkout->err);
            if (!tree_is_beneath(previous, above) && !find(wishes, count, above) &&
                add_ancestor(wishes, above, wish.wanted.item.type != FILE_ABSENT) < 0)
                return -1;
        }
        previous = wish.path;
    }
    sort(wishes);
    return 0;
}

/* A directory that is to go, and what the workspace has in it besides what goes too. */
struct clearing {
    struct wishes *wishes;
    size_t sorted_count;
    bool must_go; /* Something else takes its place. */
    bool is_kept;
};

static int clear_entry(void *context, const struct visit *visit)
{
    struct clearing *clearing = context;
    struct wishes *wishes = clearing->wishes;
    struct checkout *checkout = wishes->checkout;
    struct wish *own = find(wishes, clearing->sorted_count, visit->path);
    bool is_fixed = wishes_obstacle(wishes, visit->path, &visit->item);

    if (own && !own->is_dropped)
        return 0;
    if (clearing->must_go && wishes->force && own) {
        own->is_dropped = false;
        return 1;
    }
    if (clearing->must_go && wishes->force && !is_fixed)
        return wishes_add(wishes,
                          (struct wish){ visit->path, { visit->item, checkout->root_fd }, .wanted.root_fd = -1 }) < 0
                   ? -1
                   : 1;
    clearing->is_kept = true;
    /* A worktree never had the workspace's untracked files. */
    if (!clearing->must_go && (own || is_fixed || wishes->force || checkout->kind == CHECKOUT_WORKTREE))
        return 0;
    return result_add_conflict(checkout, wishes->result, visit->path,
                               is_fixed ? "no apply removes it, and the checkout replaces its directory"
                                        : "added in the workspace, in a directory that the checkout removes");
}

int shape_settle(struct wishes *wishes)
{
    struct checkout *checkout = wishes->checkout;
    const char *where;

    if (add_ancestors(wishes) < 0)
        return -1;
    size_t count = wishes->list.count;
    for (size_t i = count; i-- > 0 && !wishes->result->conflicts.count;) {
        const struct wish wish = wishes->list.items[i];
        struct clearing clearing = { wishes, count, wish.wanted.item.type != FILE_ABSENT, false };
        if (wish.ours.item.type != FILE_DIRECTORY || wish.wanted.item.type == FILE_DIRECTORY)
            continue;
        if (tree_walk(checkout->arena, checkout->root_fd, wish.path, clear_entry, &clearing, &where) < 0)
            return storage_fail_at(checkout, "look at", where);
        wishes->list.items[i].is_dropped = clearing.is_kept;
    }
    sort(wishes);
    return 0;
}

static int add_step(struct wishes *wishes, fact_list *journal, const char *path, struct item from, struct item to)
{
    if (from.type == FILE_DIRECTORY && to.type == FILE_DIRECTORY && !((from.mode ^ to.mode) & ACCESSPERMS))
        return 0;
    return facts_add(wishes->checkout, journal, (struct fact){ FACT_STEP, path, from, to, NULL });
}

/* The mode that a directory has while its entries change. One that is new or goes has its owner's bits alone. */
static struct item opened(struct item directory, bool stays)
{
    directory.mode = stays ? directory.mode | S_IRWXU : S_IRWXU;
    return directory;
}

static bool directory_stays(const struct wish *wish)
{
    return wish->ours.item.type == FILE_DIRECTORY && wish->wanted.item.type == FILE_DIRECTORY;
}

static int add_opening(struct wishes *wishes, fact_list *journal, const struct wish *wish)
{
    const struct item *ours = &wish->ours.item;

    if (ours->type != FILE_DIRECTORY || (ours->owner != geteuid() && geteuid() != 0 && directory_stays(wish)))
        return 0;
    return add_step(wishes, journal, wish->path, *ours, opened(*ours, directory_stays(wish)));
}

static int add_removal(struct wishes *wishes, fact_list *journal, const struct wish *wish)
{
    const struct item *ours = &wish->ours.item, *wanted = &wish->wanted.item;

    if (ours->type == FILE_ABSENT || directory_stays(wish) || (item_has_content(ours) && item_has_content(wanted)))
        return 0;
    return add_step(wishes, journal, wish->path, ours->type == FILE_DIRECTORY ? opened(*ours, false) : *ours, absent);
}

static int add_creation(struct wishes *wishes, fact_list *journal, const struct wish *wish)
{
    const struct item *ours = &wish->ours.item, *wanted = &wish->wanted.item;

    if (wanted->type == FILE_ABSENT || directory_stays(wish))
        return 0;
    if (wanted->type == FILE_DIRECTORY)
        return add_step(wishes, journal, wish->path, absent, opened(*wanted, false));
    return add_step(wishes, journal, wish->path, item_has_content(ours) ? *ours : absent, *wanted);
}

static int add_closing(struct wishes *wishes, fact_list *journal, const struct wish *wish)
{
    const struct item *ours = &wish->ours.item, *wanted = &wish->wanted.item;

    if (wanted->type != FILE_DIRECTORY)
        return 0;
    if (!directory_stays(wish))
        return add_step(wishes, journal, wish->path, opened(*wanted, false), *wanted);
    bool was_opened = ours->owner == geteuid() || geteuid() == 0;
    return add_step(wishes, journal, wish->path, was_opened ? opened(*ours, true) : *ours, *wanted);
}

/* Stores what the workspace has, and drops the wishes that are true already. */
static int prepare(struct wishes *wishes, struct wish *wish)
{
    struct checkout *checkout = wishes->checkout;

    if (wish->is_dropped)
        wish->wanted = wish->ours;
    if (wishes_keep_ours(wishes, &wish->ours, wish->path) < 0)
        return -1;
    int is_same = version_equal(checkout, &wish->ours, &wish->wanted, wish->path);
    if (is_same < 0)
        return storage_fail_at(checkout, "read", wish->path);
    is_same = is_same && !((wish->ours.item.mode ^ wish->wanted.item.mode) & ACCESSPERMS);
    wish->is_dropped = is_same && wish->ours.item.type != FILE_DIRECTORY;
    wishes->result->changed += !is_same;
    return 0;
}

int shape_add_steps(struct wishes *wishes, fact_list *journal)
{
    /* The second and the fourth go from the leaves up. */
    static int (*const passes[])(struct wishes *, fact_list *, const struct wish *) = { add_opening, add_removal,
                                                                                        add_creation, add_closing };
    size_t count = wishes->list.count;

    EACH(wish, wishes->list)
        if (prepare(wishes, wish) < 0)
            return -1;
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        for (size_t i = 0; i < count; i++) {
            const struct wish *wish = &wishes->list.items[pass % 2 ? count - 1 - i : i];
            if (!wish->is_dropped && passes[pass](wishes, journal, wish) < 0)
                return -1;
        }
    }
    return 0;
}
