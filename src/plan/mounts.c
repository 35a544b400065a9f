/* The mounts that show a policy. One is added only where the level changes, since renames cannot cross them. */
#include "base/path.h"
#include "base/text.h"
#include "plan/plan.h"

/* What the sandbox has at a path before its own node is considered. */
enum view { VIEW_NOTHING, VIEW_HOST_READ, VIEW_HOST_WRITE };

static int add(struct plan *plan, enum mount_op op, const struct node *node)
{
    struct mount_step *step = LIST_ADD(plan->policy->arena, plan->mounts);

    if (!step)
        return -1;
    *step = (struct mount_step){ op, node };
    return 0;
}

static int visit(struct plan *plan, const struct node *node, enum view view);

static int visit_children(struct plan *plan, const struct node *node, enum view view)
{
    EACH_CHILD(child, node)
        if (visit(plan, child, view) < 0)
            return -1;
    return 0;
}

/* Adds a step that is only needed if something beneath the node needs one. */
static int add_for_children(struct plan *plan, enum mount_op op, const struct node *node, enum view view)
{
    size_t before = plan->mounts.count;

    if (add(plan, op, node) < 0 || visit_children(plan, node, view) < 0)
        return -1;
    if (plan->mounts.count == before + 1)
        plan->mounts.count = before;
    return 0;
}

static int add_mount(struct plan *plan, enum mount_op op, const struct node *node, enum view around, enum view within)
{
    enum mount_op make = node->type == FILE_DIRECTORY ? MOUNT_MAKE_DIRECTORY : MOUNT_MAKE_FILE;

    if (around == VIEW_NOTHING && node->parent && add(plan, make, node) < 0)
        return -1;
    return add(plan, op, node) < 0 ? -1 : visit_children(plan, node, within);
}

static int hide(struct plan *plan, const struct node *node, const struct rule *rule, enum view view)
{
    bool is_dev = rule->kind == RULE_DEV && rule == node->rule;

    if (view == VIEW_NOTHING && node->parent && !is_dev)
        return node->type == FILE_DIRECTORY ? add_for_children(plan, MOUNT_MAKE_DIRECTORY, node, view) : 0;
    if (node->type != FILE_DIRECTORY)
        return add(plan, MOUNT_MASK_FILE, node);

    size_t before = plan->mounts.count;
    if (add_mount(plan, MOUNT_SKELETON, node, view, VIEW_NOTHING) < 0 ||
        (is_dev && add(plan, MOUNT_MAKE_DEV_LINKS, node) < 0))
        return -1;
    if (plan->mounts.count > before + 1)
        return add(plan, MOUNT_SEAL, node);
    plan->mounts.items[before].op = MOUNT_MASK_DIRECTORY;
    return 0;
}

static int make_private(struct plan *plan, const struct node *node, const struct rule *rule, enum view view)
{
    if (rule->kind == RULE_PROC)
        return rule == node->rule ? add_mount(plan, MOUNT_PROC, node, view, VIEW_HOST_READ)
                                  : visit_children(plan, node, view);
    if (rule != node->rule)
        return node->type == FILE_DIRECTORY ? add_for_children(plan, MOUNT_MAKE_DIRECTORY, node, view) : 0;
    if (rule->kind == RULE_TERMINALS)
        return add_mount(plan, MOUNT_TERMINALS, node, view, VIEW_NOTHING);
    return add_mount(plan, rule->kind == RULE_SCRATCH ? MOUNT_PRIVATE : MOUNT_SHARED_MEMORY, node, view, VIEW_NOTHING);
}

