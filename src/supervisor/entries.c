/* Making, removing, linking and renaming. The kernel refuses each of these wherever the policy does. */
#include <fcntl.h>
#include <stdio.h>

#include "base/fd.h"
#include "base/path.h"
#include "supervisor/caller.h"
#include "supervisor/deputy.h"
#include "supervisor/git_config.h"
#include "supervisor/nested.h"
#include "supervisor/outside.h"
#include "supervisor/ownership.h"
#include "supervisor/reach.h"
#include "supervisor/rehoming.h"
#include "supervisor/shortcut.h"
#include "supervisor/witness.h"

enum entry_change {
    ENTRY_CREATE, /* A new, empty thing. */
    ENTRY_LINK,   /* A new name for something that is elsewhere. */
    ENTRY_REMOVE,
    ENTRY_MOVE_AWAY,
};

struct entry {
    struct place place;
    struct verdict verdict;
};

static void release_entry(struct entry *entry)
{
    place_release(&entry->place);
}

#define AUTO_ENTRY __attribute__((cleanup(release_entry)))
#define ENTRY_UNSET                                                                                                    \
    {                                                                                                                  \
        .place = PLACE_UNSET                                                                                           \
    }

/* Returns false where the call can only fail, as with "." for a name. */
static bool find_entry(struct call *call, struct path_arguments arguments, struct entry *out)
{
    place_of_argument(call, arguments, PLACE_ENTRY, &out->place);
    return out->place.object < 0 && reach_judge(call, &out->place, &out->verdict);
}

/* The same for a call with one path. It also returns false where the kernel is known to allow it. */
static bool find_lone_entry(struct call *call, struct entry *out)
{
    int dir_fd = call_dir_fd(call, call->shape->first);
    char text[PATH_MAX];

    if (caller_read_string(call, call_argument(call, call->shape->first.path), text, sizeof text) < 0 ||
        shortcut_applies(call, dir_fd, text, false))
        return false;
    place_of_text(call, dir_fd, text, PLACE_ENTRY, &out->place);
    return out->place.object < 0 && reach_judge(call, &out->place, &out->verdict);
}

/* Leaves the call to the kernel, and likewise the next ones in that directory. */
static long leave_to_kernel(const struct call *call, const struct entry *entry)
{
    shortcut_learn(call->supervisor, &entry->place);
    return REPLY_CONTINUE;
}

static struct verdict verdict_on_directory(const struct policy *policy, const char *path)
{
    char directory[PATH_MAX];

    path_copy(directory, path);
    path_pop(directory);
    return policy_decide(policy, directory);
}

/* Whether a rule spells this path out, rather than reaching beneath it through a wildcard. */
static bool is_named_by(const struct rule *rule, const char *path)
{
    return rule && path_within(rule->path, path);
}

static bool is_directory(const struct place *place)
{
    return place->exists && S_ISDIR(place->status.st_mode);
}

/* The rule that forbids the change, or NULL. */
static const struct rule *entry_obstacle(const struct supervisor *supervisor, const struct place *place,
                                         struct verdict verdict, enum entry_change change)
{
    if (verdict.level < LEVEL_WRITE)
        return verdict.rule;
    if (change == ENTRY_CREATE)
        return NULL;

    /* A symlink in place of a writable root would widen the next run. One that existed at the start stays. */
    struct verdict around = verdict_on_directory(supervisor->policy, place->path);
    if (around.level < LEVEL_WRITE &&
        (change == ENTRY_LINK || (verdict.rule->type != FILE_ABSENT && !verdict.rule->pattern)))
        return around.rule;

    const struct rule *below = policy_protection_below(supervisor->policy, place->path);
    if (!is_named_by(below, place->path))
        return NULL;
    /* Only the deputy changes the directory above a protected path, so the entry's type cannot change meanwhile. */
    if (change == ENTRY_LINK || (is_directory(place) && (change == ENTRY_MOVE_AWAY || rule_is_guard(below))))
        return below;
    return NULL;
}

static bool kernel_can(const struct call *call, const struct entry *entry)
{
    return !entry->place.on_host && reach_of_kernel_at_entry(call->supervisor, entry->place.path, ACCESS_ENTRIES);
}

/* So that `mkdir -p` reaches a --write path whose parents are missing too. */
static bool leads_to_writable(const struct policy *policy, const struct node *node)
{
    EACH_CHILD(child, node)
        if (child->type == FILE_ABSENT &&
            (policy_decide(policy, child->path).level == LEVEL_WRITE || leads_to_writable(policy, child)))
            return true;
    return false;
}

static bool is_missing_parent(const struct policy *policy, const struct entry *entry)
{
    const struct node *node = policy_find(policy, entry->place.path);
    return entry->verdict.level == LEVEL_READ && !rule_is_guard(entry->verdict.rule) && node &&
           leads_to_writable(policy, node);
}

