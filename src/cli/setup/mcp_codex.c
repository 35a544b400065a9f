/* cordon's table in Codex's config.toml. JSON's strings and lists of them are TOML too. */
#include <string.h>

#include "cli/setup/mcp.h"
#include "cli/setup/receipts.h"
#include "cli/setup/toml.h"
#include "cli/setup/user_file.h"

#define SERVERS "mcp_servers"
#define TABLE SERVERS "." MCP_SERVER_NAME
#define NOTE_MADE "made"

struct codex {
    struct setup *setup;
    struct user_file file;
    statements statements;
    json_t *notes;
    const char *line_end;
};

static int open_codex(struct setup *setup, const char *path, struct codex *codex)
{
    *codex = (struct codex){ .setup = setup, .notes = receipts_for(setup, path) };
    if (!codex->notes || user_file_read(setup, path, &codex->file) < 0)
        return -1;
    codex->line_end = strstr(codex->file.bytes, "\r\n") ? "\r\n" : "\n";
    return toml_scan(setup->arena, path, codex->file.bytes, codex->file.length, &codex->statements, setup->err);
}

static const struct statement *find_value(const struct codex *codex, const char *key)
{
    EACH(statement, codex->statements)
        if (!statement->is_header && text_equal(statement->key, key))
            return statement;
    return NULL;
}

/* NULL for what JSON cannot read. */
static json_t *read_value(const struct codex *codex, const struct statement *statement)
{
    const char *text = codex->file.bytes + statement->value;
    size_t length = statement->value_end - statement->value;

    return *text == '\'' ? json_stringn(text + 1, length - 2) : json_loadb(text, length, JSON_DECODE_ANY, NULL);
}

static bool is_in_table(const struct statement *statement)
{
    return text_equal(statement->key, TABLE) || text_starts_with(statement->key, TABLE ".");
}

static bool has_our_table(const struct codex *codex)
{
    const struct statement *command = find_value(codex, TABLE ".command");
    json_auto_t *value = command ? read_value(codex, command) : NULL;

    return mcp_is_cordon(codex->setup, value_string(value));
}

static void say_lines(char sign, const char *text, size_t length)
{
    for (size_t at = 0, line; at < length; at += line + 1) {
        line = strcspn(text + at, "\r\n");
        if (line)
            setup_say("  %c %.*s", sign, (int)line, text + at);
    }
}

static int add_table(struct codex *codex)
{
    const struct user_file *file = &codex->file;
    const char *end = codex->line_end;
    bool is_unfinished = file->length && file->bytes[file->length - 1] != '\n';
    AUTO_TEXT struct text out = { 0 };
    json_auto_t *arguments = NULL;
    string_list variables = { 0 };

    if (mcp_arguments(codex->setup, NULL, &arguments) < 0 || mcp_variables(codex->setup, &variables) < 0)
        return -1;
    text_printf(&out, "%s%s%s[" TABLE "]%scommand = ", file->bytes, is_unfinished ? end : "", file->length ? end : "",
                end);
    text_add_json(&out, codex->setup->program);
    text_printf(&out, "%sargs = ", end);
    value_add_to(&out, arguments);
    text_printf(&out, "%senv_vars = [", end);
    for (size_t i = 0; i < variables.count; i++)
        text_printf(&out, "%s\"%s\"", i ? ", " : "", variables.items[i]);
    /* A file that ended in mid-line still does, which tells --remove to leave it so. */
    text_printf(&out, "]%stool_timeout_sec = %d%s", end, MCP_TIMEOUT_SECONDS, is_unfinished ? "" : end);
    if (!file->exists && json_object_set_new(codex->notes, NOTE_MADE, json_string("")) < 0)
        return error_no_memory(codex->setup->err);
    if (receipts_save(codex->setup) < 0 || user_file_write(file, &out, 0600) < 0)
        return -1;
    say_lines('+', text_string(&out) + file->length, out.length - file->length);
    return 0;
}

