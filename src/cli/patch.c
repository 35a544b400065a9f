/* Shows a patch. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/checkout.h"

static const char *colour_of(const char *line, bool is_header)
{
    if (text_starts_with(line, "@@"))
        return "\033[36m";
    return is_header ? "\033[1m" : *line == '+' ? "\033[32m" : *line == '-' ? "\033[31m" : "";
}

/* Tabs stay, and so does the end of a line in a file from Windows. */
static void add_line(struct text *out, const char *line, size_t length)
{
    length -= length && line[length - 1] == '\r';
    for (const char *end = line + length; line < end;) {
        AUTO_TEXT struct text piece = { 0 };
        size_t plain = strcspn(line, "\t\n");
        text_append(&piece, line, plain < (size_t)(end - line) ? plain : (size_t)(end - line));
        text_add_visible(out, text_string(&piece));
        out->failed |= piece.failed;
        line += plain;
        if (line < end)
            text_add(out, *line++ ? "\t" : "\\x00");
    }
}

void cli_add_patch(struct text *out, const struct text *patch, int fd)
{
    const char *no_colour = getenv("NO_COLOR");
    bool is_coloured = !no_colour || !*no_colour;
    const char *end = text_string(patch) + patch->length;
    bool is_header = false;

    out->failed |= patch->failed;
    if (!isatty(fd)) {
        text_append(out, text_string(patch), patch->length);
        return;
    }
    for (const char *line = text_string(patch), *next; line < end; line = next + 1) {
        next = memchr(line, '\n', (size_t)(end - line));
        next = next ? next : end;
        is_header = text_starts_with(line, "diff --git ") || (is_header && !text_starts_with(line, "@@"));
        const char *colour = is_coloured ? colour_of(line, is_header) : "";
        text_add(out, colour);
        add_line(out, line, (size_t)(next - line));
        text_add(out, *colour ? "\033[m\n" : "\n");
    }
}
