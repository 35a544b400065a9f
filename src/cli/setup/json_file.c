/* A JSON file of the user's, and the receipts by which an edit is undone exactly. */
#include "cli/setup/json_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/setup/receipts.h"
#include "cli/setup/splice.h"

#define NOTE_BLANK "blank" /* What was between the brackets of an empty object or list. */
#define NOTE_BARE "bare"   /* What was added to a file that had no object at all. */
#define NOTE_MADE "made"

enum { PLACE_BYTES = 256 };

void json_file_free(struct json_file *file)
{
    document_free(&file->document);
}

static int no_memory(const struct json_file *file)
{
    return error_no_memory(file->stored.setup->err);
}

int json_file_open(struct setup *setup, const char *path, enum json_dialect dialect, struct json_file *file)
{
    struct document *document = &file->document;

    if (setup_check_path(setup, path) < 0 || user_file_read(setup, path, &file->stored) < 0)
        return -1;
    document->path = path;
    text_append(&document->stored, file->stored.bytes, file->stored.length);
    file->notes = receipts_for(setup, path);
    if (document->stored.failed)
        return no_memory(file);
    if (!file->notes || document_parse(document, setup->err) < 0)
        return -1;
    if (dialect == DIALECT_CORDON)
        return 0;
    if (document->encoding.unit_bytes > 1)
        return error_set(setup->err, CORDON_E_CONFIG, "%s is not in UTF-8, so its agent cannot read it; convert it",
                         path);
    for (size_t at = 0; at < document->text.length; at++)
        if (document->plain[at] != document->text.bytes[at])
            return error_set(setup->err, CORDON_E_CONFIG,
                             "%s:%d: its agent cannot read a comment or a trailing comma; take it out", path,
                             document_line_at(document, at));
    return 0;
}

int json_file_check_writable(const struct json_file *file)
{
    return user_file_holds(&file->stored, &file->document.stored) ? 0 : user_file_check_writable(&file->stored);
}

int json_file_save(struct json_file *file)
{
    if (file->is_unwanted)
        return user_file_delete(&file->stored);
    if (user_file_holds(&file->stored, &file->document.stored))
        return 0;
    if (user_file_write(&file->stored, &file->document.stored, 0600) < 0)
        return -1;
    EACH(change, file->changes)
        setup_say("  %s", *change);
    return 0;
}

int json_file_note(struct json_file *file, const char *kind, const char *place, const char *text)
{
    char name[PLACE_BYTES];

    snprintf(name, sizeof name, "%s:%s", kind, place);
    json_object_del(file->notes, name);
    return text && json_object_set_new(file->notes, name, json_string(text)) < 0 ? no_memory(file) : 0;
}

const char *json_file_noted(const struct json_file *file, const char *kind, const char *place)
{
    char name[PLACE_BYTES];

    snprintf(name, sizeof name, "%s:%s", kind, place);
    return value_string_at(file->notes, name);
}

json_t *json_file_get(const struct json_file *file, const char *place)
{
    json_t *value = file->document.root;
    char step[PLACE_BYTES];

    for (size_t length; (length = strcspn(place, ".")); place += length + (place[length] == '.')) {
        char *end;
        snprintf(step, sizeof step, "%.*s", (int)length, place);
        size_t index = strtoul(step, &end, 10);
        value = json_is_array(value) && !*end ? json_array_get(value, index) : json_object_get(value, step);
    }
    return value;
}

static const char *copy_text(const struct json_file *file, size_t from, size_t to)
{
    return arena_strndup(file->stored.setup->arena, text_string(&file->document.text) + from, to - from);
}

const char *json_file_text(const struct json_file *file, const char *place)
{
    struct item item;

    return splice_find(&file->document, place, &item) ? copy_text(file, item.value, item.end) : NULL;
}

/* Each edit is parsed, so that what is saved is known to load. */
static int adopt(struct json_file *file, const struct text *edited)
{
    struct document next = { .path = file->document.path };

    encoding_encode(edited, file->document.encoding, &next.stored);
    if ((edited->failed || next.stored.failed ? no_memory(file) : document_parse(&next, file->stored.setup->err)) < 0) {
        document_free(&next);
        return -1;
    }
    document_free(&file->document);
    file->document = next;
    return 0;
}

static int replace(struct json_file *file, size_t from, size_t to, const char *text)
{
    AUTO_TEXT struct text edited = { 0 };

    splice_replace(&file->document, from, to, text, &edited);
    return adopt(file, &edited);
}

static int log_change(struct json_file *file, char sign, const char *place, const json_t *value)
{
    struct arena *arena = file->stored.setup->arena;
    AUTO_TEXT struct text shown = { 0 };

    value_add_to(&shown, value);
    const char *line = shown.failed ? NULL : arena_printf(arena, "%c %s: %s", sign, place, text_string(&shown));
    return string_list_add(arena, &file->changes, line) < 0 ? no_memory(file) : 0;
}

/* Returns the last step of the place. */
static const char *split_place(const char *place, char parent[PLACE_BYTES])
{
    const char *dot = strrchr(place, '.');

    snprintf(parent, PLACE_BYTES, "%.*s", dot ? (int)(dot - place) : 0, place);
    return dot ? dot + 1 : place;
}

