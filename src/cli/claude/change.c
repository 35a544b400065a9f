/* What a file will hold once a file tool has written it. */
#include <string.h>

#include "cli/claude/call.h"

static void add_replaced(struct text *out, const char *text, const char *old, size_t old_length, const char *new)
{
    for (const char *found; (found = memmem(text, strlen(text), old, old_length)); text = found + old_length) {
        text_append(out, text, (size_t)(found - text));
        text_add(out, new);
    }
    text_add(out, text);
}

bool change_add_result(const struct call *call, const char *before, struct text *out)
{
    const char *content = value_string_at(call->input, "content");
    const char *old = value_string_at(call->input, "old_string");
    const char *new = value_string_at(call->input, "new_string");
    AUTO_TEXT struct text line = { 0 };

    if (text_equal(call->tool, "Write") && content) {
        text_add(out, content);
        return true;
    }
    /* Claude Code also matches loosely, in ways that are its own. */
    if (!text_equal(call->tool, "Edit") || !old || !new || !strstr(before, old))
        return false;
    if (!*old) {
        text_add(out, new);
        return true;
    }
    add_replaced(out, before, old, strlen(old), new);
    if (*new)
        return true;
    /* A deletion may take the line break with it. */
    text_printf(&line, "%s\n", old);
    text_add(out, "\n");
    if (!line.failed)
        add_replaced(out, before, line.bytes, line.length, "");
    return !line.failed;
}
