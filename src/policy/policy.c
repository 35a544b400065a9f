/* Rules, and the one function that decides. */
#include "policy/policy.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>

#include "base/path.h"
#include "policy/pattern.h"
#include "system/system.h"

enum { FIRST_BUCKET_COUNT = 128 };

static struct node **bucket_for(const struct policy *policy, const struct node *parent, const char *name, size_t length)
{
    uint64_t hash = (uintptr_t)parent;
    unsigned folding = system_traits.folds_case ? 0x20 : 0;

    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((unsigned char)name[i] | folding)) * 0x100000001b3U;
    return &policy->buckets[(hash ^ hash >> 29) & (policy->bucket_count - 1)];
}

/* A name that exists is always spelled as its directory has it. One that does not could be made in any case. */
static struct node *find_absent(struct node *node, const struct node *parent, const char *name, size_t length)
{
    while (node && (node->parent != parent || node->type != FILE_ABSENT || strncasecmp(node->name, name, length) != 0 ||
                    node->name[length]))
        node = node->next_in_bucket;
    return node;
}

static struct node *find_child(const struct policy *policy, const struct node *parent, const char *name, size_t length)
{
    struct node *first = *bucket_for(policy, parent, name, length), *node = first;

    while (node && (node->parent != parent || strncmp(node->name, name, length) != 0 || node->name[length]))
        node = node->next_in_bucket;
    return node || !system_traits.folds_case ? node : find_absent(first, parent, name, length);
}

static void enter_in_bucket(struct policy *policy, struct node *node)
{
    struct node **bucket = bucket_for(policy, node->parent, node->name, strlen(node->name));

    node->next_in_bucket = *bucket;
    *bucket = node;
}

static int grow_buckets(struct policy *policy)
{
    struct node **old = policy->buckets;
    size_t old_count = policy->bucket_count;
    size_t count = old_count ? 4 * old_count : FIRST_BUCKET_COUNT;
    struct node **buckets = arena_alloc(policy->arena, count * sizeof(struct node *));

    if (!buckets)
        return -1;
    policy->buckets = buckets;
    policy->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct node *node = old[i], *next; node; node = next) {
            next = node->next_in_bucket;
            enter_in_bucket(policy, node);
        }
    }
    return 0;
}

static struct node *add_child(struct policy *policy, struct node *parent, const char *path, size_t path_length)
{
    if (policy->node_count == policy->bucket_count && grow_buckets(policy) < 0)
        return NULL;
    struct node *node = arena_alloc(policy->arena, sizeof *node);
    const char *copy = path[path_length] ? arena_strndup(policy->arena, path, path_length) : path;
    if (!node || !copy)
        return NULL;
    *node = (struct node){
        .path = copy, .name = path_basename(copy), .parent = parent, .next_sibling = parent->first_child
    };
    parent->first_child = node;
    enter_in_bucket(policy, node);
    policy->node_count++;
    return node;
}

static struct node *make_node(struct policy *policy, const char *path, enum file_type type, size_t missing)
{
    struct node *node = policy->root;
    const char *rest = path;
    size_t remaining = path_depth(path);

    for (size_t length; (length = path_component(&rest)); rest += length) {
        struct node *child = find_child(policy, node, rest, length);
        node = child ? child : add_child(policy, node, path, (size_t)(rest - path) + length);
        if (!node)
            return NULL;
        if (--remaining >= missing && node->type == FILE_ABSENT)
            node->type = remaining ? FILE_DIRECTORY : type;
    }
    if (type != FILE_ABSENT)
        node->type = type;
    return node;
}

struct policy *policy_new(struct arena *arena, enum level root_level, const char *source)
{
    struct policy *policy = arena_alloc(arena, sizeof *policy);
    struct node *root = arena_alloc(arena, sizeof *root);
    struct rule rule = { .path = "/", .source = source, .level = root_level, .type = FILE_DIRECTORY };

    if (!policy || !root)
        return NULL;
    *root = (struct node){ .path = "/", .name = "" };
    *policy = (struct policy){ .arena = arena, .root = root };
    return grow_buckets(policy) < 0 || policy_add(policy, &rule) < 0 ? NULL : policy;
}

bool rule_is_guard(const struct rule *rule)
{
    return rule->kind == RULE_GUARD || rule->kind == RULE_GIT_CONFIG;
}

