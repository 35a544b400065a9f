/* Reads the values of configuration keys. A project's file that is not trusted can only narrow. */
#include "config/keys.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "config/network.h"
#include "config/places.h"
#include "system/system.h"

enum { MAX_WARNINGS = 10, MAX_UNTRUSTED_WALKS = 200 };

static void *field(const struct reading *reading, struct settings *settings)
{
    return (char *)settings + reading->key->where;
}

int keys_line_of(const struct reading *reading, const char *name)
{
    const struct member *member = document_find(reading->document, reading->parent, name);
    return document_line_at(reading->document, member ? member->key : 0);
}

PRINTF_LIKE(3) static int keys_warn(struct reading *reading, struct settings *settings, const char *format, ...)
{

    char text[sizeof reading->err->message];
    va_list arguments;

    if (reading->warning_count++ > MAX_WARNINGS)
        return 0;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (reading->may_be_secret)
        reading->warning_count = MAX_WARNINGS + 1;
    if (reading->warning_count > MAX_WARNINGS)
        snprintf(text, sizeof text, "%s has mistakes that are not shown", reading->document->path);
    return string_list_add(reading->arena, &settings->warnings, arena_strdup(reading->arena, text)) < 0
               ? error_no_memory(reading->err)
               : 0;
}

static int refuse(const struct reading *reading, const char *wanted)
{
    const char *name = reading->key->name;

    return error_set(reading->err, CORDON_E_CONFIG, "%s:%d: \"%s\"%s%s has a bad value; give %s",
                     reading->document->path, keys_line_of(reading, name), name, reading->parent ? " in " : "",
                     reading->parent ? reading->parent : "", wanted);
}

static int keep(const struct reading *reading, string_list *list, const char *text)
{
    return string_list_add(reading->arena, list, text) < 0 ? error_no_memory(reading->err) : 0;
}

int key_read_mode(struct reading *reading, struct settings *settings)
{
    return settings_parse_mode(value_string(reading->value), &settings->mode)
               ? 0
               : refuse(reading, "\"workspace-write\", \"read-only\" or \"danger-full-access\"");
}

static int read_boolean(const struct reading *reading, bool *out)
{
    if (!json_is_boolean(reading->value))
        return refuse(reading, "true or false");
    *out = json_is_true(reading->value);
    return 0;
}

int key_read_enabled(struct reading *reading, struct settings *settings)
{
    bool is_enabled = true;

    if (read_boolean(reading, &is_enabled) < 0)
        return -1;
    if (reading->format == FORMAT_PI_SETTINGS)
        settings->block.is_off = !is_enabled;
    if (!is_enabled)
        settings->mode = MODE_FULL_ACCESS;
    else if (settings->mode == MODE_FULL_ACCESS)
        settings->mode = settings->block.is_read_only ? MODE_READ_ONLY : MODE_WORKSPACE_WRITE;
    return 0;
}

int key_read_read_only(struct reading *reading, struct settings *settings)
{
    bool is_read_only = true;

    if (read_boolean(reading, &is_read_only) < 0)
        return -1;
    settings->block.is_read_only = is_read_only;
    if (is_read_only || settings->mode == MODE_READ_ONLY)
        settings->mode = is_read_only ? MODE_READ_ONLY : MODE_WORKSPACE_WRITE;
    return 0;
}

int key_read_backend(struct reading *reading, struct settings *settings)
{
    return settings_parse_backend(value_string(reading->value), &settings->backend)
               ? 0
               : refuse(reading, "\"auto\", \"namespaces\", \"landlock\", \"runner\", \"seatbelt\" or \"windows\"");
}

int key_read_approval_mode(struct reading *reading, struct settings *settings)
{
    const char *name = value_string(reading->value);

    for (enum approval_mode mode = 0; name && mode < APPROVAL_INVALID; mode++) {
        if (text_equal(name, approval_mode_name(mode))) {
            settings->approval_mode = mode;
            return 0;
        }
    }
    return refuse(reading, "\"auto-review\", \"human\" or \"allow-all\"");
}

int key_read_isolation(struct reading *reading, struct settings *settings)
{
    const char *name = value_string(reading->value);

    for (settings->isolation = ISOLATION_NONE; name && settings->isolation <= ISOLATION_OVERLAY; settings->isolation++)
        if (text_equal(name, isolation_name(settings->isolation)))
            return 0;
    return refuse(reading, "\"worktree\", \"overlayfs\" or \"none\"");
}

