/* cordon log: shows the decisions that were made. */
#include <string.h>

#include "base/value.h"
#include "broker/audit.h"
#include "cli/cli.h"

static void add_field(struct text *out, const char *before, const json_t *entry, const char *key, const char *after)
{
    const char *value = value_string_at(entry, key);

    if (!value)
        return;
    text_add(out, before);
    text_add_visible(out, value);
    text_add(out, after);
}

static void add_words(struct text *out, const json_t *entry)
{
    add_field(out, "", entry, "time", "");
    add_field(out, " ", entry, "kind", "");
    add_field(out, " (", entry, "requested", ")");
    add_field(out, ": ", entry, "decision", "");
    add_field(out, " (", entry, "by", ")");
    add_field(out, " in ", entry, "workspace", "");
    add_field(out, "\n    ", entry, "subject", "");
    add_field(out, "\n    the agent's reason: ", entry, "justification", "");
}

int cli_log(struct invocation *invocation)
{
    AUTO_TEXT struct text lines = { 0 };
    AUTO_TEXT struct text out = { 0 };
    struct cordon_error err;
    size_t left = 0;

    if (audit_read(&lines, &err) < 0)
        return cli_fail(&err);
    for (size_t i = 0; i < lines.length; i++)
        left += lines.bytes[i] == '\n';
    for (const char *line = lines.bytes, *end; left > 0; left--, line = end + 1) {
        end = memchr(line, '\n', lines.length - (size_t)(line - lines.bytes));
        json_auto_t *entry = invocation->last && left > (size_t)invocation->last
                                 ? NULL
                                 : json_loadb(line, (size_t)(end - line), 0, NULL);
        if (entry && invocation->json)
            text_append(&out, line, (size_t)(end - line));
        else if (entry)
            add_words(&out, entry);
        text_add(&out, entry ? "\n" : "");
    }
    if (!out.length && !invocation->json)
        text_add(&out, "No decisions have been made.\n");
    return cli_print(&out, 0);
}
