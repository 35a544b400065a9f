/*
 * Where a command can read and write. In a profile the last matching rule wins, so the tree is written parents first.
 * Beneath one node a verdict depends only on which patterns match. policy_decide() is asked about every combination of
 * them, so none of its ranking is repeated here.
 */
#include <string.h>

#include "base/path.h"
#include "plan/seatbelt_writer.h"
#include "policy/pattern.h"

enum { MAX_GROUPS = 12 };

enum outcome { DENIED, ALLOWED, MIXED };

struct pass {
    struct seatbelt_writer *writer;
    enum level level;
    const char *operations;
    struct cordon_error *err;
};

/* Patterns that rank alike, so that it does not matter which of them matches. */
struct group {
    const struct rule *first;
    struct rule stand_in; /* It ranks as they do, and matches any path that is deep enough. */
    bool always_matches;
};

/* The paths at and beneath a node that have no deeper node. */
struct region {
    const struct node *node;
    struct group groups[MAX_GROUPS];
    size_t group_count;
    const char *sample;
};

static size_t depth_of(const struct rule *rule)
{
    return path_depth(rule->path) + path_depth(rule->pattern);
}

static bool rank_alike(const struct rule *a, const struct rule *b)
{
    return a->level == b->level && a->origin == b->origin && a->kind == b->kind && a->is_dominant == b->is_dominant &&
           a->unhides == b->unhides && a->from_pattern == b->from_pattern && a->named_depth == b->named_depth &&
           depth_of(a) == depth_of(b);
}

/* One that starts further down is left to the node there. */
static enum pattern_relation relation_to(const struct rule *rule, const struct node *node)
{
    if (!path_within(node->path, rule->path))
        return PATTERN_APART;
    return pattern_compare(rule->pattern, node->path + strlen(rule->path));
}

static const char *extended(struct arena *arena, const char *start, const char *piece, size_t times)
{
    AUTO_TEXT struct text text = { 0 };

    text_add(&text, start);
    while (times--)
        text_add(&text, piece);
    return text.failed ? NULL : arena_strdup(arena, text_string(&text));
}

/* The shallowest come first, which makes for the fewest rules. NULL if there are too many. */
static struct group *group_for(struct region *region, const struct rule *rule)
{
    size_t at = 0;

    for (; at < region->group_count && depth_of(region->groups[at].first) <= depth_of(rule); at++)
        if (rank_alike(region->groups[at].first, rule))
            return &region->groups[at];
    if (region->group_count == MAX_GROUPS)
        return NULL;
    memmove(&region->groups[at + 1], &region->groups[at], (region->group_count++ - at) * sizeof(struct group));
    region->groups[at] = (struct group){ .first = rule, .stand_in = *rule };
    return &region->groups[at];
}

static int survey(const struct pass *pass, struct arena *arena, struct region *region)
{
    size_t depth = 1;

    EACH(pattern, pass->writer->policy->patterns) {
        enum pattern_relation relation = relation_to(*pattern, region->node);
        if (relation == PATTERN_APART)
            continue;
        struct group *group = group_for(region, *pattern);
        if (!group)
            return error_set(pass->err, CORDON_E_PATTERN,
                             "%s: more than %d patterns of different depth or kind meet in %s, which is too many for "
                             "a Seatbelt profile; name some of the paths instead",
                             (*pattern)->source, MAX_GROUPS, region->node->path);
        group->always_matches |= relation == PATTERN_COVERS && !(*pattern)->yields;
        group->stand_in.path = "/";
        group->stand_in.pattern = extended(arena, "", "/*", depth_of(*pattern));
        group->stand_in.yields = false;
        if (!group->stand_in.pattern)
            return error_no_memory(pass->err);
        depth = depth_of(*pattern) > depth ? depth_of(*pattern) : depth;
    }
    /* No node is called ".". */
    region->sample = extended(arena, region->node->path, "/.", depth);
    return region->sample ? 0 : error_no_memory(pass->err);
}

/* The verdict where just these groups match, besides those that always do. */
static bool allows(const struct pass *pass, const struct region *region, unsigned matching)
{
    struct policy supposed = *pass->writer->policy;
    const struct rule *patterns[MAX_GROUPS];

    supposed.patterns.items = patterns;
    supposed.patterns.count = 0;
    for (size_t i = 0; i < region->group_count; i++)
        if (matching >> i & 1 || region->groups[i].always_matches)
            patterns[supposed.patterns.count++] = &region->groups[i].stand_in;
    return policy_decide(&supposed, region->sample).level >= pass->level;
}

