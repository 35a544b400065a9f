/* The values in Codex's JSON. Whatever is not understood is refused, since it may have been a restriction. */
#include "config/codex/parser.h"

int codex_refuse(const struct codex_parser *parser, const char *key, const char *wanted)
{
    return error_set(parser->reading->err, CORDON_E_CONFIG, "%s: \"%s\" in %s is missing or has a bad value; give %s",
                     parser->reading->document->path, key, parser->object, wanted);
}

static int index_of(const char *name, const char *const *names)
{
    for (int i = 0; name && names[i]; i++)
        if (text_equal(name, names[i]))
            return i;
    return -1;
}

static const char *list_names(struct text *out, const char *const *names)
{
    for (size_t i = 0; names[i]; i++)
        text_printf(out, "%s\"%s\"", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    return text_string(out);
}

int codex_check_keys(const struct codex_parser *parser, json_t *object, const char *const *known)
{
    AUTO_TEXT struct text names = { 0 };
    const char *key;
    json_t *value;

    json_object_foreach(object, key, value) {
        if (index_of(key, known) < 0)
            return error_set(parser->reading->err, CORDON_E_CONFIG,
                             "%s: unknown key \"%s\" in %s; remove it, or correct it to %s",
                             parser->reading->document->path, key, parser->object, list_names(&names, known));
    }
    return 0;
}

int codex_choose(const struct codex_parser *parser, const json_t *object, const char *key, const char *const *names)
{
    AUTO_TEXT struct text wanted = { 0 };
    int index = index_of(value_string_at(object, key), names);

    return index < 0 ? codex_refuse(parser, key, list_names(&wanted, names)) : index;
}

int codex_read_flag(const struct codex_parser *parser, const json_t *object, const char *key, bool *out)
{
    const json_t *value = json_object_get(object, key);

    if (value && !json_is_boolean(value))
        return codex_refuse(parser, key, "true or false");
    *out = value ? json_is_true(value) : *out;
    return 0;
}

int codex_read_network(struct codex_parser *parser, const json_t *object, const char *key)
{
    int choice = codex_choose(parser, object, key, NAMES("restricted", "enabled"));

    parser->network = choice == 1;
    return choice < 0 ? -1 : 0;
}

int codex_add_entry(struct codex_parser *parser, enum level level, enum codex_place place, const char *text)
{
    struct reading *reading = parser->reading;

    if (parser->entries.count == CONFIG_MAX_RULES)
        return error_set(reading->err, CORDON_E_CONFIG,
                         "%s: the policy makes more than 10,000 rules; use patterns or directories",
                         reading->document->path);
    const char *copy = text ? arena_strdup(reading->arena, text) : NULL;
    struct codex_entry *entry = copy ? LIST_ADD(reading->arena, parser->entries) : NULL;
    if (!entry)
        return error_no_memory(reading->err);
    *entry = (struct codex_entry){ .level = level, .place = place, .text = copy };
    return 0;
}

int codex_add_absolute(struct codex_parser *parser, enum level level, const char *key, const json_t *path)
{
    const char *text = value_string(path);

    return text && *text == '/' ? codex_add_entry(parser, level, PLACE_PATH, text)
                                : codex_refuse(parser, key, "an absolute path");
}