int key_read_network(struct reading *reading, struct settings *settings)
{
    const char *name =
        json_is_boolean(reading->value) ? (json_is_true(reading->value) ? "on" : "off") : value_string(reading->value);

    if (!name || !(text_equal(name, "on") || text_equal(name, "off")))
        return refuse(reading, "\"on\" or \"off\"");
    network_switch(settings, text_equal(name, "on") ? NETWORK_ON : NETWORK_OFF);
    return 0;
}

static int add_to_network(const struct reading *reading, struct settings *settings, const char *text)
{
    const char *name = reading->key->name;
    const char *wanted = network_add(reading->arena, settings, (enum network_list)reading->key->where, text);

    if (wanted && !*wanted)
        return error_no_memory(reading->err);
    return wanted ? error_set(reading->err, CORDON_E_CONFIG, "%s:%d: \"%s\" cannot have \"%s\"; give %s",
                              reading->document->path, keys_line_of(reading, name), name, text, wanted)
                  : 0;
}

static int read_pins(const struct reading *reading, struct settings *settings)
{
    const char *name;
    json_t *value;

    json_object_foreach(reading->value, name, value) {
        if (!value_string(value))
            return refuse(reading, "{\"NAME\": \"ADDRESS\"}, or a list of \"NAME=ADDRESS\"");
        if (add_to_network(reading, settings, arena_printf(reading->arena, "%s=%s", name, value_string(value))) < 0)
            return -1;
    }
    return 0;
}

int key_read_network_list(struct reading *reading, struct settings *settings)
{
    bool takes_ports = reading->key->where == ALLOWED_PORTS || reading->key->where == PUBLISHED_PORTS;
    const char *wanted = takes_ports ? "a list of ports, such as [5432]" : "a list of strings";
    size_t index;
    json_t *item;

    if (reading->key->where == PINNED_NAMES && json_is_object(reading->value))
        return read_pins(reading, settings);
    if (!json_is_array(reading->value))
        return refuse(reading, wanted);
    json_array_foreach(reading->value, index, item)
    {
        if (!value_string(item) && !(takes_ports && json_is_integer(item)))
            return refuse(reading, wanted);
        const char *text = value_string(item)
                               ? arena_strdup(reading->arena, value_string(item))
                               : arena_printf(reading->arena, "%lld", (long long)json_integer_value(item));
        if (add_to_network(reading, settings, text) < 0)
            return -1;
    }
    return 0;
}

int key_read_flag(struct reading *reading, struct settings *settings)
{
    return read_boolean(reading, field(reading, settings));
}

int key_read_opposite_flag(struct reading *reading, struct settings *settings)
{
    bool *flag = field(reading, settings);

    if (read_boolean(reading, flag) < 0)
        return -1;
    *flag = !*flag;
    return 0;
}

static bool is_list_of_words(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (json_string_length(json_array_get(value, i)) == 0)
            return false;
    return value_is_string_list(value);
}

/* Pi's settings write the workspace so. */
static const char *without_placeholder(const struct reading *reading, const char *text)
{
    static const char placeholder[] = "<workspace>";

    if (reading->format == FORMAT_PI_SETTINGS && text_starts_with(text, placeholder) &&
        strchr("/", text[strlen(placeholder)]))
        return arena_printf(reading->arena, ".%s", text + strlen(placeholder));
    return arena_strdup(reading->arena, text);
}

static int add_paths(struct reading *reading, struct settings *settings, rule_settings *list, unsigned traits)
{
    const char *name = reading->key->name;
    const char *file = reading->document->path;
    struct rule_setting rule = { (enum level)reading->key->where, .traits = traits, .base = reading->base,
                                 .file = file };

    if (!is_list_of_words(reading->value))
        return refuse(reading, "a list of paths, such as [\"build\"]");
    if (list->count + json_array_size(reading->value) > CONFIG_MAX_RULES)
        return error_set(reading->err, CORDON_E_CONFIG,
                         "%s:%d: \"%s\" makes more than 10,000 rules; use patterns or directories", file,
                         keys_line_of(reading, name), name);
    for (size_t i = 0; i < json_array_size(reading->value); i++) {
        const char *text = value_string(json_array_get(reading->value, i));
        if (!reading->is_trusted && strstr(text, "**") && ++reading->walking_rules > MAX_UNTRUSTED_WALKS)
            return error_set(
                reading->err, CORDON_E_CONFIG,
                "%s:%d: more than %d rules have **, which slows every command; merge them, or run `cordon trust`", file,
                keys_line_of(reading, name), MAX_UNTRUSTED_WALKS);
        rule.text = without_placeholder(reading, text);
        rule.source = arena_printf(reading->arena, "%s %s in %s", name, text, file);
        if (!rule.text || !rule.source || rule_settings_add(reading->arena, list, rule) < 0)
            return error_no_memory(reading->err);
        if (strchr("$<", *rule.text) &&
            keys_warn(reading, settings,
                      "%s names a file in the workspace, since only %s expanded; if you mean that, start it with ./",
                      rule.source, reading->format == FORMAT_PI_SETTINGS ? "~ and <workspace> are" : "~ is") < 0)
            return -1;
    }
    return 0;
}