static void add_pattern(struct seatbelt_writer *writer, const struct rule *rule)
{
    const char *filter = seatbelt_pattern_filter(writer, rule, path_depth(rule->pattern), true);

    if (!rule->yields) {
        text_printf(&writer->text, " %s", filter);
        return;
    }
    text_printf(&writer->text, " (require-all %s", filter);
    EACH(exemption, writer->policy->exemptions)
        if (exemption->file == rule->file)
            text_printf(&writer->text, " (require-not %s)", seatbelt_filter(writer, "subpath", exemption->path));
    text_add(&writer->text, ")");
}

static void add_rule(const struct pass *pass, const struct region *region, unsigned matching, bool is_allowed)
{
    struct seatbelt_writer *writer = pass->writer;

    text_printf(&writer->text, "(%s %s %s%s", is_allowed ? "allow" : "deny", pass->operations,
                matching ? "(require-all " : "", seatbelt_filter(writer, "subpath", region->node->path));
    for (size_t i = 0; i < region->group_count; i++) {
        if (!(matching >> i & 1))
            continue;
        text_add(&writer->text, "\n    (require-any");
        EACH(pattern, writer->policy->patterns)
            if (rank_alike(*pattern, region->groups[i].first) && relation_to(*pattern, region->node) != PATTERN_APART)
                add_pattern(writer, *pattern);
        text_add(&writer->text, ")");
    }
    text_add(&writer->text, matching ? "))\n" : ")\n");
}

/*
 * A combination gets a rule if those so far judge it wrongly. The rule matches only that combination and those that
 * hold it, which have higher numbers, so it spoils none that is done.
 */
static enum outcome add_region(const struct pass *pass, const struct region *region, enum outcome around)
{
    unsigned end = 1U << region->group_count;
    bool so_far[1U << MAX_GROUPS];
    enum outcome outcome = allows(pass, region, 0) ? ALLOWED : DENIED;

    if (outcome != around)
        add_rule(pass, region, 0, outcome == ALLOWED);
    memset(so_far, outcome == ALLOWED, end * sizeof(bool));
    for (unsigned matching = 1; matching < end; matching++) {
        bool is_allowed = allows(pass, region, matching);
        if (is_allowed == so_far[matching])
            continue;
        add_rule(pass, region, matching, is_allowed);
        for (unsigned wider = matching; wider < end; wider = (wider + 1) | matching)
            so_far[wider] = is_allowed;
        outcome = MIXED;
    }
    return outcome;
}

static bool has_rules(const struct policy *policy, const struct node *node)
{
    EACH(pattern, policy->patterns)
        if (text_equal((*pattern)->path, node->path))
            return true;
    return node->rule || node->limit;
}

static int add_node(const struct pass *pass, const struct node *node, enum outcome *outcome)
{
    AUTO_ARENA struct arena arena = { 0 };
    struct region region = { .node = node };

    if (survey(pass, &arena, &region) < 0)
        return -1;
    *outcome = add_region(pass, &region, *outcome);
    return 0;
}

static int add_tree(const struct pass *pass, const struct node *node, enum outcome outcome)
{
    if (has_rules(pass->writer->policy, node) && add_node(pass, node, &outcome) < 0)
        return -1;
    EACH_CHILD(child, node)
        if (add_tree(pass, child, outcome) < 0)
            return -1;
    return 0;
}

int seatbelt_add_levels(struct seatbelt_writer *writer, struct cordon_error *err)
{
    /* A clone or a hard link would give a file a second path, with other rules. */
    const struct pass passes[] = {
        { writer, LEVEL_READ, "file-read* file-map-executable file-clone process-exec", err },
        { writer, LEVEL_WRITE, "file-write* file-link", err },
    };

    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        /* `deny default` leaves some of these allowed. */
        text_printf(&writer->text, "\n; Where to %s\n(deny %s)\n", level_name(passes[i].level), passes[i].operations);
        if (add_tree(&passes[i], writer->policy->root, DENIED) < 0)
            return -1;
    }
    return 0;
}
