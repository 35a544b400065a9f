/* Edits to the text of a parsed document. Structure is read from `plain`, where comments are blank. */
#include "cli/setup/splice.h"

#include <stdlib.h>
#include <string.h>

#define BLANK " \t\r\n"

static size_t skip_blank(const char *text, size_t at)
{
    return at + strspn(text + at, BLANK);
}

static size_t skip_comments(const char *text, size_t at)
{
    for (at = skip_blank(text, at); text[at] == '/'; at = skip_blank(text, at))
        at = text[at + 1] == '/' ? at + strcspn(text + at, "\r\n") : (size_t)(strstr(text + at + 2, "*/") - text) + 2;
    return at;
}

static size_t back_over_blank(const char *text, size_t at)
{
    while (at > 0 && strchr(BLANK, text[at - 1]))
        at--;
    return at;
}

/* Spaces at the end of a comment's line stay on that line. */
static size_t skip_line_rest(const char *text, size_t at)
{
    size_t end = at + strspn(text + at, " \t");
    return text[end] == '\r' || text[end] == '\n' ? end : at;
}

static size_t skip_value(const char *plain, size_t at)
{
    if (plain[at] == '"') {
        for (at++; plain[at] != '"'; at++)
            at += plain[at] == '\\';
        return at + 1;
    }
    if (!strchr("[{", plain[at]))
        return at + strcspn(plain + at, BLANK ",]}");
    for (at++; !strchr("]}", plain[at += strcspn(plain + at, "\"[]{}")]);)
        at = skip_value(plain, at);
    return at + 1;
}

/* Moves to the container's next item, or from a zeroed one to the first. */
static bool next_item(const char *plain, struct item container, struct item *item)
{
    size_t at = skip_blank(plain, item->end ? item->end : container.value + 1);

    if (at + 1 == container.end)
        return false;
    item->start = item->value = skip_blank(plain, at + (plain[at] == ','));
    if (plain[container.value] == '{')
        item->value = skip_blank(plain, skip_blank(plain, skip_value(plain, item->start)) + 1);
    item->end = skip_value(plain, item->value);
    return true;
}

static bool has_key(const char *plain, struct item item, const char *key, size_t length)
{
    json_auto_t *name =
        json_loadb(plain + item.start, skip_value(plain, item.start) - item.start, JSON_DECODE_ANY, NULL);
    return name && json_string_length(name) == length && memcmp(json_string_value(name), key, length) == 0;
}

static bool find_child(const char *plain, struct item container, const char *step, size_t length, struct item *out)
{
    char *end;
    size_t index = strtoul(step, &end, 10);
    bool is_object = plain[container.value] == '{';

    if (!is_object && (plain[container.value] != '[' || end != step + length))
        return false;
    *out = (struct item){ 0 };
    for (size_t i = 0; next_item(plain, container, out); i++)
        if (is_object ? has_key(plain, *out, step, length) : i == index)
            return true;
    return false;
}

bool splice_find(const struct document *document, const char *place, struct item *out)
{
    const char *plain = document->plain;
    size_t start = skip_blank(plain, 0);

    if (!plain[start])
        return false;
    *out = (struct item){ start, start, back_over_blank(plain, document->text.length) };
    for (size_t length; (length = strcspn(place, ".")); place += length + (place[length] == '.'))
        if (!find_child(plain, *out, place, length, out))
            return false;
    return true;
}

bool splice_is_empty(const struct document *document, struct item container)
{
    return skip_blank(text_string(&document->text), container.value + 1) + 1 == container.end;
}

void splice_replace(const struct document *document, size_t from, size_t to, const char *text, struct text *out)
{
    text_append(out, text_string(&document->text), from);
    text_add(out, text);
    text_add(out, text_string(&document->text) + to);
}

/* Adds the line break and the indentation that begin the line which `at` is on. */
static void add_line_start(const char *text, size_t at, struct text *out)
{
    while (at > 0 && text[at - 1] != '\n')
        at--;
    text_printf(out, "%s%.*s", strstr(text, "\r\n") ? "\r\n" : "\n", (int)strspn(text + at, " \t"), text + at);
}