int key_read_rules(struct reading *reading, struct settings *settings)
{
    unsigned traits = reading->key->traits;

    /* Or it could show a secret. */
    if (!reading->is_trusted && reading->key->where == LEVEL_READ && !(traits & TRAIT_UNHIDES))
        traits |= TRAIT_WITHHOLDS;
    settings->only_named_roots |= (traits & TRAIT_ROOT) != 0;
    return add_paths(reading, settings, &settings->rules, traits);
}

int key_read_sockets(struct reading *reading, struct settings *settings)
{
    return add_paths(reading, settings, &settings->allow_sockets, 0);
}

int key_read_devices(struct reading *reading, struct settings *settings)
{
    return add_paths(reading, settings, &settings->allow_devices, 0);
}

int key_read_caches(struct reading *reading, struct settings *settings)
{
    return settings_parse_caches(value_string(reading->value), &settings->caches)
               ? 0
               : refuse(reading, "\"private\", \"shared\" or \"off\"");
}

int key_read_limits(struct reading *reading, struct settings *settings)
{
    const char *name;
    json_t *value;

    if (!json_is_object(reading->value))
        return refuse(reading, "an object, such as {\"memory\": \"2G\"}");
    json_object_foreach(reading->value, name, value) {
        const char *text = json_is_integer(value)
                               ? arena_printf(reading->arena, "%lld", (long long)json_integer_value(value))
                               : value_string(value);
        const char *wanted = limits_parse(&settings->limits, name, text ? text : "");
        if (wanted)
            return refuse(reading, wanted);
    }
    return 0;
}

static int add_strings(const struct reading *reading, string_list *list)
{
    for (size_t i = 0; i < json_array_size(reading->value); i++)
        if (keep(reading, list, arena_strdup(reading->arena, value_string(json_array_get(reading->value, i)))) < 0)
            return -1;
    return 0;
}

int key_read_env(struct reading *reading, struct settings *settings)
{
    static const char wanted[] = "{\"NAME\": \"value\"}, or a list of \"NAME=value\" and \"NAME\"";
    bool is_list = is_list_of_words(reading->value);
    const char *name;
    json_t *value;

    for (size_t i = 0; is_list && i < json_array_size(reading->value); i++)
        is_list = *value_string(json_array_get(reading->value, i)) != '=';
    if (!json_is_object(reading->value))
        return is_list ? add_strings(reading, &settings->env) : refuse(reading, wanted);
    json_object_foreach(reading->value, name, value) {
        if (!*name || strchr(name, '=') || !value_string(value))
            return refuse(reading, wanted);
        if (keep(reading, &settings->env, arena_printf(reading->arena, "%s=%s", name, value_string(value))) < 0)
            return -1;
    }
    return 0;
}

int key_read_unset_env(struct reading *reading, struct settings *settings)
{
    if (!is_list_of_words(reading->value))
        return refuse(reading, "a list of names or patterns");
    return add_strings(reading, reading->is_trusted ? &settings->unset_env : &settings->confined_unset_env);
}

int key_read_clear_env(struct reading *reading, struct settings *settings)
{
    if (!reading->is_trusted && json_is_true(reading->value))
        return keep(reading, &settings->confined_unset_env, "*");
    return read_boolean(reading, &settings->clear_env);
}

int key_read_timeout(struct reading *reading, struct settings *settings)
{
    return settings_parse_seconds(json_number_value(reading->value), &settings->timeout_ms)
               ? 0
               : refuse(reading, "a number of seconds above 0");
}

int key_read_milliseconds(struct reading *reading, struct settings *settings)
{
    double number = json_number_value(reading->value);

    if (!(number > 0 && number <= INT_MAX))
        return refuse(reading, "a number of milliseconds above 0");
    *(int64_t *)field(reading, settings) = number < 1 ? 1 : (int64_t)number;
    return 0;
}

int key_read_model(struct reading *reading, struct settings *settings)
{
    const char *name = value_string(reading->value);
    const char **model = field(reading, settings);

    if (!name || !*name)
        return refuse(reading, "a name, or \"CURRENT\"");
    if (text_equal(name, "CURRENT"))
        *model = NULL;
    else if (!(*model && text_equal(*model, name)) && !(*model = arena_strdup(reading->arena, name)))
        return error_no_memory(reading->err);
    return 0;
}