bool rule_is_system(const struct rule *rule)
{
    return rule->kind >= RULE_DEV && rule->kind <= RULE_SHARED_MEMORY;
}

static bool rule_is_private(const struct rule *rule)
{
    return rule_is_system(rule) || rule->kind == RULE_SCRATCH;
}

bool rule_is_temporary(const struct rule *rule)
{
    return rule->kind == RULE_TEMPORARY || rule->kind == RULE_SHARED_MEMORY || rule->kind == RULE_SCRATCH;
}

/* Between two rules at the same path. */
static bool outranks(const struct rule *rule, const struct rule *other)
{
    if (rule->origin == other->origin && rule->unhides != other->unhides)
        return rule->unhides;
    if (rule->origin == other->origin && rule->level != other->level)
        return rule->level < other->level;
    if (rule->origin == other->origin)
        return rule->is_dominant != other->is_dominant ? rule->is_dominant : other->from_pattern && !rule->from_pattern;

    const struct rule *later = rule->origin > other->origin ? rule : other;
    const struct rule *earlier = later == rule ? other : rule;
    bool is_protection = earlier->origin == ORIGIN_BUILTIN && earlier->kind != RULE_PLAIN;
    bool later_wins = !(later->from_pattern && is_protection && later->level > earlier->level);
    return later_wins == (later == rule);
}

/* A file with two protections is not the deputy's to replace. */
static int firmness(const struct rule *limit)
{
    return limit->kind == RULE_GUARD ? 2 : limit->kind == RULE_PIN;
}

static int file_pattern(struct policy *policy, struct node *node, const struct rule *rule)
{
    const struct rule **listed = LIST_ADD(policy->arena, policy->patterns);
    const struct rule **filed = listed ? LIST_ADD(policy->arena, node->patterns) : NULL;

    if (!filed)
        return -1;
    *listed = *filed = rule;
    policy->filed_patterns = policy->patterns.items;
    while (rule->level < LEVEL_WRITE && (node = node->parent) && !node->pattern_below)
        node->pattern_below = rule;
    return 0;
}

int policy_add(struct policy *policy, const struct rule *rule)
{
    struct rule *copy = arena_alloc(policy->arena, sizeof *copy);
    struct node *node = copy ? make_node(policy, rule->path, rule->type, rule->missing) : NULL;
    const struct rule **listed = node ? LIST_ADD(policy->arena, policy->rules) : NULL;

    if (!listed)
        return -1;
    *copy = *rule;
    *listed = copy;
    if (rule->pattern)
        return file_pattern(policy, node, copy);
    if (rule->kind == RULE_SECRET || rule->kind == RULE_DEV)
        node->secret = copy;
    if (rule->kind == RULE_PIN && !node->pin)
        node->pin = copy;
    if (rule->is_dominant && (!node->dominant || rule->level < node->dominant->level))
        node->dominant = copy;
    if (!rule_is_guard(rule) && rule->kind != RULE_PIN)
        node->rule = !node->rule || outranks(copy, node->rule) ? copy : node->rule;
    else if (!node->limit || firmness(copy) > firmness(node->limit))
        node->limit = copy;
    return 0;
}

int policy_show_link(struct policy *policy, const char *path, const char *target)
{
    struct node *node = make_node(policy, path, FILE_SYMLINK, 0);

    if (!node)
        return -1;
    node->link_target = target;
    return 0;
}

static enum pattern_relation compare_with_pattern(const struct rule *rule, const char *path)
{
    if (path_within(path, rule->path))
        return pattern_compare(rule->pattern, path + strlen(rule->path));
    return path_within(rule->path, path) ? PATTERN_BENEATH : PATTERN_APART;
}

struct ranked {
    const struct rule *rule;
    size_t depth;
};

static void consider(struct ranked *best, const struct rule *rule, size_t depth)
{
    if (rule && (!best->rule || depth > best->depth || (depth == best->depth && outranks(rule, best->rule))))
        *best = (struct ranked){ rule, depth };
}

/* Whether the rule reaches into the protected tree through a wildcard rather than by name. */
static bool strays_into(const struct rule *rule, struct ranked protection)
{
    return rule && rule->from_pattern && protection.rule && protection.rule->origin == ORIGIN_BUILTIN &&
           rule->level > protection.rule->level && rule->named_depth < protection.depth;
}

