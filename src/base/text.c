/* A growing string, and the escapes that keep untrusted text plain text. */
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/doubt.h"
#include "base/fd.h"
#include "system/system.h"

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){ 0 };
}

static bool reserve(struct text *text, size_t more)
{
    if (text->failed)
        return false;
    if (text->bytes && text->length + more < text->capacity)
        return true;
    size_t capacity = 2 * (text->length + more) + 128;
    char *bytes = realloc(text->bytes, capacity);
    if (!bytes) {
        doubt_note(-1, NULL);
        text->failed = true;
        return false;
    }
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

char *text_extend(struct text *text, size_t length)
{
    if (!reserve(text, length))
        return NULL;
    text->length += length;
    text->bytes[text->length] = '\0';
    return text->bytes + text->length - length;
}

void text_append(struct text *text, const char *bytes, size_t length)
{
    char *room = text_extend(text, length);

    if (room)
        memcpy(room, bytes, length);
}

void text_add(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_add_line(struct text *text, const char *string)
{
    if (*string && text->length && text->bytes[text->length - 1] != '\n')
        text_add(text, "\n");
    text_add(text, string);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0 || !reserve(text, (size_t)length))
        return;
    va_start(arguments, format);
    vsnprintf(text->bytes + text->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)length;
}

void text_drop_front(struct text *text, size_t length)
{
    if (length == 0)
        return;
    text->length -= length;
    memmove(text->bytes, text->bytes + length, text->length + 1);
}

const char *text_whole_string(struct text *text)
{
    for (size_t i = 0; i < text->length; i++)
        if (!text->bytes[i])
            text->bytes[i] = ' ';
    return text_string(text);
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

void text_add_character(struct text *text, uint32_t point)
{
    static const unsigned first_marks[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
    size_t length = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    char bytes[4];

    for (size_t i = length - 1; i > 0; i--, point >>= 6)
        bytes[i] = (char)(0x80 | (point & 0x3f));
    bytes[0] = (char)(first_marks[length] | point);
    text_append(text, bytes, length);
}

size_t text_boundary(const char *bytes, size_t offset)
{
    for (int back = 0; back < 3 && offset > 0 && (bytes[offset] & 0xc0) == 0x80; back++)
        offset--;
    return offset;
}

size_t text_decode(const char *string, uint32_t *out)
{
    static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
    const unsigned char *bytes = (const unsigned char *)string;

    if (bytes[0] < 0x80) {
        *out = bytes[0];
        return 1;
    }
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t point = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3f);
    }
    if (point < smallest[length] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
        return 0;
    *out = point;
    return length;
}

/* Gives how much of a path's start it has dealt with. A drive alone gets its slash, or it would be a relative path. */
static size_t take_drive_mark(struct text *text, const char *bytes, size_t length)
{
    const size_t mark = strlen(SYSTEM_DRIVE_MARK);

    if (!system_traits.has_drives || length < mark || memcmp(bytes, SYSTEM_DRIVE_MARK, mark) != 0)
        return 0;
    if (length < mark + 2 || !isupper((unsigned char)bytes[mark]) || bytes[mark + 1] != ':')
        return mark;
    text_printf(text, "%c:/", bytes[mark]);
    return mark + 2 + (length > mark + 2 && bytes[mark + 2] == '/');
}

static size_t take_drive_mark_in(struct text *text, const char *string)
{
    return system_traits.has_drives ? take_drive_mark(text, string, strnlen(string, 8)) : 0;
}

void text_add_path(struct text *text, const char *path)
{
    text_add(text, path + take_drive_mark_in(text, path));
}

void text_add_utf8(struct text *text, const char *bytes, size_t length)
{
    size_t start = 0;
    uint32_t point;

    for (size_t at = 0; at < length;) {
        char last[5] = ""; /* The decoder may look four bytes ahead. */
        size_t step = text_decode(length - at < 4 ? memcpy(last, bytes + at, length - at) : bytes + at, &point);
        if (step) {
            at += step;
            continue;
        }
        size_t slash = at > start && bytes[at - 1] == '/';
        text_append(text, bytes + start, at - slash - start);
        size_t taken = take_drive_mark(text, bytes + at - slash, length - at + slash);
        if (!taken) {
            text_append(text, "/", slash);
            text_add_character(text, 0xfffd);
        }
        start = at = taken ? at - slash + taken : at + 1;
    }
    text_append(text, bytes + start, length - start);
}

static bool is_deceptive(uint32_t point)
{
    static const uint32_t ranges[][2] = {
        { 0x00, 0x1f },     { 0x7f, 0x9f },     { 0xad, 0xad },     { 0x61c, 0x61c },   { 0x180e, 0x180e },
        { 0x200b, 0x200f }, { 0x2028, 0x202e }, { 0x2060, 0x206f }, { 0xfeff, 0xfeff }, { 0xe0000, 0xe007f },
    };

    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (point >= ranges[i][0] && point <= ranges[i][1])
            return true;
    return false;
}

/* The length of the character at `string` if it may be shown as it is, or 0. */
static size_t visible_length(const char *string)
{
    uint32_t point;
    size_t length = text_decode(string, &point);
    return length && !is_deceptive(point) ? length : 0;
}

static void add_escaped(struct text *text, const char *string, const char *backslashed)
{
    while (*(string += take_drive_mark_in(text, string))) {
        size_t length = visible_length(string);
        if (!length) {
            text_printf(text, "\\x%02x", (unsigned char)*string++);
            continue;
        }
        if (strchr(backslashed, *string))
            text_add(text, "\\");
        text_append(text, string, length);
        string += length;
    }
}

void text_add_visible(struct text *text, const char *string)
{
    add_escaped(text, string, "");
}

void text_add_shell_word(struct text *text, const char *string)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+:@,";
    const char *rest = string;

    if (*string && !string[strspn(string, plain)]) {
        text_add(text, string);
        return;
    }
    if (system_traits.has_drives && text_starts_with(rest, SYSTEM_DRIVE_MARK))
        rest += strlen(SYSTEM_DRIVE_MARK);
    for (size_t length; *rest && *rest != '\'' && (length = visible_length(rest));)
        rest += length;
    text_add(text, *rest ? "$'" : "'");
    add_escaped(text, string, *rest ? "\\'" : "");
    text_add(text, "'");
}

/* Returns whether the string was well-formed UTF-8. */
static bool add_json(struct text *text, const char *string)
{
    bool exact = true;

    text_add(text, "\"");
    while (*(string += take_drive_mark_in(text, string))) {
        uint32_t point;
        size_t length = text_decode(string, &point);
        if (!length) {
            text_printf(text, "\\\\x%02x", (unsigned char)*string++);
            exact = false;
            continue;
        }
        if (point == '"' || point == '\\')
            text_printf(text, "\\%c", *string);
        else if (!is_deceptive(point))
            text_append(text, string, length);
        else if (point <= 0xffff)
            text_printf(text, "\\u%04x", point);
        else
            text_printf(text, "\\u%04x\\u%04x", 0xd800 + ((point - 0x10000) >> 10), 0xdc00 + (point & 0x3ff));
        string += length;
    }
    text_add(text, "\"");
    return exact;
}

void text_add_json(struct text *text, const char *string)
{
    add_json(text, string);
}

void text_add_json_field(struct text *text, const char *key, const char *value)
{
    if (!value)
        return;
    text_printf(text, ",\"%s\":", key);
    if (add_json(text, value))
        return;
    text_printf(text, ",\"%sHex\":\"", key);
    for (; *value; value++)
        text_printf(text, "%02x", (unsigned char)*value);
    text_add(text, "\"");
}

int text_write(const struct text *text, int fd)
{
    if (text->failed) {
        errno = ENOMEM;
        return -1;
    }
    return fd_write_all(fd, text->bytes, text->length);
}

bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool text_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}
