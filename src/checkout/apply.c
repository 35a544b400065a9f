/* Brings a checkout's changes to the workspace. Nothing there changes until all is decided and stored. */
#include <fcntl.h>

#include "base/path.h"
#include "checkout/journal.h"
#include "checkout/storage.h"
#include "checkout/wishes.h"
#include "config/config.h"
#include "config/locate.h"

/* What commands in the workspace may not change. The mode is no part of that. */
static int make_policy(struct checkout *checkout, const struct settings *settings, const char *workspace,
                       const struct policy **out)
{
    struct settings own = settings_share(settings);
    struct policy *policy;

    own.mode = MODE_WORKSPACE_WRITE;
    own.workspace = file_type_at(AT_FDCWD, workspace) == FILE_DIRECTORY ? workspace : checkout->root;
    own.cwd = checkout->root;
    own.strict = own.only_named_roots = own.no_git_root = false;
    own.allow_sockets = own.allow_devices = (rule_settings){ 0 };
    own.caches = CACHES_OFF;
    /* A rule that lifts a guard for commands does not make an apply install one. */
    own.rules = (rule_settings){ 0 };
    EACH(rule, settings->rules)
        if (rule->level != LEVEL_WRITE && !(rule->traits & TRAIT_UNHIDES) &&
            rule_settings_add(checkout->arena, &own.rules, *rule) < 0)
            return error_no_memory(checkout->err);
    if (config_make_policy(checkout->arena, &own, NULL, &policy, checkout->err) < 0)
        return -1;
    *out = policy;
    return 0;
}

static int make_policies(struct wishes *wishes, const struct settings *settings)
{
    struct checkout *checkout = wishes->checkout;
    const char *callers;

    if (make_policy(checkout, settings, checkout->workspace, &wishes->policies[0]) < 0 ||
        config_find_workspace(checkout->arena, settings, &callers, checkout->err) < 0)
        return -1;
    return text_equal(callers, checkout->workspace) || !path_within(callers, checkout->root)
               ? 0
               : make_policy(checkout, settings, callers, &wishes->policies[1]);
}

/* After the apply, the checkout's versions are its base. After an undo, the old ones need their content. */
static int add_new_base(struct checkout *checkout, const change_list *changes, struct base *base, fact_list *journal)
{
    EACH(change, *changes) {
        struct fact next = { FACT_BASE, change->path, change->theirs.item, .other.stamp = change->theirs.item.stamp };
        struct fact *old = base_find(&base->items, change->path);
        if (change->is_passed_over)
            continue;
        next.item.stamp = (struct stamp){ 0 };
        if (facts_add(checkout, journal, next) < 0 ||
            (change->covers && next.item.type == FILE_DIRECTORY &&
             facts_add(checkout, journal, (struct fact){ FACT_COVER, .path = change->path }) < 0))
            return -1;
        if (!old || old->kind != FACT_BASE || old->item.blob || !change->base.item.blob)
            continue;
        old->item.blob = change->base.item.blob;
        if (facts_add(checkout, &base->stored, *old) < 0)
            return -1;
    }
    return 0;
}

static int store(struct checkout *checkout, const change_list *changes, struct base *base, fact_list *journal)
{
    size_t known = base->stored.count;

    if (step_renew_times(checkout, journal, false) < 0 || add_new_base(checkout, changes, base, journal) < 0)
        return -1;
    if (blobs_settle(checkout) < 0)
        return storage_fail(checkout, "write in", "blobs");
    if (base->stored.count == known)
        return 0;
    checkout->fresh_blobs.count = 0;
    return facts_save(checkout, BASE_FILE, &base->stored, true);
}

int checkout_apply(struct checkout *checkout, const struct settings *settings, const struct apply_options *options,
                   struct checkout_result *out)
{
    struct wishes wishes = { checkout, out, .force = options->force };
    change_list changes = { 0 };
    fact_list journal = { 0 };
    struct base base;

    if (options->message && !checkout->is_repository)
        return error_set(checkout->err, CORDON_E_GIT, "%s is not the top of a git repository; apply without --commit",
                         checkout->root);
    if (registry_hold_root(checkout) < 0 || make_policies(&wishes, settings) < 0 ||
        changes_find(checkout, &base, &changes) < 0 || wishes_make(&wishes, &changes) < 0)
        return -1;
    if (!out->conflicts.count && checkout_has_own_history(checkout) &&
        storage_note(checkout,
                     "commits and the like that git has made in the checkout stay there; only files are applied") < 0)
        return -1;
    if (!wishes.list.count || out->conflicts.count)
        return 0;
    if (shape_settle(&wishes) < 0 || (!out->conflicts.count && options->message &&
                                      commit_prepare(&wishes, &changes, options->message, &journal) < 0))
        return -1;
    if (out->conflicts.count)
        return 0;
    if (shape_add_steps(&wishes, &journal) < 0 || store(checkout, &changes, &base, &journal) < 0)
        return -1;
    return journal_carry_out(checkout, &journal);
}