/* The deed has the directory and the name as its arguments `position` and the one after. */
static long create(struct call *call, enum entry_change change, struct deed deed, int position)
{
    AUTO_ENTRY struct entry entry = ENTRY_UNSET;
    struct place *place = &entry.place;
    bool makes_directory = deed.number == SYS_mkdirat;

    if (!find_lone_entry(call, &entry) || (!place->error && place->exists))
        return reach_lacks_directory(call->supervisor, place) ? -ENOENT : REPLY_CONTINUE;
    const struct rule *obstacle = entry_obstacle(call->supervisor, place, entry.verdict, change);
    if (obstacle) {
        place_move_to_host(call, place);
        if (place->error || !makes_directory || !is_missing_parent(call->supervisor->policy, &entry))
            return witness_path(call, DENIED_WRITE, place, obstacle, outside_create(place, makes_directory), -EACCES);
    }
    nested_notice(call, place);
    if (!obstacle && kernel_can(call, &entry))
        return leave_to_kernel(call, &entry);
    shortcut_forget(call->supervisor);
    deed.arguments[position] = place->parent;
    deed.arguments[position + 1] = (long)place->name;
    return deputy_do(call, deed);
}

long handle_mkdir(struct call *call)
{
    return create(call, ENTRY_CREATE, (struct deed){ DEED(mkdirat, 0, 0, (long)call_value(call, 0)), .creates = true },
                  0);
}

long handle_mknod(struct call *call)
{
    mode_t type = (mode_t)call_value(call, 0) & S_IFMT;

    /* The kernel refuses any other type before it looks at the path. */
    if (type && !S_ISREG(type) && !S_ISCHR(type) && !S_ISBLK(type) && !S_ISFIFO(type) && !S_ISSOCK(type))
        return REPLY_CONTINUE;
    return create(
        call, ENTRY_CREATE,
        (struct deed){ DEED(mknodat, 0, 0, (long)call_value(call, 0), (long)call_value(call, 1)), .creates = true }, 0);
}

long handle_symlink(struct call *call)
{
    char target[PATH_MAX];

    if (caller_read_string(call, call_value(call, 0), target, sizeof target) < 0 || !*target)
        return REPLY_CONTINUE;
    return create(call, ENTRY_LINK, (struct deed){ DEED(symlinkat, (long)target) }, 1);
}

long handle_unlink(struct call *call)
{
    AUTO_ENTRY struct entry entry = ENTRY_UNSET;
    struct place *place = &entry.place;
    int flags = call_flags(call);

    if (flags & ~AT_REMOVEDIR || !find_lone_entry(call, &entry))
        return REPLY_CONTINUE;
    const struct rule *obstacle = entry_obstacle(call->supervisor, place, entry.verdict, ENTRY_REMOVE);
    if (obstacle) {
        long refusal = place->error ? -place->error : place->exists ? -EACCES : -ENOENT;
        place_move_to_host(call, place);
        return witness_path(call, DENIED_WRITE, place, obstacle, outside_remove(place, flags), refusal);
    }
    if (kernel_can(call, &entry))
        return leave_to_kernel(call, &entry);
    return deputy_do(call, (struct deed){ DEED(unlinkat, place->parent, (long)place->name, flags) });
}

/* Links and renames cannot cross from the command's mounts to the host's. */
static int move_both_to_host(struct call *call, struct entry *from, struct entry *to)
{
    int error = place_move_to_host(call, &from->place);
    return place_move_to_host(call, &to->place) ? to->place.error : error;
}

/* Behind a mask, the true error would tell what exists. */
static long deny_pair(struct call *call, const struct entry *denied, const struct entry *other, const struct rule *rule,
                      int outside_error, long refusal)
{
    if (outside_error && call->supervisor->setup.root_fd >= 0 &&
        (denied->verdict.level == LEVEL_HIDE || other->verdict.level == LEVEL_HIDE))
        return refusal;
    return witness_path(call, DENIED_WRITE, &denied->place, rule, outside_error, refusal);
}