int key_read_command(struct reading *reading, struct settings *settings)
{
    string_list *argv = field(reading, settings);
    const char *program = value_string(json_array_get(reading->value, 0));

    if (!json_is_null(reading->value) && !(program && *program && value_is_string_list(reading->value)))
        return refuse(reading, "a list of a program and its arguments, or null");
    *argv = (string_list){ 0 };
    if (add_strings(reading, argv) < 0)
        return -1;
    if (program && strpbrk(program, system_traits.has_drives ? "/\\" : "/") &&
        !(argv->items[0] = places_anchor(reading->arena, reading->base, program)))
        return error_no_memory(reading->err);
    return 0;
}

int key_read_lines(struct reading *reading, struct settings *settings)
{
    string_list *lines = field(reading, settings);
    bool is_good =
        json_is_null(reading->value) || (is_list_of_words(reading->value) && json_array_size(reading->value));

    for (size_t i = 0; is_good && i < json_array_size(reading->value); i++)
        is_good = !strpbrk(value_string(json_array_get(reading->value, i)), "\r\n");
    if (!is_good)
        return refuse(reading, "a list of strings of one line each, or null");
    *lines = (string_list){ 0 };
    return add_strings(reading, lines);
}

int key_read_obsolete(struct reading *reading, struct settings *settings)
{
    const char *name = reading->key->name;

    return keys_warn(reading, settings, "%s:%d: \"%s\" is for containers, which cordon does not use; it is ignored",
                     reading->document->path, keys_line_of(reading, name), name);
}

int key_read_nothing(struct reading *reading, struct settings *settings)
{
    (void)reading, (void)settings;
    return 0;
}

static int read_nested(struct reading *reading, struct settings *settings)
{
    const struct key *key = reading->key;

    if (!json_is_object(reading->value))
        return refuse(reading, "an object");
    reading->parent = key->name;
    int result = keys_read_object(reading, &key->nested, reading->value, settings);
    reading->parent = NULL;
    return result;
}

static int recover(struct reading *reading, const struct key *key, struct settings *settings)
{
    if (!key->recover || reading->err->code != CORDON_E_CONFIG)
        return -1;
    return keys_warn(reading, settings, "%s. %s", reading->err->message,
                     reading->is_trusted ? key->recover(settings) : "It is ignored");
}

static int read_key(struct reading *reading, const struct key *key, json_t *value, struct settings *settings)
{
    struct settings changed;

    reading->key = key;
    reading->value = value;
    if (key->nested.count)
        return read_nested(reading, settings) < 0 ? recover(reading, key, settings) : 0;
    memcpy(&changed, settings, sizeof changed);
    if (key->read(reading, &changed) < 0)
        return recover(reading, key, settings);
    if (reading->is_trusted || (key->narrows && key->narrows(settings, &changed)))
        *settings = changed;
    /* Padding can only make it name a key in vain. NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*) */
    else if (memcmp(&changed, settings, sizeof changed) != 0)
        return keep(reading, &reading->ignored,
                    reading->parent ? arena_printf(reading->arena, "%s.%s", reading->parent, key->name) : key->name);
    return 0;
}

/* Other programs' files may have keys that are not about the sandbox. */
static int read_unknown(struct reading *reading, const struct keys *keys, const char *name, struct settings *settings)
{
    struct nearest nearest = { .typed = name, .takes_any = true };

    if (reading->format == FORMAT_PI_SETTINGS && !(reading->parent && text_equal(reading->parent, "sandbox")))
        return 0;
    EACH(key, *keys)
        spelling_consider(&nearest, key->name);
    if (reading->format == FORMAT_CORDON && !reading->parent)
        format_consider_others(&nearest);
    error_format(reading->err, CORDON_E_CONFIG, 0, "%s:%d: unknown key \"%s\"; did you mean \"%s\"?",
                 reading->document->path, keys_line_of(reading, name), name, nearest.word);
    if (reading->format == FORMAT_CORDON)
        return -1;
    return keys_warn(reading, settings, "%s It is ignored", reading->err->message);
}

int keys_read_object(struct reading *reading, const struct keys *keys, json_t *object, struct settings *settings)
{

    const char *name;
    json_t *value;

    json_object_foreach(object, name, value) {
        bool is_known = false;
        EACH(key, *keys)
            is_known |= text_equal(key->name, name);
        if (!is_known && reading->warning_count <= MAX_WARNINGS && read_unknown(reading, keys, name, settings) < 0)
            return -1;
    }
    /* In the table's order, so that the file's does not matter. */
    EACH(key, *keys)
        if ((value = json_object_get(object, key->name)) && read_key(reading, key, value, settings) < 0)
            return -1;
    return 0;
}
