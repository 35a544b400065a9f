/* Reads git's configuration syntax as git does. */
#include "config/gitconfig.h"

#include <errno.h>
#include <string.h>

#include "base/fd.h"
#include "base/text.h"

struct parser {
    const char *next, *end;
    bool at_end;
};

/* The end of the file reads as a newline, and so does CRLF. */
static char next_char(struct parser *parser)
{
    if (parser->next == parser->end) {
        parser->at_end = true;
        return '\n';
    }
    if (parser->next[0] == '\r' && parser->next + 1 < parser->end && parser->next[1] == '\n')
        parser->next++;
    return *parser->next++;
}

/* Git's character classes ignore the locale. */
static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static bool is_letter(char c)
{
    return to_lower(c) >= 'a' && to_lower(c) <= 'z';
}

static bool is_key_char(char c)
{
    return is_letter(c) || (c >= '0' && c <= '9') || c == '-';
}

static void add_char(struct text *text, char c)
{
    text_append(text, &c, 1);
}

static bool parse_subsection(struct parser *parser, char c, struct text *section)
{
    for (; is_space(c); c = next_char(parser))
        if (c == '\n')
            return false;
    if (c != '"')
        return false;
    add_char(section, '.');
    while ((c = next_char(parser)) != '"') {
        if (c == '\\')
            c = next_char(parser);
        if (c == '\n')
            return false;
        add_char(section, c);
    }
    return next_char(parser) == ']';
}

static bool parse_section(struct parser *parser, struct text *section)
{
    section->length = 0;
    for (char c; (c = next_char(parser)) != ']';) {
        if (is_space(c))
            return parse_subsection(parser, c, section);
        if (!is_key_char(c) && c != '.')
            return false;
        add_char(section, to_lower(c));
    }
    return section->length > 0;
}

static bool parse_escape(struct parser *parser, struct text *value)
{
    static const char escapes[] = "tbn\\\"";
    static const char meanings[] = "\t\b\n\\\"";
    char c = next_char(parser);
    const char *escape = strchr(escapes, c);

    if (escape)
        add_char(value, meanings[escape - escapes]);
    return escape || c == '\n';
}

static bool parse_value(struct parser *parser, struct text *value)
{
    bool quoted = false;
    bool in_comment = false;
    size_t kept = 0; /* The length without trailing space. */

    for (char c; (c = next_char(parser)) != '\n';) {
        in_comment |= !quoted && (c == '#' || c == ';');
        if (in_comment)
            continue;
        if (!quoted && is_space(c)) {
            if (value->length)
                add_char(value, c);
            continue;
        }
        if (c == '"')
            quoted = !quoted;
        else if (c != '\\')
            add_char(value, c);
        else if (!parse_escape(parser, value))
            return false;
        kept = value->length;
    }
    value->length = kept;
    return !quoted;
}

static const char *keep(struct arena *arena, const struct text *text)
{
    return text->failed ? NULL : arena_strndup(arena, text->bytes ? text->bytes : "", text->length);
}

static int parse_entry(struct arena *arena, struct parser *parser, char c, const struct text *section, gitconfig *out)
{
    AUTO_TEXT struct text key = { .failed = section->failed };
    AUTO_TEXT struct text value = { 0 };

    if (section->length) {
        text_append(&key, section->bytes, section->length);
        add_char(&key, '.');
    }
    for (; is_key_char(c); c = next_char(parser))
        add_char(&key, to_lower(c));
    while (c == ' ' || c == '\t')
        c = next_char(parser);
    if (c != '\n' && (c != '=' || !parse_value(parser, &value)))
        return EINVAL;

    struct gitconfig_entry found = { keep(arena, &key), c == '=' ? keep(arena, &value) : NULL };
    struct gitconfig_entry *entry = found.key && (found.value || c != '=') ? LIST_ADD(arena, *out) : NULL;
    if (!entry)
        return ENOMEM;
    *entry = found;
    return 0;
}

int gitconfig_parse(struct arena *arena, const char *bytes, size_t length, gitconfig *out)
{
    enum { MAX_SECTION_BYTES = 1024 }; /* Every key repeats its section, so this bounds memory. */
    AUTO_TEXT struct text section = { 0 };
    struct parser parser = { bytes, bytes + length, false };
    int problem = memchr(bytes, '\0', length) ? EINVAL : 0;

    *out = (gitconfig){ 0 };
    if (length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
        parser.next += 3;
    while (!problem && !parser.at_end) {
        char c = next_char(&parser);
        if (c == '#' || c == ';') {
            while (next_char(&parser) != '\n') {
            }
        } else if (c == '[') {
            problem = parse_section(&parser, &section) && section.length <= MAX_SECTION_BYTES ? 0 : EINVAL;
        } else if (!is_space(c)) {
            problem = is_letter(c) ? parse_entry(arena, &parser, c, &section, out) : EINVAL;
        }
    }
    errno = problem;
    return problem ? -1 : 0;
}

int gitconfig_load(struct arena *arena, int dir_fd, const char *path, gitconfig *out)
{
    char *bytes;
    ssize_t length = fd_load(arena, dir_fd, path, GITCONFIG_MAX_BYTES, &bytes);

    *out = (gitconfig){ 0 };
    return length < 0 ? -1 : gitconfig_parse(arena, bytes, (size_t)length, out);
}

const char *gitconfig_get(const gitconfig *config, const char *key)
{
    const char *value = NULL;

    EACH(entry, *config)
        if (text_equal(entry->key, key))
            value = entry->value;
    return value;
}
