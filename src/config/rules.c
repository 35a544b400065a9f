/* The user's rules, resolved and expanded. */
#include <fcntl.h>
#include <string.h>

#include "base/path.h"
#include "config/builder.h"
#include "config/glob.h"
#include "config/places.h"
#include "config/repository.h"
#include "policy/pattern.h"
#include "system/system.h"

/* Asking reads git's index, so only so many rules ask. */
enum { MAX_TRACKING_QUESTIONS = 64 };

struct expansion {
    struct builder *builder;
    linked_rules *waiting;
    glob_patterns patterns;
    linked_rules yielding; /* Hiding rules that wait to see what is unhidden. */
    int tracking_questions;
};

static bool only_takes_away(const struct rule *rule)
{
    return rule->level == LEVEL_HIDE || rule->kind == RULE_PIN;
}

static int postpone(struct builder *builder, linked_rules *list, const struct resolved *where, struct rule rule)
{
    struct linked_rule *linked = LIST_ADD(builder->arena, *list);

    if (!linked)
        return error_no_memory(builder->err);
    *linked = (struct linked_rule){ *where, rule };
    return 0;
}

static int commit(struct builder *builder, const struct resolved *where, struct rule rule)
{
    if (!only_takes_away(&rule) && builder_show_links(builder, where) < 0)
        return -1;
    return rule.level == LEVEL_WRITE ? builder_add(builder, where, rule) : builder_add_protection(builder, where, rule);
}

/* FUSE file systems that ignore case give each spelling an entry of its own, and a mask covers only one. */
static bool has_other_spelling(const char *path)
{
    char flipped[PATH_MAX];

    path_copy(flipped, path);
    return path_flip_case(flipped + (path_basename(path) - path)) && file_type_at(AT_FDCWD, flipped) != FILE_ABSENT;
}

/* Of a tree that the mode does not open, the mode's own roots inside it remain. */
static int add_usual_roots_within(struct builder *builder, const struct resolved *where, struct rule rule)
{
    if (rule.pattern || where->links.count)
        return 0;
    EACH(root, builder->usual->rules)
        if ((*root)->level == LEVEL_WRITE && !rule_is_system(*root) && path_within((*root)->path, where->path) &&
            (builder_note_plantable(builder, (*root)->path) < 0 ||
             builder_add(builder, &(struct resolved){ (*root)->path, .type = (*root)->type },
                         rule.is_suspended ? rule : **root) < 0))
            return -1;
    return 0;
}

static int add_resolved(struct expansion *expansion, const struct resolved *where, struct rule rule)
{
    struct builder *builder = expansion->builder;

    if (rule.is_clipped && policy_decide(builder->usual, where->path).level != LEVEL_WRITE)
        return add_usual_roots_within(builder, where, rule);
    if ((rule.level == LEVEL_WRITE || rule.is_suspended) && !where->links.count && !rule.pattern &&
        where->type != FILE_REGULAR && builder_note_plantable(builder, where->path) < 0)
        return -1;
    if (rule.level == LEVEL_HIDE && !rule.pattern && where->type != FILE_ABSENT)
        rule.tracked = has_other_spelling(where->path) || (expansion->tracking_questions++ < MAX_TRACKING_QUESTIONS &&
                                                           repository_may_track(builder->arena, where->path));
    if (rule.yields && !rule.pattern)
        return postpone(builder, &expansion->yielding, where, rule);
    if (only_takes_away(&rule) || (!where->links.count && !rule.unhides))
        return commit(builder, where, rule);
    return postpone(builder, expansion->waiting, where, rule);
}

/* Drops `.` components, and `**` at the end, which a rule covers anyway. */
static const char *tidy_pattern(struct arena *arena, const char *pattern, bool *is_recursive)
{
    char *tidy = arena_alloc(arena, strlen(pattern) + 1);
    size_t used = 0;
    size_t kept = 0;
    bool saw_recursive = false;

    *is_recursive = false;
    for (size_t length; tidy && (length = path_component(&pattern)); pattern += length) {
        if (length == 1 && *pattern == '.')
            continue;
        if (used)
            tidy[used++] = '/';
        memcpy(tidy + used, pattern, length);
        used += length;
        saw_recursive |= pattern_is_recursive(pattern, length);
        if (!pattern_is_recursive(pattern, length)) {
            kept = used;
            *is_recursive = saw_recursive;
        }
    }
    if (tidy)
        tidy[kept] = '\0';
    return tidy;
}

static int vet(struct builder *builder, const struct rule_setting *setting, const struct rule *rule,
               const struct resolved *where, const char *pattern)
{
    /* In a file, "." means whatever the workspace is, which nobody chose to be the home directory. */
    if (rule->level == LEVEL_WRITE && rule->file && !places_is_anchored(setting->text) &&
        policy_is_too_wide(builder->policy, where->path))
        return error_set(builder->err, CORDON_E_WORKSPACE_WIDE,
                         "%s would open %s, which is or holds the home directory; "
                         "change to a project's directory, or if you mean that, start the path with ~ or /",
                         rule->source, where->path);
    bool is_approved = setting->traits & TRAIT_APPROVED;
    if (is_approved && rule->level == LEVEL_WRITE && builder_remember(builder, &builder->approved, where->path) < 0)
        return -1;
    /* One that is approved lapses at a symlink, unless it is saved and so comes back as any other. */
    return only_takes_away(rule) || (is_approved && !rule->file) ? 0 : builder_note_way(builder, where, pattern);
}