static bool lifts(const struct rule *rule, size_t depth, struct ranked protection)
{
    return rule && protection.rule && !rule->from_pattern && rule->level > protection.rule->level &&
           (rule->origin != ORIGIN_BUILTIN || rule->level == LEVEL_WRITE) &&
           (depth > protection.depth || outranks(rule, protection.rule));
}

/* The rules on a path that beat more specific ones, and the rule that unhides most closely. */
struct ceiling {
    struct ranked hiding, unhiding;
    const struct rule *withholding;
};

static void lower(struct ceiling *ceiling, const struct rule *rule, size_t depth)
{
    if (rule && rule->unhides)
        consider(&ceiling->unhiding, rule, depth);
    else if (rule && rule->is_dominant && rule->level == LEVEL_HIDE)
        consider(&ceiling->hiding, rule, depth);
    else if (rule && rule->is_dominant)
        ceiling->withholding = rule;
}

/* What is unhidden can be read, but is no more writable than before. */
static const struct rule *rule_of(const struct ceiling *ceiling)
{
    if (!ceiling->hiding.rule)
        return ceiling->withholding;
    return ceiling->unhiding.rule && ceiling->unhiding.depth >= ceiling->hiding.depth ? ceiling->unhiding.rule
                                                                                      : ceiling->hiding.rule;
}

/* In place of the rule for one of the sandbox's own file systems, the user's would bring in the host's. */
static void withhold(struct ranked *best, struct ranked limit)
{
    if (limit.rule && best->rule->level != LEVEL_HIDE &&
        (rule_is_guard(limit.rule) || !rule_is_private(best->rule) || limit.depth > best->depth))
        consider(best, limit.rule, limit.depth);
}

/* The patterns that start at the node and then at each above it; or all at once, where the nodes do not have them. */
static const pattern_list *next_patterns(const struct policy *policy, const struct node **node)
{
    const struct node *current = *node;
    bool are_filed = policy->filed_patterns == policy->patterns.items;

    if (!current || !policy->patterns.count)
        return NULL;
    *node = are_filed ? current->parent : NULL;
    return are_filed ? &current->patterns : &policy->patterns;
}

struct verdict policy_decide(const struct policy *policy, const char *path)
{
    struct ranked best = { policy->root->rule, 0 };
    struct ranked limit = { 0 };
    struct ranked secret = { 0 };
    struct ranked withholding = { 0 };
    struct ceiling ceiling = { 0 };
    const struct node *above = policy->root; /* No pattern covers its own start. */
    const char *rest = path;
    size_t depth = 0;

    for (const struct node *node = policy->root; node; depth++) {
        consider(&withholding, node->pin, depth);
        consider(&limit, node->limit && rule_is_guard(node->limit) ? node->limit : NULL, depth);
        if (lifts(node->rule, depth, limit))
            limit.rule = NULL;
        consider(&secret, node->secret, depth);
        if (lifts(node->rule, depth, secret))
            secret.rule = NULL;
        if (!strays_into(node->rule, secret))
            consider(&best, node->rule, depth);
        lower(&ceiling, node->dominant, depth);
        lower(&ceiling, node->rule, depth);
        size_t length = path_component(&rest);
        above = length ? node : above;
        node = length ? find_child(policy, node, rest, length) : NULL;
        rest += length;
    }
    for (const pattern_list *patterns; (patterns = next_patterns(policy, &above));)
        EACH(pattern, *patterns) {
            if (compare_with_pattern(*pattern, path) != PATTERN_COVERS || strays_into(*pattern, secret) ||
                policy_exempts(policy, *pattern, path))
                continue;
            depth = path_depth((*pattern)->path) + path_depth((*pattern)->pattern);
            consider((*pattern)->kind == RULE_PIN ? &withholding : &best, *pattern, depth);
            lower(&ceiling, *pattern, depth);
        }
    assert(best.rule); /* "/" always has one. */
    if (strays_into(best.rule, limit))
        best = limit;

    withhold(&best, withholding);
    withhold(&best, limit);
    const struct rule *highest = rule_of(&ceiling);
    if (highest && highest->level < best.rule->level && !rule_is_private(best.rule))
        best.rule = highest;
    return (struct verdict){ best.rule->level, best.rule };
}