static int set_value(struct codex *codex, const struct statement *statement, const json_t *value)
{
    const char *bytes = codex->file.bytes;
    json_auto_t *present = read_value(codex, statement);
    AUTO_TEXT struct text out = { 0 };

    if (json_equal(present, value))
        return 0;
    text_append(&out, bytes, statement->value);
    value_add_to(&out, value);
    size_t length = out.length - statement->start;
    text_add(&out, bytes + statement->value_end);
    if (user_file_write(&codex->file, &out, 0600) < 0)
        return -1;
    say_lines('-', bytes + statement->start, statement->value_end - statement->start);
    say_lines('+', text_string(&out) + statement->start, length);
    return open_codex(codex->setup, codex->file.path, codex);
}

static int update_arguments(struct codex *codex)
{
    struct setup *setup = codex->setup;
    const struct statement *statement = find_value(codex, TABLE ".args");
    json_auto_t *present = statement ? read_value(codex, statement) : NULL;
    json_auto_t *arguments = NULL;

    if (!setup->invocation->settings.network && !setup->invocation->settings.workspace)
        return 0;
    if (!json_is_array(present))
        return error_set(setup->err, CORDON_E_CONFIG,
                         "cannot follow the args of [" TABLE "] in %s; add the option to them yourself",
                         codex->file.path);
    return mcp_arguments(setup, present, &arguments) < 0 ? -1 : set_value(codex, statement, arguments);
}

int mcp_codex_install(struct setup *setup, const char *path)
{
    json_auto_t *program = json_string(setup->program);
    struct codex codex;

    if (open_codex(setup, path, &codex) < 0)
        return -1;
    if (find_value(&codex, SERVERS) || find_value(&codex, TABLE))
        return error_set(setup->err, CORDON_E_CONFIG,
                         "%s has its servers in braces, which cannot be added to; give each a [" SERVERS ".NAME] table",
                         path);
    if (has_our_table(&codex)) {
        if (update_arguments(&codex) < 0)
            return -1;
        const struct statement *command = find_value(&codex, TABLE ".command");
        return command ? set_value(&codex, command, program) : 0;
    }
    EACH(statement, codex.statements)
        if (is_in_table(statement))
            return mcp_refuse_stranger(setup, path);
    return add_table(&codex);
}

/* Drops the line break that `out` ends in, if it does. */
static void drop_line_end(struct text *out)
{
    out->length -= out->length && out->bytes[out->length - 1] == '\n';
    out->length -= out->length && out->bytes[out->length - 1] == '\r';
}

static bool ends_in_blank_line(const struct text *out)
{
    struct text shorter = *out;

    drop_line_end(&shorter);
    return shorter.length && shorter.length < out->length && shorter.bytes[shorter.length - 1] == '\n';
}

static void copy_without_table(const struct codex *codex, struct text *out)
{
    const char *bytes = codex->file.bytes;
    size_t copied = 0;

    EACH(statement, codex->statements) {
        if (!is_in_table(statement))
            continue;
        text_append(out, bytes + copied, statement->start - copied);
        if (statement->is_header && ends_in_blank_line(out))
            drop_line_end(out);
        if (bytes[statement->end - 1] != '\n')
            drop_line_end(out);
        copied = statement->end;
    }
    text_add(out, bytes + copied);
}

int mcp_codex_remove(struct setup *setup, const char *path)
{
    AUTO_TEXT struct text out = { 0 };
    struct codex codex;

    if (open_codex(setup, path, &codex) < 0)
        return -1;
    if (has_our_table(&codex)) {
        copy_without_table(&codex, &out);
        bool is_unwanted = !out.failed && !out.length && json_object_get(codex.notes, NOTE_MADE);
        if ((is_unwanted ? user_file_delete(&codex.file) : user_file_write(&codex.file, &out, 0600)) < 0)
            return -1;
        EACH(statement, codex.statements)
            if (is_in_table(statement))
                say_lines('-', codex.file.bytes + statement->start, statement->end - statement->start);
    }
    json_object_clear(codex.notes);
    return receipts_save(setup);
}