static int add_pattern(struct expansion *expansion, const struct rule_setting *setting, const struct resolved *base,
                       const char *pattern, struct rule rule)
{
    struct builder *builder = expansion->builder;
    bool is_recursive;

    pattern = tidy_pattern(builder->arena, pattern, &is_recursive);
    if (vet(builder, setting, &rule, base, pattern && *pattern ? pattern : NULL) < 0)
        return -1;
    if (pattern && !*pattern)
        return add_resolved(expansion, base, rule);

    struct linked_rule *owner = pattern ? arena_alloc(builder->arena, sizeof *owner) : NULL;
    struct glob_pattern *glob = owner ? LIST_ADD(builder->arena, expansion->patterns) : NULL;
    if (!glob)
        return error_no_memory(builder->err);
    rule.from_pattern = true;
    rule.named_depth = path_depth(base->path);
    *owner = (struct linked_rule){ *base, rule };
    *glob = (struct glob_pattern){ base->path, pattern, owner };
    rule.pattern = pattern;
    return is_recursive || rule.unhides ? 0 : add_resolved(expansion, base, rule);
}

static struct rule rule_for(const struct builder *builder, const struct rule_setting *setting)
{
    bool is_demoted = setting->traits & TRAIT_ROOT && builder->policy->mode == MODE_READ_ONLY;

    return (struct rule){
        .level = is_demoted ? LEVEL_READ : setting->level,
        .origin = ORIGIN_USER,
        .kind = setting->traits & TRAIT_WITHHOLDS ? RULE_PIN : RULE_PLAIN,
        .source = setting->source ? setting->source
                                  : arena_printf(builder->arena, "--%s %s", level_name(setting->level), setting->text),
        .file = setting->file,
        .is_dominant = setting->traits & TRAIT_DOMINANT,
        .unhides = setting->traits & TRAIT_UNHIDES,
        .is_suspended = is_demoted,
        .may_lapse = setting->traits & TRAIT_APPROVED,
        .is_clipped = setting->traits & TRAIT_CLIPPED && builder->usual,
        .yields = setting->traits & TRAIT_YIELDS,
    };
}

static int add_literal(struct expansion *expansion, const struct rule_setting *setting, const char *base,
                       const char *text, struct rule rule)
{
    struct builder *builder = expansion->builder;
    struct resolved where;

    if (builder_resolve(builder, base, text, &where) < 0)
        return setting->traits & TRAIT_APPROVED && builder->err->os_error == ELOOP ? 0 : -1;
    if (setting->traits & TRAIT_APPROVED && where.links.count)
        return 0;
    return vet(builder, setting, &rule, &where, NULL) < 0 ? -1 : add_resolved(expansion, &where, rule);
}

static int add_setting(struct expansion *expansion, const struct rule_setting *setting)
{
    struct builder *builder = expansion->builder;
    struct rule rule = rule_for(builder, setting);
    struct resolved where;
    const char *text = setting->text;
    const char *base;

    if (builder_expand(builder->policy, &base, &text, builder->err) < 0)
        return -1;
    if (setting->base && *setting->text != '~')
        base = setting->base;
    if (!rule.source)
        return error_no_memory(builder->err);
    if (setting->traits & (TRAIT_LITERAL | TRAIT_APPROVED))
        return add_literal(expansion, setting, base, text, rule);
    const char *pattern = text;
    for (size_t length; (length = path_component(&pattern)) && !pattern_has_wildcard(pattern, length);)
        pattern += length;
    char *literal = arena_strndup(builder->arena, text, (size_t)(pattern - text));
    if (!literal)
        return error_no_memory(builder->err);
    pattern_unescape(literal);

    /* A file may really be called "[id]". It is then meant, and for a --write nothing else is. */
    const char *problem = pattern_problem(pattern);
    if (!text_equal(literal, text) && builder_try_resolve(builder, base, text, &where) == 0 && !where.missing) {
        if (vet(builder, setting, &rule, &where, NULL) < 0 || add_resolved(expansion, &where, rule) < 0)
            return -1;
        if (problem || !*pattern || rule.level == LEVEL_WRITE)
            return 0;
    }
    if (problem)
        return error_set(builder->err, CORDON_E_PATTERN, "%s: %s; correct it, or %s", rule.source, problem,
                         system_traits.has_drives ? "write a [ as [[]" : "escape the character with \\");
    if (!*pattern)
        return add_literal(expansion, setting, base, literal, rule);
    return builder_resolve(builder, base, literal, &where) < 0 ? -1
                                                               : add_pattern(expansion, setting, &where, pattern, rule);
}

