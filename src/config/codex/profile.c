/* The second generation: what --permission-profile takes. */
#include <limits.h>
#include <string.h>

#include "config/codex/parser.h"

/* The first of these characters that is neither escaped nor in `[…]`, or the end. */
static const char *find_bare(const char *at, const char *characters)
{
    for (; *at && !strchr(characters, *at); at++) {
        const char *first = at + (at[1] == '!' || at[1] == '^' ? 2 : 1);
        const char *close = *at == '[' && *first ? strchr(first + 1, ']') : NULL;
        at = close ? close : at + (*at == '\\' && at[1]);
    }
    return at;
}

/* cordon's patterns have no `{a,b}`, so each alternative becomes a pattern. The first `done` bytes have none. */
static int add_alternatives(struct codex_parser *parser, const char *pattern, size_t done)
{
    const char *open = find_bare(pattern + done, "{");

    if (!*open)
        return codex_add_entry(parser, LEVEL_HIDE, PLACE_PATTERN, pattern);
    const char *close = find_bare(open + 1, "{}");
    if (*close != '}')
        return codex_refuse(parser, "pattern", "one in which each { is closed before the next");
    for (const char *start = open + 1, *end; start <= close; start = end + 1) {
        AUTO_TEXT struct text one = { 0 };
        end = find_bare(start, ",}");
        text_printf(&one, "%.*s%.*s%s", (int)(open - pattern), pattern, (int)(end - start), start, close + 1);
        if (one.failed)
            return error_no_memory(parser->reading->err);
        if (add_alternatives(parser, text_string(&one), (size_t)(open - pattern) + (size_t)(end - start)) < 0)
            return -1;
    }
    return 0;
}

static int read_pattern(struct codex_parser *parser, json_t *path, enum level level)
{
    const char *pattern = value_string_at(path, "pattern");

    if (codex_check_keys(parser, path, NAMES("type", "pattern")) < 0)
        return -1;
    if (!pattern || !*pattern || strlen(pattern) >= PATH_MAX)
        return codex_refuse(parser, "pattern", "one such as \"**/*.env\"");
    return level == LEVEL_HIDE ? add_alternatives(parser, pattern, 0)
                               : codex_refuse(parser, "access", "\"deny\", which is all that a pattern can have");
}

static int read_project_root(struct codex_parser *parser, const json_t *subpath, enum level level)
{
    const char *text = value_string(subpath);

    if (!subpath || json_is_null(subpath))
        return codex_add_entry(parser, level, PLACE_PATH, ".");
    if (!text)
        return codex_refuse(parser, "subpath", "a path");
    return codex_add_entry(parser, level, PLACE_PATH,
                           *text == '/' ? text : arena_printf(parser->reading->arena, "./%s", text));
}

static int read_special(struct codex_parser *parser, json_t *value, enum level level)
{
    enum { ROOT, SLASH_TMP, TMPDIR, MINIMAL, PROJECT_ROOTS };
    int kind =
        codex_choose(parser, value, "kind",
                     NAMES("root", "slash_tmp", "tmpdir", "minimal", "project_roots", "current_working_directory"));

    if (kind < 0 ||
        codex_check_keys(parser, value, kind < PROJECT_ROOTS ? NAMES("kind") : NAMES("kind", "subpath")) < 0)
        return -1;
    switch (kind) {
    case ROOT:
        return codex_add_entry(parser, level, PLACE_PATH, "/");
    case SLASH_TMP:
        return codex_add_entry(parser, level, PLACE_PATH, "/tmp");
    case TMPDIR:
        return codex_add_entry(parser, level, PLACE_TMPDIR, "$TMPDIR");
    case MINIMAL:
        return level == LEVEL_READ ? codex_add_entry(parser, level, PLACE_SYSTEM, "minimal")
                                   : codex_refuse(parser, "access", "\"read\", which is all that \"minimal\" can have");
    default:
        return read_project_root(parser, json_object_get(value, "subpath"), level);
    }
}

static int read_entry(struct codex_parser *parser, json_t *entry)
{
    enum { PATH, SPECIAL, GLOB_PATTERN };
    static const enum level levels[] = { LEVEL_READ, LEVEL_WRITE, LEVEL_HIDE, LEVEL_HIDE };
    const json_t *if_missing = json_object_get(entry, "missing_path_behavior");
    json_t *path = json_object_get(entry, "path");

    /* The one behaviour spares Codex a placeholder, and cordon makes none. */
    if (codex_check_keys(parser, entry, NAMES("path", "access", "missing_path_behavior")) < 0 ||
        (if_missing && !json_is_null(if_missing) &&
         codex_choose(parser, entry, "missing_path_behavior", NAMES("skip")) < 0))
        return -1;
    int access = codex_choose(parser, entry, "access", NAMES("read", "write", "deny", "none"));
    if (access < 0)
        return -1;
    if (!json_is_object(path))
        return codex_refuse(parser, "path", "an object with a \"type\"");
    int type = codex_choose(parser, path, "type", NAMES("path", "special", "glob_pattern"));
    if (type == GLOB_PATTERN)
        return read_pattern(parser, path, levels[access]);
    if (type < 0 || codex_check_keys(parser, path, NAMES("type", type == PATH ? "path" : "value")) < 0)
        return -1;
    return type == PATH ? codex_add_absolute(parser, levels[access], "path", json_object_get(path, "path"))
                        : read_special(parser, json_object_get(path, "value"), levels[access]);
}

static int read_entries(struct codex_parser *parser, json_t *file_system)
{
    const json_t *entries = json_object_get(file_system, "entries");
    const json_t *depth = json_object_get(file_system, "glob_scan_max_depth");

    if (codex_check_keys(parser, file_system, NAMES("type", "entries", "glob_scan_max_depth")) < 0)
        return -1;
    /* It bounds Codex's search, not what the patterns mean, so matches are hidden at any depth. */
    if (depth && !json_is_null(depth) && json_integer_value(depth) < 1)
        return codex_refuse(parser, "glob_scan_max_depth", "a whole number above 0");
    if (!json_is_array(entries))
        return codex_refuse(parser, "entries", "a list");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        parser->object = arena_printf(parser->reading->arena, "entries[%zu]", i);
        if (!parser->object)
            return error_no_memory(parser->reading->err);
        if (read_entry(parser, json_array_get(entries, i)) < 0)
            return -1;
    }
    return 0;
}

static int read_managed(struct codex_parser *parser, json_t *root)
{
    enum { RESTRICTED, UNRESTRICTED };
    json_t *file_system = json_object_get(root, "file_system");

    if (codex_check_keys(parser, root, NAMES("type", "network", "file_system")) < 0 ||
        codex_read_network(parser, root, "network") < 0)
        return -1;
    parser->object = "file_system";
    int type = codex_choose(parser, file_system, "type", NAMES("restricted", "unrestricted"));
    if (type == RESTRICTED)
        return read_entries(parser, file_system);
    if (type < 0 || codex_check_keys(parser, file_system, NAMES("type")) < 0)
        return -1;
    return codex_add_entry(parser, LEVEL_WRITE, PLACE_PATH, "/");
}

int codex_read_profile(struct codex_parser *parser, json_t *root, const char *type)
{
    bool is_external = text_equal(type, "external");

    if (text_equal(type, "managed"))
        return read_managed(parser, root);
    parser->network = true;
    if (codex_check_keys(parser, root, is_external ? NAMES("type", "network") : NAMES("type")) < 0 ||
        (is_external && codex_read_network(parser, root, "network") < 0))
        return -1;
    return codex_add_entry(parser, LEVEL_WRITE, PLACE_PATH, "/");
}
