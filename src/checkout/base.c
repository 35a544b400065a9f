/* Loads a checkout's base. */
#include "checkout/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "checkout/journal.h"
#include "checkout/storage.h"

static int compare_paths(const void *a, const void *b)
{
    return tree_compare_paths(((const struct fact *)a)->path, ((const struct fact *)b)->path);
}

static int compare_with_age(const void *a, const void *b)
{
    int order = compare_paths(*(const struct fact *const *)a, *(const struct fact *const *)b);
    return order ? order : *(const struct fact *const *)a < *(const struct fact *const *)b ? -1 : 1;
}

void base_sort(fact_list *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_paths);
}

struct fact *base_find(const fact_list *sorted, const char *path)
{
    return sorted->count ? bsearch(&(struct fact){ .path = path }, sorted->items, sorted->count, sizeof(struct fact),
                                   compare_paths)
                         : NULL;
}

const struct fact *base_find_nearest(const fact_list *sorted, const char *path)
{
    const struct fact *found = base_find(sorted, path);
    char above[PATH_MAX];

    snprintf(above, sizeof above, "%s", path);
    for (char *slash; !found && (slash = strrchr(above, '/'));) {
        *slash = '\0';
        found = base_find(sorted, above);
    }
    return found;
}

/* Of the facts about one path, the last holds. */
static int index_facts(struct checkout *checkout, const fact_list *all, struct base *base)
{
    const struct fact **order = arena_alloc(checkout->arena, (all->count + 1) * sizeof(struct fact *));

    if (!order)
        return error_no_memory(checkout->err);
    for (size_t i = 0; i < all->count; i++)
        order[i] = &all->items[i];
    qsort(order, all->count, sizeof(struct fact *), compare_with_age);
    for (size_t i = 0; i < all->count; i++) {
        fact_list *list = order[i]->kind == FACT_COVER ? &base->covers : &base->items;
        if (order[i]->kind != FACT_BASE && order[i]->kind != FACT_DOUBT && order[i]->kind != FACT_COVER)
            continue;
        list->count -= list->count && text_equal(list->items[list->count - 1].path, order[i]->path);
        if (facts_add(checkout, list, *order[i]) < 0)
            return -1;
    }
    return 0;
}

int base_load(struct checkout *checkout, struct base *out)
{
    *out = (struct base){ 0 };
    int found = facts_load(checkout, BASE_FILE, &out->stored);
    if (found <= 0)
        return found < 0 ? -1 : storage_damaged(checkout, BASE_FILE);

    fact_list all = { out->stored.items, out->stored.count, out->stored.count };
    for (int number = 1, count = journal_count(checkout); number <= count; number++)
        if (journal_load(checkout, number, &all) < 0)
            return -1;
    return index_facts(checkout, &all, out);
}