static int add_root(struct json_file *file)
{
    const struct text *text = &file->document.text;
    const char *added = text->length && text->bytes[text->length - 1] != '\n' ? "\n{}\n" : "{}\n";

    if (json_file_note(file, NOTE_BARE, "", added) < 0 ||
        json_file_note(file, NOTE_MADE, "", file->stored.exists ? NULL : "") < 0)
        return -1;
    return replace(file, text->length, text->length, added);
}

/* Adds to the object, or with no key the list, at `place`, which is made if need be. */
static int add(struct json_file *file, const char *place, const char *key, json_t *value)
{
    AUTO_TEXT struct text edited = { 0 };
    char parent[PLACE_BYTES];
    struct item container;

    if (!splice_find(&file->document, place, &container)) {
        if (!*place)
            return add_root(file) < 0 ? -1 : add(file, place, key, value);
        json_auto_t *wrapped = key ? json_pack("{sO}", key, value) : json_pack("[O]", value);
        const char *step = split_place(place, parent);
        json_file_note(file, NOTE_BLANK, place, NULL);
        return wrapped ? add(file, parent, step, wrapped) : no_memory(file);
    }
    if (file->document.plain[container.value] != (key ? '{' : '['))
        return error_set(file->stored.setup->err, CORDON_E_CONFIG, "%s:%d: %s is not %s; make it one, or remove it",
                         file->stored.path, document_line_at(&file->document, container.value), place,
                         key ? "an object" : "a list");
    const json_t *present = json_file_get(file, place);
    const char *blank =
        splice_is_empty(&file->document, container) ? copy_text(file, container.value + 1, container.end - 1) : "";
    if (!json_object_size(present) && !json_array_size(present) && json_file_note(file, NOTE_BLANK, place, blank) < 0)
        return -1;
    splice_add(&file->document, container, key, value, &edited);
    return adopt(file, &edited);
}

int json_file_set_text(struct json_file *file, const char *place, const char *text)
{
    struct item item;

    if (!splice_find(&file->document, place, &item))
        return 0;
    if (log_change(file, '-', place, json_file_get(file, place)) < 0 || replace(file, item.value, item.end, text) < 0)
        return -1;
    return log_change(file, '+', place, json_file_get(file, place));
}

int json_file_set(struct json_file *file, const char *place, json_t *value)
{
    json_auto_t *owned = value;
    const json_t *present = json_file_get(file, place);
    AUTO_TEXT struct text text = { 0 };
    char parent[PLACE_BYTES];

    value_add_to(&text, owned);
    if (text.failed)
        return no_memory(file);
    if (present)
        return json_equal(present, owned) ? 0 : json_file_set_text(file, place, text_string(&text));
    const char *key = split_place(place, parent);
    return add(file, parent, key, owned) < 0 ? -1 : log_change(file, '+', place, owned);
}

int json_file_append(struct json_file *file, const char *list, json_t *value)
{
    json_auto_t *owned = value;

    if (!owned)
        return no_memory(file);
    return add(file, list, NULL, owned) < 0 ? -1 : log_change(file, '+', list, owned);
}

static int cut(struct json_file *file, const char *place)
{
    AUTO_TEXT struct text edited = { 0 };
    struct item item;

    if (!splice_find(&file->document, place, &item))
        return 0;
    splice_delete(&file->document, item, &edited);
    return adopt(file, &edited);
}

static int remove_root(struct json_file *file)
{
    const struct text *text = &file->document.text;
    const char *added = json_file_noted(file, NOTE_BARE, "");
    size_t length = added ? strlen(added) : 0;

    if (added && length <= text->length && text_equal(text_string(text) + text->length - length, added) &&
        replace(file, text->length - length, text->length, "") < 0)
        return -1;
    file->is_unwanted = !text->length && json_file_noted(file, NOTE_MADE, "");
    json_object_clear(file->notes);
    return 0;
}

static int prune(struct json_file *file, const char *place)
{
    const char *blank = json_file_noted(file, NOTE_BLANK, place);
    char parent[PLACE_BYTES];
    struct item container;

    if (!splice_find(&file->document, place, &container) || !splice_is_empty(&file->document, container))
        return 0;
    if (!blank && *place) {
        split_place(place, parent);
        return cut(file, place) < 0 ? -1 : prune(file, parent);
    }
    if (replace(file, container.value + 1, container.end - 1, blank ? blank : "") < 0)
        return -1;
    return *place ? json_file_note(file, NOTE_BLANK, place, NULL) : remove_root(file);
}

int json_file_delete_item(struct json_file *file, const char *place)
{
    const json_t *value = json_file_get(file, place);

    return value && log_change(file, '-', place, value) < 0 ? -1 : cut(file, place);
}

int json_file_delete(struct json_file *file, const char *place)
{
    char parent[PLACE_BYTES];

    if (!json_file_get(file, place))
        return 0;
    split_place(place, parent);
    return json_file_delete_item(file, place) < 0 ? -1 : prune(file, parent);
}