/* One level of indentation is what the document's first member has. */
static void add_level(const struct document *document, struct text *out)
{
    const char *text = text_string(&document->text);
    size_t key = document->members.count ? document->members.items[0].key : 0;
    size_t line = key;

    while (line > 0 && strchr(" \t", text[line - 1]))
        line--;
    if (line > 0 && line < key && text[line - 1] == '\n')
        text_append(out, text + line, key - line);
    else
        text_add(out, "  ");
}

/* `lead` goes before the item. If it breaks the line, the value is spread over lines too. */
static void add_item(const struct document *document, const char *lead, const char *key, const json_t *value,
                     struct text *out)
{
    char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_INDENT(strchr(lead, '\n') ? 1 : 0));

    text_add(out, lead);
    if (key)
        text_printf(out, "\"%s\": ", key);
    for (const char *at = dump; at && *at; at++) {
        if (*at != '\n') {
            text_append(out, at, 1);
            continue;
        }
        for (text_add(out, lead); at[1] == ' '; at++)
            add_level(document, out);
    }
    out->failed |= !dump;
    free(dump);
}

static void add_only(const struct document *document, struct item container, const char *key, const json_t *value,
                     struct text *out)
{
    const char *text = text_string(&document->text);
    size_t at = back_over_blank(text, container.end - 1);
    AUTO_TEXT struct text lead = { 0 };

    if (at > container.value + 1)
        at = skip_line_rest(text, at);
    add_line_start(text, container.value, &lead);
    add_level(document, &lead);
    text_append(out, text, at);
    add_item(document, text_string(&lead), key, value, out);
    out->failed |= lead.failed;
    if (at == container.value + 1) {
        add_line_start(text, container.value, out);
        at = container.end - 1;
    }
    text_add(out, text + at);
}

void splice_add(const struct document *document, struct item container, const char *key, const json_t *value,
                struct text *out)
{
    const char *text = text_string(&document->text);
    AUTO_TEXT struct text lead = { 0 };
    struct item last = { 0 };

    while (next_item(document->plain, container, &last)) {
    }
    if (!last.end) {
        add_only(document, container, key, value, out);
        return;
    }
    size_t before = back_over_blank(document->plain, last.start);
    if (memchr(text + before, '\n', last.start - before))
        add_line_start(text, last.start, &lead);
    else
        text_add(&lead, " ");
    /* A comment after the last item is about that item, so the new one then goes first. */
    bool goes_last = skip_blank(text, last.end) + 1 == container.end;
    size_t at = goes_last ? last.end : container.value + 1;
    text_append(out, text, at);
    text_add(out, goes_last ? "," : "");
    add_item(document, text_string(&lead), key, value, out);
    text_printf(out, "%s%s", goes_last ? "" : ",", text + at);
    out->failed |= lead.failed;
}

/* Whether `next` could become part of the comment that ends at `end`, if it came straight after. */
static bool would_comment_out(const char *end, char next)
{
    return !strchr("\r\n", next) && !(strchr("]}", next) && text_starts_with(end - 2, "*/"));
}

void splice_delete(const struct document *document, struct item item, struct text *out)
{
    const char *text = text_string(&document->text);
    const char *plain = document->plain;
    size_t from = back_over_blank(text, item.start);
    size_t before = back_over_blank(plain, item.start) - 1;
    size_t after = skip_comments(text, item.end); /* `plain` has no trailing comma. */
    size_t rest = item.end;
    bool takes_next_comma = text[after] == ',';

    if (from > before + 1 && would_comment_out(text + from, text[takes_next_comma ? after + 1 : item.end]))
        from = item.start;
    else if (from > before + 1)
        from = skip_line_rest(text, from);
    if (!takes_next_comma && plain[before] == ',') {
        text_append(out, text, before);
        text_append(out, text + before + 1, from - before - 1);
    } else {
        text_append(out, text, from);
    }
    if (takes_next_comma) {
        text_append(out, text + item.end, after - item.end);
        rest = after + 1 + (from == item.start ? strspn(text + after + 1, " ") : 0);
    }
    text_add(out, text + rest);
}