static int add_match(struct expansion *expansion, const struct glob_match *match)
{
    const struct linked_rule *owner = match->owner;
    struct builder *builder = expansion->builder;
    struct rule rule = owner->rule;
    struct resolved where;

    if (match->unlisted && (rule.level == LEVEL_WRITE || rule.unhides))
        return 0;
    if (match->unlisted && rule.level == LEVEL_READ)
        rule.kind = RULE_PIN;
    /* A root further down would bring back matches that nobody has found. */
    rule.is_dominant |= match->unlisted;
    if (builder_resolve(builder, "/", match->path, &where) < 0)
        return builder->err->os_error == ELOOP ? 0 : -1;
    EACH(link, owner->where.links) {
        struct link *inherited = LIST_ADD(builder->arena, where.links);
        if (!inherited)
            return error_no_memory(builder->err);
        *inherited = *link;
    }
    return add_resolved(expansion, &where, rule);
}

/* A link could have been planted, so a rule that passes through one sets nothing aside. */
static int add_yielding(struct expansion *expansion)
{
    struct builder *builder = expansion->builder;

    EACH(linked, *expansion->waiting) {
        if (!linked->rule.unhides || !linked->rule.file || linked->where.links.count)
            continue;
        struct exemption *exemption = LIST_ADD(builder->arena, builder->policy->exemptions);
        if (!exemption)
            return error_no_memory(builder->err);
        *exemption = (struct exemption){ linked->where.path, linked->rule.file };
    }
    EACH(hiding, expansion->yielding)
        if (!policy_exempts(builder->policy, &hiding->rule, hiding->where.path) &&
            commit(builder, &hiding->where, hiding->rule) < 0)
            return -1;
    return 0;
}

int rules_add(struct builder *builder, linked_rules *waiting)
{
    struct expansion expansion = { .builder = builder, .waiting = waiting };
    glob_matches matches = { 0 };

    EACH(setting, builder->settings->rules)
        if (add_setting(&expansion, setting) < 0)
            return builder_blame(builder, setting);
    if (glob_find(builder->arena, &expansion.patterns, &matches) < 0)
        return error_from_errno(builder->err, CORDON_E_PATTERN, "cannot look for the files that match");
    EACH(match, matches)
        if (add_match(&expansion, match) < 0)
            return -1;
    EACH(linked, *waiting)
        if ((linked->rule.level == LEVEL_WRITE || linked->rule.is_suspended) &&
            builder_note_plantable(builder, linked->where.path) < 0)
            return -1;
    return add_yielding(&expansion);
}

/* A file's rule lasts, and nobody knows what earlier runs were let write. Links in protected places are the user's. */
static const struct link *link_into_protection(const struct builder *builder, const struct linked_rule *linked,
                                               struct verdict now)
{
    const struct policy *policy = builder->policy;
    const struct rule *rule = &linked->rule;
    bool opens_protection = now.rule->kind == RULE_SECRET || rule_is_guard(now.rule) ||
                            (rule->level == LEVEL_WRITE && policy_is_too_wide(policy, linked->where.path));
    char directory[PATH_MAX];

    if (!rule->file || !opens_protection || now.level >= rule->level)
        return NULL;
    EACH(link, linked->where.links) {
        const struct rule *around = policy_decide(policy, link->path).rule;
        path_copy(directory, link->path);
        path_pop(directory);
        if (!policy_is_too_wide(policy, directory) && around->kind != RULE_SECRET && !rule_is_guard(around))
            return link;
    }
    return NULL;
}

static int add_linked(struct builder *builder, const struct linked_rule *linked)
{
    const struct resolved *where = &linked->where;
    struct verdict now = policy_decide(builder->policy, where->path);
    struct rule rule = linked->rule;

    if (rule.unhides && (now.level != LEVEL_HIDE || builder->settings->candidate))
        return 0;
    if (builder_note_repositories(builder, where) < 0)
        return -1;
    const struct link *link = link_into_protection(builder, linked, now);
    if (link)
        return builder_refuse_link(builder, link, where, rule.source);
    link = builder_planted_link(builder, where);
    /* Whoever planted a link that stays in its tree could have read its target as well. */
    if (!link ||
        (rule.level == LEVEL_READ && now.rule == builder->policy->root->rule && !builder_escaping_link(builder, where)))
        return commit(builder, where, rule);
    if (now.level < rule.level ||
        (rule.level == LEVEL_READ && (rule.pattern || (rule_is_system(now.rule) && now.rule->kind != RULE_DEVICE))))
        return builder_refuse_link(builder, link, where, rule.source);
    /* It changes nothing at its own path, and must not lift a protection beneath it. */
    return rule.level == LEVEL_WRITE ? builder_show_links(builder, where) : commit(builder, where, rule);
}

int rules_add_linked(struct builder *builder, const linked_rules *waiting)
{
    for (enum level level = LEVEL_READ; level <= LEVEL_WRITE; level++)
        EACH(linked, *waiting)
            if (linked->rule.level == level && add_linked(builder, linked) < 0)
                return -1;
    return 0;
}