static int show(struct plan *plan, const struct node *node, struct verdict verdict, enum view view)
{
    /* A device can be written on a read-only mount, and its mode then cannot. */
    bool writable = verdict.level == LEVEL_WRITE && verdict.rule->kind != RULE_DEVICE;
    enum view wanted = writable ? VIEW_HOST_WRITE : VIEW_HOST_READ;

    /* The sandbox's terminals need its own multiplexer, which MOUNT_MAKE_DEV_LINKS names. */
    if (verdict.rule->kind == RULE_DEVICE && text_equal(node->name, "ptmx"))
        return 0;
    if (verdict.rule->kind == RULE_GIT_CONFIG && plan->deputy_guards)
        return 0;
    /* No device works on the mount around /dev, however writable that is. */
    if (wanted != view || (writable && text_equal(node->path, "/dev")))
        return add_mount(plan, writable ? MOUNT_BIND_WRITE : MOUNT_BIND_READ, node, view, wanted);
    /* Without the deputy, only being a mount point keeps a directory from being moved away with what it protects. */
    if (writable && !plan->deputy_guards && node->protected_below)
        return add_for_children(plan, MOUNT_BIND_WRITE, node, view);
    return visit_children(plan, node, view);
}

static int visit(struct plan *plan, const struct node *node, enum view view)
{
    if (node->type == FILE_ABSENT)
        return 0;

    struct verdict verdict = policy_decide(plan->policy, node->path);
    if (node->type == FILE_SYMLINK && view == VIEW_NOTHING)
        return node->link_target ? add(plan, MOUNT_MAKE_SYMLINK, node) : 0;
    if (node->type == FILE_SYMLINK)
        return view == VIEW_HOST_WRITE && verdict.level < LEVEL_WRITE ? add(plan, MOUNT_BIND_READ, node) : 0;
    if (plan_is_private(plan, verdict.rule))
        return make_private(plan, node, verdict.rule, view);
    /* A guard only takes away: it brings nothing of the host's into the sandbox's own file systems. */
    if (view == VIEW_NOTHING && verdict.rule->kind >= RULE_GUARD && verdict.rule->kind <= RULE_PIN &&
        !(node->rule && node->rule->level != LEVEL_HIDE))
        return node->type == FILE_DIRECTORY ? add_for_children(plan, MOUNT_MAKE_DIRECTORY, node, view) : 0;
    if (verdict.level != LEVEL_HIDE)
        return show(plan, node, verdict, view);
    if (view != VIEW_NOTHING &&
        plan_hides_with_landlock(plan,
                                 node->rule == verdict.rule ? node : policy_find(plan->policy, verdict.rule->path)))
        return visit_children(plan, node, view);
    return hide(plan, node, verdict.rule, view);
}

int plan_mounts(struct plan *plan)
{
    return visit(plan, plan->policy->root, VIEW_NOTHING);
}

#define AT(text)                                                                                                       \
    &(const struct node)                                                                                               \
    {                                                                                                                  \
        .path = (text)                                                                                                 \
    }
#define DEVICE(text)                                                                                                   \
    { MOUNT_MAKE_FILE, AT(text) },                                                                                     \
    {                                                                                                                  \
        MOUNT_BIND_READ, AT(text)                                                                                      \
    }

const struct mount_step usual_mounts[USUAL_MOUNT_COUNT] = {
    { MOUNT_BIND_READ, AT("/") },
    { MOUNT_SKELETON, AT("/dev") },
    DEVICE("/dev/tty"),
    DEVICE("/dev/urandom"),
    DEVICE("/dev/random"),
    DEVICE("/dev/full"),
    DEVICE("/dev/zero"),
    DEVICE("/dev/null"),
    { MOUNT_MAKE_DIRECTORY, AT("/dev/shm") },
    { MOUNT_SHARED_MEMORY, AT("/dev/shm") },
    { MOUNT_MAKE_DIRECTORY, AT("/dev/pts") },
    { MOUNT_TERMINALS, AT("/dev/pts") },
    { MOUNT_MAKE_DEV_LINKS, AT("/dev") },
    { MOUNT_SEAL, AT("/dev") },
};

bool mount_is_for_root_or_dev(const struct mount_step *step)
{
    return !step->node->path[1] || path_within(step->node->path, "/dev");
}

bool plan_has_usual_mounts(const struct plan *plan)
{
    const struct mount_step *usual = usual_mounts;

    EACH(step, plan->mounts) {
        if (!mount_is_for_root_or_dev(step))
            continue;
        if (usual == usual_mounts + USUAL_MOUNT_COUNT || step->op != usual->op ||
            !text_equal(step->node->path, usual->node->path))
            return false;
        usual++;
    }
    return usual == usual_mounts + USUAL_MOUNT_COUNT;
}
