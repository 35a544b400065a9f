/* Decides, path by path, between the checkout's version, a merge and a conflict. */
#include "checkout/wishes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "checkout/git.h"
#include "checkout/journal.h"
#include "checkout/storage.h"

int wishes_add(struct wishes *wishes, struct wish wish)
{
    struct wish *added = wish.path ? LIST_ADD(wishes->checkout->arena, wishes->list) : NULL;

    if (!added)
        return error_no_memory(wishes->checkout->err);
    *added = wish;
    return 0;
}

int wishes_keep_ours(struct wishes *wishes, struct version *ours, const char *path)
{
    struct checkout *checkout = wishes->checkout;
    const struct item before = ours->item;
    struct item after;

    if (!item_has_content(&before) || before.blob)
        return 0;
    if (version_keep(checkout, ours, path) < 0 || tree_look(checkout->root_fd, path, &after) < 0)
        return errno == ENOENT ? journal_fail_changed(checkout, path)
                               : storage_fail_at(checkout, "keep a copy of", path);
    bool is_same = before.mode & S_IRUSR ? before.stamp.changed_ns == after.stamp.changed_ns : true;
    return is_same && item_looks_same(&before, &after) ? 0 : journal_fail_changed(checkout, path);
}

/* Where the file system ignores case, `.PI` is `.pi`. That cannot be asked of an absent name, so it is assumed. */
static const struct node *other_spelling(const struct policy *policy, const char *path)
{
    const struct node *deepest = policy_deepest(policy, path);
    const char *name = path_basename(path);

    if (strlen(deepest->path) + 1 != (size_t)(name - path))
        return NULL;
    EACH_CHILD(child, deepest)
        if (*name == '.' && strcasecmp(child->name, name) == 0)
            return child;
    return NULL;
}

static const char *policy_obstacle(const struct policy *policy, const char *absolute, const struct item *item)
{
    const struct node *spelling = other_spelling(policy, absolute);
    struct verdict verdict = policy_decide(policy, spelling ? spelling->path : absolute);

    if (verdict.level < LEVEL_WRITE && verdict.rule != policy->root->rule)
        return rule_is_guard(verdict.rule) ? "it is guarded" : "a rule protects it";
    const struct node *node = policy_find(policy, absolute);
    if (item->type == FILE_DIRECTORY && dir_mode_locks_out(item->mode) && node && node->protected_below)
        return "its mode would lock a protected path away";
    const struct rule *below = item->type == FILE_SYMLINK ? policy_protection_below(policy, absolute) : NULL;
    return below && path_within(below->path, absolute) ? "a symlink there would redirect a protected path" : NULL;
}

const char *wishes_obstacle(const struct wishes *wishes, const char *path, const struct item *item)
{
    const char *absolute = arena_printf(wishes->checkout->arena, "%s/%s", wishes->checkout->root, path);
    const char *obstacle = NULL;

    if (tree_is_git(path_basename(path)))
        return "a repository's own files could run code";
    if (item->type == FILE_SPECIAL)
        return "it is a socket, a FIFO or a device";
    if (!absolute || step_is_reserved(path_basename(path)))
        return "cordon keeps that name for itself";
    for (size_t i = 0; i < COUNT_OF(wishes->policies) && wishes->policies[i] && !obstacle; i++)
        obstacle = policy_obstacle(wishes->policies[i], absolute, item);
    return obstacle;
}

static int is_tracked(struct wishes *wishes, const char *path)
{
    string_list *tracked = &wishes->tracked;

    if (wishes->checkout->is_repository && !wishes->knows_tracked) {
        if (git_list_tracked(wishes->checkout, tracked) < 0)
            return -1;
        wishes->knows_tracked = true;
    }
    return string_list_has_sorted(tracked, path);
}

static bool is_mergeable(const struct version *version)
{
    return version->item.type == FILE_REGULAR && version->item.size <= MAX_MERGED_BYTES &&
           version_is_available(version);
}

static int try_merge(struct wishes *wishes, struct change *change, struct version *wanted)
{
    struct checkout *checkout = wishes->checkout;

    if (!is_mergeable(&change->base) || !is_mergeable(&change->ours) || !is_mergeable(&change->theirs))
        return 0;
    int tracked = is_tracked(wishes, change->path);
    if (tracked <= 0)
        return tracked;
    if (version_keep(checkout, &change->base, change->path) < 0)
        return storage_fail_at(checkout, "keep a copy of", change->path);
    if (wishes_keep_ours(wishes, &change->ours, change->path) < 0)
        return -1;
    wanted->item.modified_ns = INT64_MAX;
    return merge_versions(checkout, &change->base.item, &change->ours.item, &change->theirs.item, &wanted->item);
}

