/* Turns Codex's policy JSON into settings. A project's file that is not trusted can only narrow. */
#include "config/codex/codex.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "config/codex/parser.h"
#include "config/places.h"

enum { MAX_UNTRUSTED_WALKS = 200 };

bool codex_is_policy(const struct document *document)
{
    return json_object_get(document->root, "type");
}

static int parse(struct codex_parser *parser, enum codex_generation *generation)
{
    enum { FIRST_PROFILE = 4 };
    static const char *const types[] = {
        "read-only", "workspace-write", "external-sandbox", "danger-full-access",
        "managed",   "external",        "disabled",         NULL,
    };
    json_t *root = parser->reading->document->root;
    int type = codex_choose(parser, root, "type", types);

    if (type < 0)
        return -1;
    *generation = type < FIRST_PROFILE ? CODEX_SANDBOX_POLICY : CODEX_PERMISSION_PROFILE;
    return (type < FIRST_PROFILE ? codex_read_sandbox_policy : codex_read_profile)(parser, root, types[type]);
}

static bool holds_a_home(struct arena *arena, const char *path)
{
    const char *homes[] = { getenv("HOME"), places_account_home(arena), "/" };
    struct resolved home;

    for (size_t i = 0; i < COUNT_OF(homes); i++)
        if (homes[i] && *homes[i] == '/' && resolve_path(arena, "/", homes[i], &home) == 0 &&
            path_within(home.path, path))
            return true;
    return false;
}

/* Afterwards an entry that is still PLACE_TMPDIR names nothing. A path that cannot be resolved is refused later. */
static void locate(const struct reading *reading, struct codex_entry *entry, bool is_helper)
{
    const char *text = entry->place == PLACE_TMPDIR ? getenv("TMPDIR")
                       : entry->place == PLACE_PATH ? entry->text
                                                    : NULL;
    struct resolved where;

    if (!text || (entry->place == PLACE_TMPDIR && *text != '/'))
        return;
    if (resolve_path(reading->arena, reading->base, text, &where) < 0)
        where = (struct resolved){ 0 };
    /* Under `cordon run`, nothing implicit opens the home directory. */
    if (entry->place == PLACE_TMPDIR && entry->level == LEVEL_WRITE && !is_helper && where.path &&
        holds_a_home(reading->arena, where.path))
        return;
    *entry = (struct codex_entry){ entry->level, PLACE_PATH, text, where };
}

/* Neither the workspace nor a symlink, which may have been planted, stands for the whole file system. */
static bool is_whole_tree(const struct codex_entry *entry)
{
    return entry->where.path && !entry->where.path[1] && *entry->text == '/' && !entry->where.links.count;
}

static bool is_written(const struct codex_parser *parser, const char *path, bool through_links)
{
    EACH(entry, parser->entries)
        if (entry->level == LEVEL_WRITE && entry->where.path && entry->where.type != FILE_ABSENT &&
            (through_links || !entry->where.links.count) && text_equal(entry->where.path, path))
            return true;
    return false;
}

/* The entries that Codex gives no effect, and that would have one as cordon's rules. */
static bool is_idle(const struct codex_parser *parser, const struct codex_entry *entry)
{
    char parent[PATH_MAX];

    if (entry->place == PLACE_TMPDIR || entry->place == PLACE_SYSTEM)
        return true;
    if (!entry->where.path || entry->level == LEVEL_HIDE)
        return false;
    /* At one path, Codex lets writing beat reading. A planted symlink could bring the two together. */
    if (entry->level == LEVEL_READ)
        return !entry->where.links.count && is_written(parser, entry->where.path, false);
    if (entry->where.type != FILE_ABSENT)
        return false;
    /* A root that is missing may not be made. Directly in another root it can be anyway, and may lift a guard. */
    path_copy(parent, entry->where.path);
    path_pop(parent);
    return !is_written(parser, parent, true);
}

/* Codex lists its guards as entries too. Where one is a symlink, a rule would obey it, and the guard is warier. */
static bool is_left_to_guard(const struct codex_parser *parser, const struct codex_entry *entry)
{
    const struct reading *reading = parser->reading;
    char directory[PATH_MAX];
    struct resolved root;

    if (entry->level != LEVEL_READ || !reading->is_trusted || (entry->where.path && !entry->where.links.count) ||
        !codex_is_guarded_name(path_basename(entry->text)) || path_copy(directory, entry->text) < 0)
        return false;
    directory[path_basename(entry->text) - entry->text] = '\0';
    return resolve_path(reading->arena, reading->base, directory, &root) == 0 && is_written(parser, root.path, true);
}

/* What the entries come to as a whole. */
struct outline {
    enum level whole_tree;
    bool has_system, writes, has_limits, allows_by_name;
};

static struct outline outline_of(const struct codex_parser *parser)
{
    struct outline outline = { .whole_tree = LEVEL_HIDE };
    bool is_denied = false;

    EACH(entry, parser->entries) {
        bool is_whole = is_whole_tree(entry);
        is_denied |= is_whole && entry->level == LEVEL_HIDE;
        if (is_whole && entry->level > outline.whole_tree)
            outline.whole_tree = entry->level;
        outline.has_system |= entry->place == PLACE_SYSTEM;
        outline.writes |= entry->level == LEVEL_WRITE;
        outline.has_limits |= entry->level != LEVEL_WRITE && !is_idle(parser, entry);
        outline.allows_by_name |= entry->level == LEVEL_READ && !is_whole && !is_idle(parser, entry);
    }
    outline.whole_tree = is_denied ? LEVEL_HIDE : outline.whole_tree;
    outline.has_limits |= outline.whole_tree != LEVEL_WRITE;
    return outline;
}

