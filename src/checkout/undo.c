/* Takes the latest apply back, unless that would destroy later work. */
#include <string.h>

#include "base/path.h"
#include "checkout/base.h"
#include "checkout/journal.h"
#include "checkout/storage.h"

struct undoing {
    struct checkout *checkout;
    struct checkout_result *result;
    fact_list effects; /* Each path once, from before its first step to after its last. */
};

int result_add_conflict(struct checkout *checkout, struct checkout_result *result, const char *path, const char *reason)
{
    struct conflict *conflict = LIST_ADD(checkout->arena, result->conflicts);

    if (!conflict)
        return error_no_memory(checkout->err);
    *conflict = (struct conflict){ path, reason };
    return 0;
}

static int sum_up(struct undoing *undoing, const fact_list *journal)
{
    fact_list *effects = &undoing->effects;
    size_t kept = 0;

    EACH(step, *journal)
        if (step->kind == FACT_STEP && facts_add(undoing->checkout, effects, *step) < 0)
            return -1;
    base_sort(effects);
    EACH(effect, *effects)
        if (!kept || !text_equal(effects->items[kept - 1].path, effect->path))
            effects->items[kept++] = *effect;
    effects->count = kept;
    EACH(step, *journal)
        if (step->kind == FACT_STEP)
            base_find(effects, step->path)->other = step->other;
    for (size_t i = journal->count; i-- > 0;)
        if (journal->items[i].kind == FACT_STEP)
            base_find(effects, journal->items[i].path)->item = journal->items[i].item;
    return 0;
}

static int check_entry(void *context, const struct visit *visit)
{
    struct undoing *undoing = context;

    if (base_find(&undoing->effects, visit->path))
        return 0;
    return result_add_conflict(undoing->checkout, undoing->result, visit->path,
                               "added since, in a directory that the apply made");
}

static int check_parent(struct undoing *undoing, const struct fact *effect)
{
    struct checkout *checkout = undoing->checkout;
    const char *name = path_basename(effect->path);
    const char *above =
        arena_strndup(checkout->arena, effect->path, (size_t)(name - effect->path) - (name > effect->path));
    struct item parent;

    if (!above || tree_look(checkout->root_fd, above, &parent) < 0)
        return storage_fail_at(checkout, "look at", effect->path);
    if (parent.type == FILE_DIRECTORY || base_find(&undoing->effects, above))
        return 0;
    return result_add_conflict(checkout, undoing->result, effect->path, "its directory has gone since the apply");
}

static int check(struct undoing *undoing, const struct fact *effect)
{
    struct checkout *checkout = undoing->checkout;
    int is_as_applied = step_finds(checkout, effect->path, &effect->other);
    int is_back = is_as_applied ? 0 : step_finds(checkout, effect->path, &effect->item);
    const char *where;

    if (is_as_applied < 0 || is_back)
        return is_as_applied < 0 || is_back < 0 ? -1 : 0;
    if (!is_as_applied)
        return result_add_conflict(checkout, undoing->result, effect->path, "changed since the apply");
    undoing->result->changed += effect->item.type != effect->other.type || item_has_content(&effect->item) ||
                                effect->item.mode != effect->other.mode;
    if (effect->other.type == FILE_ABSENT)
        return check_parent(undoing, effect);
    if (effect->other.type == FILE_DIRECTORY && effect->item.type != FILE_DIRECTORY &&
        tree_walk(checkout->arena, checkout->root_fd, effect->path, check_entry, undoing, &where) < 0)
        return storage_fail_at(checkout, "look at", where);
    return 0;
}

int checkout_undo(struct checkout *checkout, struct checkout_result *out)
{
    struct undoing undoing = { checkout, .result = out };
    fact_list journal = { 0 };

    if (registry_hold_root(checkout) < 0)
        return -1;
    int number = journal_count(checkout);
    if (!number)
        return error_set(checkout->err, CORDON_E_USAGE, "checkout %s has no apply to undo; see `cordon checkout list`",
                         checkout->name);
    if (journal_load(checkout, number, &journal) < 0 || sum_up(&undoing, &journal) < 0 ||
        refs_check(checkout, &journal, out) < 0)
        return -1;
    EACH(effect, undoing.effects)
        if (check(&undoing, effect) < 0)
            return -1;
    return out->conflicts.count ? 0 : journal_take_back(checkout, number);
}
