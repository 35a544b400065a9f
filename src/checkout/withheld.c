/*
 * fuse-overlayfs lets a command make the names that mark deletions, and so delete from its view what it may not touch.
 * The paths that each run cannot write are kept until its changes are noted, so that no diff or apply believes that.
 */
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "checkout/base.h"
#include "checkout/storage.h"

#define WITHHELD_FILE "withheld"

int withheld_load(struct checkout *checkout, fact_list *out)
{
    return checkout->kind == CHECKOUT_FUSE && facts_load(checkout, WITHHELD_FILE, out) < 0 ? -1 : 0;
}

/* FACT_COVER withholds, and FACT_BASE is an exception to one. Of commands that run at once, the stricter counts. */
static int add_beneath(struct checkout *checkout, const struct policy *policy, const struct node *node,
                       const fact_list *earlier, fact_list *out)
{
    EACH_CHILD(child, node) {
        const char *path = child->path + strlen(checkout->root) + 1;
        bool is_withheld = policy_decide(policy, child->path).level < LEVEL_WRITE || withheld_covers(earlier, path);
        if (facts_add(checkout, out, (struct fact){ is_withheld ? FACT_COVER : FACT_BASE, .path = path }) < 0 ||
            add_beneath(checkout, policy, child, earlier, out) < 0)
            return -1;
    }
    return 0;
}

int withheld_note(struct checkout *checkout, const struct policy *policy)
{
    const struct node *root = policy_find(policy, checkout->root);
    fact_list earlier = { 0 }, all = { 0 };

    if (withheld_load(checkout, &earlier) < 0 || (root && add_beneath(checkout, policy, root, &earlier, &all) < 0))
        return -1;
    base_sort(&all);
    const fact_list own = all;
    EACH(fact, earlier)
        if (!base_find(&own, fact->path) && !withheld_covers(&own, fact->path) && facts_add(checkout, &all, *fact) < 0)
            return -1;
    base_sort(&all);
    return facts_save(checkout, WITHHELD_FILE, &all, true);
}

bool withheld_covers(const fact_list *withheld, const char *path)
{
    const struct fact *nearest = withheld->count ? base_find_nearest(withheld, path) : NULL;
    return nearest && nearest->kind == FACT_COVER;
}

void withheld_forget(struct checkout *checkout)
{
    unlinkat(checkout->fd, WITHHELD_FILE, 0);
}