const struct rule *policy_users_denial(const struct policy *policy, const char *path)
{
    struct ranked best = { 0 };
    struct ranked withholding = { 0 };

    EACH(entry, policy->rules) {
        const struct rule *rule = *entry;
        bool covers =
            rule->pattern ? compare_with_pattern(rule, path) == PATTERN_COVERS : path_within(path, rule->path);
        if (rule->origin != ORIGIN_USER || !covers || policy_exempts(policy, rule, path))
            continue;
        if (rule->is_dominant)
            return rule;
        size_t depth = path_depth(rule->path) + (rule->pattern ? path_depth(rule->pattern) : 0);
        /* A rule to read sets aside a hiding rule above it, but not one that withholds. */
        if (rule->kind != RULE_PIN)
            consider(&best, rule, depth);
        if (rule->kind == RULE_PIN || rule->level == LEVEL_WRITE)
            consider(&withholding, rule, depth);
    }
    if (withholding.rule && withholding.rule->kind == RULE_PIN)
        return withholding.rule;
    return best.rule && best.rule->level == LEVEL_HIDE ? best.rule : NULL;
}

static void seal_node(const struct policy *policy, struct node *node)
{
    node->protected_below = NULL;
    for (struct node *child = node->first_child; child; child = child->next_sibling) {
        seal_node(policy, child);
        const struct rule *found = child->protected_below;
        if (child->rule || child->limit) {
            struct verdict verdict = policy_decide(policy, child->path);
            found = verdict.level < LEVEL_WRITE ? verdict.rule : found;
        }
        /* A guard is named before others, since no grant may lift it. */
        if (found && (!node->protected_below || rule_is_guard(found)))
            node->protected_below = found;
    }
}

void policy_seal(struct policy *policy)
{
    seal_node(policy, policy->root);
}

const struct node *policy_child(const struct policy *policy, const struct node *parent, const char *name)
{
    return find_child(policy, parent, name, strlen(name));
}

/* Leaves in `*path` what has no node. */
static const struct node *descend(const struct policy *policy, const char **path)
{
    const struct node *node = policy->root;

    for (size_t length; (length = path_component(path)); *path += length) {
        const struct node *child = find_child(policy, node, *path, length);
        if (!child)
            break;
        node = child;
    }
    return node;
}

const struct node *policy_deepest(const struct policy *policy, const char *path)
{
    return descend(policy, &path);
}

const struct node *policy_find(const struct policy *policy, const char *path)
{
    const struct node *node = descend(policy, &path);
    return *path ? NULL : node;
}

const struct rule *policy_protection_below(const struct policy *policy, const char *path)
{
    const char *rest = path;
    const struct node *node = descend(policy, &rest);

    if (!*rest && (node->protected_below || node->pattern_below))
        return node->protected_below ? node->protected_below : node->pattern_below;
    for (const pattern_list *patterns; (patterns = next_patterns(policy, &node));)
        EACH(pattern, *patterns)
            if ((*pattern)->level < LEVEL_WRITE && compare_with_pattern(*pattern, path) == PATTERN_BENEATH)
                return *pattern;
    return NULL;
}

bool policy_is_too_wide(const struct policy *policy, const char *path)
{
    EACH(home, policy->homes)
        if (path_within(*home, path))
            return true;
    return strcmp(path, "/") == 0 || path_is_drive(path);
}

bool policy_is_plantable(const struct policy *policy, const char *path)
{
    EACH(tree, policy->plantable)
        if (path_within(path, *tree))
            return true;
    return false;
}

bool policy_exempts(const struct policy *policy, const struct rule *rule, const char *path)
{
    if (!rule->yields)
        return false;
    EACH(exemption, policy->exemptions)
        if (exemption->file == rule->file && path_within(path, exemption->path))
            return true;
    return false;
}

bool policy_allows_socket(const struct policy *policy, const char *path)
{
    EACH(socket, policy->sockets)
        if (path_within(path, *socket))
            return true;
    return false;
}

const char *level_name(enum level level)
{
    return level == LEVEL_WRITE ? "write" : level == LEVEL_READ ? "read" : "hide";
}

const char *mode_name(enum mode mode)
{
    return mode == MODE_FULL_ACCESS ? "danger-full-access" : mode == MODE_READ_ONLY ? "read-only" : "workspace-write";
}

bool policy_is_online(const struct policy *policy)
{
    return policy->network || policy->hosts.allowed.count;
}