/* Each permission bit is the checkout's if the checkout changed it. No other bit is ever brought over. */
static void set_attributes(const struct change *change, bool takes_all, struct item *wanted)
{
    const struct item *base = &change->base.item, *ours = &change->ours.item, *theirs = &change->theirs.item;
    bool is_in_place = ours->type == theirs->type;
    mode_t changed = base->type == theirs->type       ? base->mode ^ theirs->mode
                     : theirs->type == FILE_DIRECTORY ? 0
                                                      : ACCESSPERMS;

    if (!is_in_place || (takes_all && theirs->type != FILE_DIRECTORY))
        changed = ACCESSPERMS;
    wanted->mode = ((ours->mode & ~changed) | (theirs->mode & changed)) & ACCESSPERMS;
    wanted->owner = is_in_place ? ours->owner : geteuid();
    wanted->group = is_in_place ? ours->group : getegid();
    wanted->stamp = (struct stamp){ 0 };
}

static const char *describe_conflict(const struct change *change)
{
    if (change->base.item.type == FILE_ABSENT)
        return "added both in the workspace and in the checkout";
    if (change->ours.item.type == FILE_ABSENT)
        return "deleted in the workspace, and changed in the checkout";
    if (change->theirs.item.type == FILE_ABSENT)
        return "changed in the workspace, and deleted in the checkout";
    return "changed both in the workspace and in the checkout";
}

/* A worktree's files got their modes from git, not from the workspace. */
static int is_untouched(struct checkout *checkout, const struct change *change)
{
    mode_t compared = checkout->kind == CHECKOUT_WORKTREE ? S_IXUSR : ACCESSPERMS;

    if (change->theirs.item.type != change->base.item.type &&
        (change->base.item.mode ^ change->ours.item.mode) & compared)
        return 0;
    return version_equal(checkout, &change->base, &change->ours, change->path);
}

/* Gives 1 with the content that is wanted, or 0 for a conflict. */
static int choose(struct wishes *wishes, struct change *change, struct version *wanted, bool *is_forced)
{
    struct checkout *checkout = wishes->checkout;
    int untouched = is_untouched(checkout, change);
    int agrees = untouched ? untouched : version_equal(checkout, &change->ours, &change->theirs, change->path);

    *wanted = change->theirs;
    /* Nothing tells whose the difference in mode is. */
    if (change->is_doubtful && change->ours.item.type == change->theirs.item.type &&
        (change->ours.item.mode ^ change->theirs.item.mode) & ACCESSPERMS)
        return *is_forced = wishes->force;
    if (agrees)
        return agrees < 0 ? storage_fail_at(checkout, "read", change->path) : 1;
    if (change->ours.item.type == FILE_SPECIAL)
        return 0;
    *is_forced = wishes->force;
    return wishes->force ? 1 : try_merge(wishes, change, wanted);
}

static int decide(struct wishes *wishes, struct change *change)
{
    struct checkout *checkout = wishes->checkout;
    struct version wanted;
    bool is_forced = false;

    if (version_keep(checkout, &change->theirs, change->path) < 0)
        return storage_fail_at(checkout, "keep a copy of the checkout's", change->path);
    int is_settled = choose(wishes, change, &wanted, &is_forced);
    if (is_settled <= 0)
        return is_settled < 0 ? -1
                              : result_add_conflict(checkout, wishes->result, change->path, describe_conflict(change));
    if (wishes_keep_ours(wishes, &change->ours, change->path) < 0 ||
        (change->is_doubtful && change->base.item.blob && !is_forced &&
         storage_note(checkout,
                      "%s changed in the workspace while the command changed it; the last commit stands in "
                      "for its base",
                      change->path) < 0))
        return -1;
    if (!change->base.item.blob && change->base.root_fd >= 0)
        change->base.item.blob = change->ours.item.blob;
    set_attributes(change, is_forced, &wanted.item);
    return wishes_add(wishes, (struct wish){ change->path, change->ours, wanted, false });
}

int wishes_make(struct wishes *wishes, change_list *changes)
{
    const char *passed_over = NULL;

    EACH(change, *changes) {
        change->is_passed_over = passed_over && tree_is_beneath(change->path, passed_over);
        if (change->is_passed_over)
            continue;
        bool removes_special = change->ours.item.type == FILE_SPECIAL && change->theirs.item.type == FILE_ABSENT;
        const char *obstacle =
            wishes_obstacle(wishes, change->path, removes_special ? &change->ours.item : &change->theirs.item);
        change->is_passed_over = obstacle;
        passed_over = obstacle ? change->path : NULL;
        if ((obstacle ? storage_note(wishes->checkout, "%s is not applied: %s", change->path, obstacle)
                      : decide(wishes, change)) < 0)
            return -1;
    }
    return 0;
}
