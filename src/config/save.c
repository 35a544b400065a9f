/* Adds a rule to a configuration file. It edits the text, so comments, layout and encoding stay. */
#include "config/save.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/resolve.h"
#include "base/store.h"
#include "config/keys.h"

#define BLANK " \t\r\n"

static const char *line_ending(const struct document *document)
{
    const char *first = strpbrk(text_string(&document->text), "\r\n");
    return !first || *first == '\n' ? "\n" : first[1] == '\n' ? "\r\n" : "\r";
}

/* Adds `item` as the first in the list or object that opens at `bracket`, laid out like the one that is first now. */
static void insert_first(const struct document *document, size_t bracket, const char *item, struct text *out)
{
    const char *text = text_string(&document->text);
    size_t next = bracket + 1 + strspn(document->plain + bracket + 1, BLANK);
    bool is_empty = strchr("]}", document->plain[next]);
    size_t line = next;

    while (line > bracket && !strchr("\r\n", text[line - 1]))
        line--;
    text_append(out, text, bracket + 1);
    if (line > bracket)
        text_printf(out, "%s%.*s%s", line_ending(document), (int)strspn(text + line, " \t"), text + line,
                    is_empty ? "  " : "");
    text_printf(out, "%s%s%s", item, is_empty ? "" : line > bracket ? "," : ", ", text + bracket + 1);
}

static void edit(const struct document *document, const char *key, const json_t *entry, struct text *out)
{
    const struct member *member = document_find(document, NULL, key);
    size_t start = strspn(document->plain, BLANK);
    const char *ending = line_ending(document);
    AUTO_TEXT struct text item = { 0 };

    if (!member)
        text_printf(&item, "\"%s\": [", key);
    /* The first entry must not take the place of what the format allows without the key. */
    if (!member && text_equal(key, "allowWrite"))
        text_add(&item, "\"/tmp\", \".\", ");
    if (json_is_string(entry))
        text_add_json(&item, json_string_value(entry));
    else
        value_add_to(&item, entry);
    text_add(&item, member ? "" : "]");
    out->failed = item.failed;
    if (document->plain[start])
        insert_first(document, member ? member->value : start, text_string(&item), out);
    else
        text_printf(out, "%s%s{%s  %s%s}%s", text_string(&document->text), start ? ending : "", ending,
                    text_string(&item), ending, ending);
}

static bool has_entry(const struct document *document, const char *key, const json_t *entry)
{
    const json_t *list = json_object_get(document->root, key);

    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(entry, json_array_get(list, i)))
            return true;
    return false;
}

/* What is saved must load, or every later command would be refused. */
static int check(struct arena *arena, struct document *document, struct cordon_error *err)
{
    struct settings settings = { 0 };

    if (document_parse(document, err) < 0)
        return -1;
    struct reading reading = { arena, document, "/", format_of(document), true, .err = err };
    return format_read(&reading, &settings);
}

static bool turns_network_on(const struct document *document)
{
    const json_t *network = json_object_get(document->root, "network");
    const char *mode = value_string(json_object_get(document->root, "mode"));

    if (mode && text_equal(mode, mode_name(MODE_FULL_ACCESS)))
        return true;
    return json_is_true(network) || (value_string(network) && text_equal(value_string(network), "on"));
}

/* Without a rule, a number is a port and a string is a host. */
static int choose_key(const struct document *document, const struct rule_setting *rule, const json_t *entry,
                      const char **out, struct cordon_error *err)
{
    enum file_format format = format_of(document);

    if (rule)
        *out = format_key_for(format, rule->level, rule->traits & (TRAIT_WITHHOLDS | TRAIT_UNHIDES));
    else
        *out = format != FORMAT_CORDON ? NULL : json_is_integer(entry) ? "allowPorts" : "allowHosts";
    if (!*out)
        return error_set(err, CORDON_E_CONFIG, "the format of %s has no key for this rule; use cordon's own",
                         document->path);
    if (!rule && json_is_string(entry) && turns_network_on(document))
        return error_set(
            err, CORDON_E_CONFIG,
            "%s turns the network on, which a host there would undo; add it to the file that turns the network off",
            document->path);
    return 0;
}

static int save(const char *path, const struct rule_setting *rule, const json_t *entry, struct cordon_error *err)
{
    AUTO_ARENA struct arena arena = { 0 };
    AUTO_DOCUMENT struct document old = { .path = path };
    AUTO_DOCUMENT struct document new = { .path = path };
    AUTO_TEXT struct text edited = { 0 };
    const char *key;
    struct resolved target; /* A dotfile manager's symlink stays one. */

    if (store_make_parents(path) < 0 || resolve_path(&arena, "/", path, &target) < 0)
        return error_from_errno(err, CORDON_E_CONFIG, "cannot reach %s", path);
    if (target.type != FILE_ABSENT && access(target.path, W_OK) < 0)
        return error_from_errno(err, CORDON_E_CONFIG, "cannot write %s", target.path);
    AUTO_CLOSE int lock = store_lock(target.path);
    if (lock < 0)
        return error_from_errno(err, CORDON_E_CONFIG, "cannot open the directory of %s", target.path);
    if ((target.type != FILE_ABSENT && document_read(&old, false, err) < 0) || check(&arena, &old, err) < 0)
        return -1;

    if (choose_key(&old, rule, entry, &key, err) < 0)
        return -1;
    if (has_entry(&old, key, entry))
        return 0;
    edit(&old, key, entry, &edited);
    encoding_encode(&edited, old.encoding, &new.stored);
    if (new.stored.length > DOCUMENT_MAX_BYTES)
        return error_set(err, CORDON_E_CONFIG, "%s would be larger than 1 MiB; shorten it", path);
    if (check(&arena, &new, err) < 0)
        return -1;
    return store_replace(target.path, &new.stored, 0644) < 0
               ? error_from_errno(err, CORDON_E_CONFIG, "cannot write %s", target.path)
               : 0;
}

int config_save_rule(const char *path, const struct rule_setting *rule, struct cordon_error *err)
{
    json_auto_t *entry = json_string(rule->text);

    if (!entry)
        return error_set(err, CORDON_E_PATH, "%s is not UTF-8, so JSON cannot hold it; use a pattern", rule->text);
    return save(path, rule, entry, err);
}

int config_save_host(const char *path, const struct target *host, struct cordon_error *err)
{
    char text[TARGET_TEXT_BYTES];
    json_auto_t *entry = target_is_loopback(host) ? json_integer(host->port) : json_string(target_format(host, text));

    return entry ? save(path, NULL, entry, err) : error_no_memory(err);
}