long handle_link(struct call *call)
{
    AUTO_ENTRY struct entry from = ENTRY_UNSET;
    AUTO_ENTRY struct entry to = ENTRY_UNSET;
    int flags = call_flags(call);
    char link[FD_NAME_BYTES];

    place_of_argument(call, call->shape->first,
                      (flags & AT_SYMLINK_FOLLOW ? PLACE_FOLLOW : 0) | (flags & AT_EMPTY_PATH ? PLACE_EMPTY_OK : 0),
                      &from.place);
    if (flags & ~(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH) || !reach_judge(call, &from.place, &from.verdict))
        return REPLY_CONTINUE;
    if (!find_entry(call, call->shape->second, &to))
        return from.place.through_fd ? -(to.place.error ? to.place.error : EEXIST) : REPLY_CONTINUE;

    /* A second name in a writable place would make the file itself writable. EXDEV makes programs copy instead. */
    const struct rule *obstacle = entry_obstacle(call->supervisor, &to.place, to.verdict, ENTRY_LINK);
    if (obstacle || from.verdict.level < LEVEL_WRITE) {
        move_both_to_host(call, &from, &to);
        int outside_error = outside_link(&from.place, &to.place);
        return obstacle ? deny_pair(call, &to, &from, obstacle, outside_error, -EACCES)
                        : deny_pair(call, &from, &to, from.verdict.rule, outside_error, -EXDEV);
    }
    nested_notice(call, &from.place);
    nested_notice(call, &to.place);
    ownership_settle(call->supervisor);
    /* The kernel's AT_EMPTY_PATH wants the credentials that opened the file, which may have been the deputy's. */
    if (!from.place.through_fd && kernel_can(call, &from) && kernel_can(call, &to))
        return REPLY_CONTINUE;
    int error = from.place.on_host || to.place.on_host ? move_both_to_host(call, &from, &to) : 0;
    if (error || (error = place_open_object(&from.place)))
        return -error;
    return deputy_do(call, (struct deed){ DEED(linkat, AT_FDCWD, (long)place_link_to(link, from.place.object),
                                               to.place.parent, (long)to.place.name, AT_SYMLINK_FOLLOW) });
}

/*
 * Whether what is moved could bring a symlink, its contents or a Landlock rule of its own to where a protected path
 * starts. The refusal is EXDEV, so that mv copies, and each thing that it makes is judged.
 */
static bool could_smuggle(const struct supervisor *supervisor, const struct entry *from, const struct entry *to)
{
    const struct policy *policy = supervisor->policy;
    const struct rule *below = policy_protection_below(policy, to->place.path);
    bool is_root = verdict_on_directory(policy, to->place.path).level < LEVEL_WRITE;
    char directory[PATH_MAX];

    if (is_directory(&from->place) && policy_protection_below(policy, from->place.path))
        return true;
    if (is_root || is_named_by(below, to->place.path))
        return true;
    if (!below)
        return false;
    /* Beneath a wildcard a file may go, if it cannot be swapped: only the deputy changes a directory like this one. */
    path_copy(directory, from->place.path);
    path_pop(directory);
    return !policy_protection_below(policy, directory) || is_directory(&from->place);
}

static long deny_rename(struct call *call, struct entry *from, struct entry *to, const struct entry *denied,
                        const struct rule *rule)
{
    long refusal = from->place.error ? -from->place.error : from->place.exists ? -EACCES : -ENOENT;

    move_both_to_host(call, from, to);
    return deny_pair(call, denied, denied == from ? to : from, rule,
                     outside_rename(&from->place, &to->place, (unsigned)call_flags(call)), refusal);
}

long handle_rename(struct call *call)
{
    struct supervisor *supervisor = call->supervisor;
    AUTO_ENTRY struct entry from = ENTRY_UNSET;
    AUTO_ENTRY struct entry to = ENTRY_UNSET;
    int flags = call_flags(call);
    bool exchanges = flags & RENAME_EXCHANGE;

    if (flags & ~(RENAME_NOREPLACE | RENAME_EXCHANGE | RENAME_WHITEOUT) ||
        !find_entry(call, call->shape->first, &from) || !find_entry(call, call->shape->second, &to))
        return REPLY_CONTINUE;
    const struct rule *obstacle = entry_obstacle(supervisor, &from.place, from.verdict, ENTRY_MOVE_AWAY);
    if (obstacle)
        return deny_rename(call, &from, &to, &from, obstacle);
    obstacle = entry_obstacle(supervisor, &to.place, to.verdict,
                              exchanges         ? ENTRY_MOVE_AWAY
                              : to.place.exists ? ENTRY_REMOVE
                                                : ENTRY_CREATE);
    if (obstacle && !flags && git_config_is_replaceable(supervisor, &from.place, &to.place, obstacle))
        return git_config_replace(call, &from.place, &to.place, obstacle);
    if (obstacle)
        return deny_rename(call, &from, &to, &to, obstacle);

    nested_notice(call, &to.place);
    ownership_settle(supervisor);
    bool may_be_lower = supervisor->policy->is_on_overlay && (is_directory(&from.place) || exchanges);
    if (!may_be_lower && kernel_can(call, &from) && kernel_can(call, &to))
        return REPLY_CONTINUE;
    if (!from.place.exists || (exchanges && !to.place.exists))
        return REPLY_CONTINUE;
    if (could_smuggle(supervisor, &from, &to) || (exchanges && could_smuggle(supervisor, &to, &from)))
        return -EXDEV;
    int error = from.place.on_host || to.place.on_host ? move_both_to_host(call, &from, &to) : 0;
    if (error)
        return -error;
    shortcut_forget(supervisor);
    if (may_be_lower)
        return rehoming_rename(call, &from.place, &to.place, (unsigned)flags);
    return deputy_do(call, (struct deed){ DEED(renameat2, from.place.parent, (long)from.place.name, to.place.parent,
                                               (long)to.place.name, flags) });
}