static unsigned traits_of(const struct reading *reading, const struct codex_entry *entry)
{
    if (entry->place == PLACE_PATTERN)
        return TRAIT_DOMINANT;
    if (entry->level == LEVEL_WRITE)
        return TRAIT_LITERAL | TRAIT_ROOT;
    /* Or it could show a secret. */
    return TRAIT_LITERAL | (entry->level == LEVEL_READ && !reading->is_trusted ? TRAIT_WITHHOLDS : 0);
}

static int add_rule(struct reading *reading, const struct codex_entry *entry, struct settings *settings)
{
    const char *name = reading->document->path;
    const char *access = entry->level == LEVEL_HIDE ? "deny" : level_name(entry->level);
    struct rule_setting rule = {
        .level = entry->level,
        .text = entry->text,
        .traits = traits_of(reading, entry),
        .base = reading->base,
        .source = arena_printf(reading->arena, "%s %s in %s", access, entry->text, name),
        .file = settings->codex.is_helper ? NULL : name,
    };

    if (!reading->is_trusted && strstr(entry->text, "**") && ++reading->walking_rules > MAX_UNTRUSTED_WALKS)
        return error_set(reading->err, CORDON_E_CONFIG,
                         "%s: more than %d rules have **, which slows every command; merge them, or run `cordon trust`",
                         name, MAX_UNTRUSTED_WALKS);
    if (!rule.source || rule_settings_add(reading->arena, &settings->rules, rule) < 0)
        return error_no_memory(reading->err);
    if (entry->level == LEVEL_WRITE && entry->where.path && settings->codex.generation == CODEX_SANDBOX_POLICY &&
        string_list_add(reading->arena, &settings->codex.yielding_roots, entry->where.path) < 0)
        return error_no_memory(reading->err);
    return 0;
}

static int add_rules(const struct codex_parser *parser, const struct outline *outline, struct settings *settings)
{
    struct reading *reading = parser->reading;

    EACH(entry, parser->entries) {
        /* `strict` says whether the whole tree can be read. */
        bool is_said = is_whole_tree(entry) && (entry->level != LEVEL_WRITE || outline->whole_tree != LEVEL_WRITE);
        if (is_said || is_idle(parser, entry) || is_left_to_guard(parser, entry) ||
            (entry->level == LEVEL_WRITE && !reading->is_trusted))
            continue;
        if (add_rule(reading, entry, settings) < 0)
            return -1;
    }
    return 0;
}

/* With only the network to cut, the helper leaves the host's devices in reach. */
static int add_devices(struct reading *reading, struct settings *settings)
{
    static const char *const paths[] = { "/dev", "/dev/pts", "/dev/shm" };

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (add_rule(reading, &(struct codex_entry){ .level = LEVEL_WRITE, .text = paths[i] }, settings) < 0)
            return -1;
    return 0;
}

static int apply_trusted(const struct codex_parser *parser, const struct outline *outline, struct settings *settings)
{
    settings->network = parser->network ? NETWORK_ON : NETWORK_OFF;
    if (!outline->has_limits && parser->network) {
        settings->mode = MODE_FULL_ACCESS;
        return 0;
    }
    settings->mode = outline->writes ? MODE_WORKSPACE_WRITE : MODE_READ_ONLY;
    settings->only_named_roots |= outline->writes || outline->whole_tree == LEVEL_HIDE;
    if (!outline->has_limits && settings->codex.is_helper && add_devices(parser->reading, settings) < 0)
        return -1;
    return add_rules(parser, outline, settings);
}

static int note_ignored(struct reading *reading, bool is_ignored, const char *what)
{
    return is_ignored && string_list_add(reading->arena, &reading->ignored, what) < 0 ? error_no_memory(reading->err)
                                                                                      : 0;
}

static int apply_untrusted(const struct codex_parser *parser, const struct outline *outline, struct settings *settings)
{
    struct reading *reading = parser->reading;

    if (note_ignored(reading, outline->writes, "the paths that it lets be written") < 0 ||
        note_ignored(reading, outline->allows_by_name, "the hidden paths that it lets be read") < 0 ||
        note_ignored(reading, parser->network && settings->network != NETWORK_ON, "the network") < 0)
        return -1;
    if (!parser->network)
        settings->network = NETWORK_OFF;
    if (!outline->writes)
        settings->mode = MODE_READ_ONLY;
    else if (settings->mode == MODE_FULL_ACCESS && (outline->has_limits || !parser->network))
        settings->mode = MODE_WORKSPACE_WRITE;
    return add_rules(parser, outline, settings);
}

int codex_read(struct reading *reading, struct settings *settings)
{
    struct codex_parser parser = { .reading = reading, .object = "the policy" };

    if (parse(&parser, &settings->codex.generation) < 0)
        return -1;
    parser.network &= !settings->codex.is_routed;
    EACH(entry, parser.entries)
        locate(reading, entry, settings->codex.is_helper);

    struct outline outline = outline_of(&parser);
    settings->codex.is_in_force |= outline.has_limits;
    settings->codex.guards_aws |= settings->codex.generation == CODEX_PERMISSION_PROFILE;
    if (outline.whole_tree == LEVEL_HIDE) {
        settings->strict = true;
        settings->codex.hides_system |= !outline.has_system;
    }
    return (reading->is_trusted ? apply_trusted : apply_untrusted)(&parser, &outline, settings);
}
