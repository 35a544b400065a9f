/* cordon setup mcp: prints the entry that starts `cordon mcp`, or puts it into a client's settings. */
#include "cli/setup/mcp.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/dir.h"
#include "base/path.h"
#include "cli/setup/json_file.h"
#include "cli/setup/receipts.h"
#include "config/config.h"
#include "config/places.h"

#define ENTRY "mcpServers." MCP_SERVER_NAME

int mcp_variables(struct setup *setup, string_list *out)
{
    return config_list_place_variables(setup->arena, out) < 0 ? error_no_memory(setup->err) : 0;
}

static int set_option(json_t *arguments, const char *name, const char *value)
{
    size_t length = strlen(name);

    for (size_t i = json_array_size(arguments); i-- > 0;) {
        const char *word = value_string(json_array_get(arguments, i));
        if (word && text_equal(word, name) && i + 1 < json_array_size(arguments))
            return json_array_set_new(arguments, i + 1, json_string(value));
        if (word && text_starts_with(word, name) && word[length] == '=')
            return json_array_set_new(arguments, i, json_sprintf("%s=%s", name, value));
    }
    return json_array_append_new(arguments, json_string(name)) < 0
               ? -1
               : json_array_append_new(arguments, json_string(value));
}

int mcp_arguments(struct setup *setup, const json_t *present, json_t **out)
{
    const struct settings *given = &setup->invocation->settings;
    const char *named = given->workspace ? places_expand(setup->arena, given->workspace) : NULL;
    json_auto_t *arguments = present ? json_deep_copy(present) : json_pack("[s]", "mcp");
    char workspace[PATH_MAX];

    if (given->workspace &&
        (!named || !realpath(named, workspace) || file_type_at(AT_FDCWD, workspace) != FILE_DIRECTORY))
        return error_set(setup->err, CORDON_E_WORKSPACE, "%s is not a directory; give --workspace a project's",
                         given->workspace);
    if (given->workspace && setup_check_path(setup, workspace) < 0)
        return -1;
    if (!arguments || (given->workspace && set_option(arguments, "--workspace", workspace) < 0) ||
        (given->network && set_option(arguments, "--net", given->network == NETWORK_ON ? "on" : "off") < 0))
        return error_no_memory(setup->err);
    *out = json_incref(arguments);
    return 0;
}

bool mcp_is_cordon(const struct setup *setup, const char *command)
{
    return command && (strstr(path_basename(command), "cordon") || text_equal(command, setup->program));
}

int mcp_refuse_stranger(struct setup *setup, const char *path)
{
    return error_set(setup->err, CORDON_E_CONFIG, "%s has another server by the name of cordon; rename that one", path);
}

static int print_entry(struct setup *setup)
{
    AUTO_TEXT struct text out = { 0 };
    json_auto_t *arguments = NULL;
    string_list variables = { 0 };
    bool has_variables = false;

    if (mcp_arguments(setup, NULL, &arguments) < 0 || mcp_variables(setup, &variables) < 0)
        return -1;
    text_add(&out, "{\n  \"mcpServers\": {\n    \"" MCP_SERVER_NAME "\": {\n      \"command\": ");
    text_add_json(&out, setup->program);
    text_add(&out, ",\n      \"args\": ");
    value_add_to(&out, arguments);
    EACH(name, variables) {
        const char *value = getenv(*name);
        if (!value || !*value)
            continue;
        text_printf(&out, ",\n%s        \"%s\": ", has_variables ? "" : "      \"env\": {\n", *name);
        text_add_json(&out, value);
        has_variables = true;
    }
    text_printf(&out, "%s\n    }\n  }\n}\n", has_variables ? "\n      }" : "");
    if (text_write(&out, STDOUT_FILENO) < 0)
        return error_from_errno(setup->err, CORDON_E_OUTPUT, "cannot write to standard output");
    if (!setup->invocation->settings.workspace)
        dprintf(STDERR_FILENO, "The workspace is where the client starts the server. "
                               "If that is not the project, give set-up --workspace DIR.\n");
    return 0;
}

/* These clients put variables' values into an entry, and have no way to escape that. */
static int refuse_expansion(struct setup *setup, const char *path)
{
    if (!path || !strstr(path, "${"))
        return 0;
    return error_set(setup->err, CORDON_E_PATH, "the client would read the ${ in %s as a variable; rename it", path);
}

static bool has_our_entry(struct setup *setup, const struct json_file *file)
{
    const char *command = value_string(json_file_get(file, ENTRY ".command"));

    return mcp_is_cordon(setup, command) && json_is_array(json_file_get(file, ENTRY ".args"));
}

/* An entry that is there keeps what the user has added to it. */
static int put_entry(struct setup *setup, const char *path, const char *more_keys)
{
    AUTO_JSON_FILE struct json_file file = { 0 };
    json_auto_t *arguments = NULL;

    if (json_file_open(setup, path, DIALECT_STRICT, &file) < 0)
        return -1;
    bool exists = json_file_get(&file, ENTRY);
    if (exists && !has_our_entry(setup, &file))
        return mcp_refuse_stranger(setup, path);
    if (mcp_arguments(setup, json_file_get(&file, ENTRY ".args"), &arguments) < 0)
        return -1;
    if (exists && (json_file_set(&file, ENTRY ".command", json_string(setup->program)) < 0 ||
                   json_file_set(&file, ENTRY ".args", json_incref(arguments)) < 0))
        return -1;
    json_auto_t *entry = json_pack("{ss ss sO}", "type", "stdio", "command", setup->program, "args", arguments);
    json_auto_t *more = json_loads(more_keys, 0, NULL);
    if (json_object_update(entry, more) < 0)
        return error_no_memory(setup->err);
    if (!exists && json_file_set(&file, ENTRY, json_incref(entry)) < 0)
        return -1;
    return json_file_check_writable(&file) < 0 || receipts_save(setup) < 0 ? -1 : json_file_save(&file);
}

static int install_for_claude(struct setup *setup, const char *path)
{
    json_auto_t *added = NULL;

    if (refuse_expansion(setup, setup->program) < 0 || mcp_arguments(setup, NULL, &added) < 0)
        return -1;
    for (size_t i = 0; i < json_array_size(added); i++)
        if (refuse_expansion(setup, value_string(json_array_get(added, i))) < 0)
            return -1;
    return put_entry(setup, path, "{}");
}

static int install_for_pi(struct setup *setup, const char *path)
{
    /* Pi offers a server's tools only to scripts, unless it is told otherwise. */
    const char *more = arena_printf(setup->arena, "{\"exposure\": \"direct\", \"timeout\": %d}", MCP_TIMEOUT_SECONDS);

    return more ? put_entry(setup, path, more) : error_no_memory(setup->err);
}

static int remove_entry(struct setup *setup, const char *path)
{
    AUTO_JSON_FILE struct json_file file = { 0 };

    if (json_file_open(setup, path, DIALECT_STRICT, &file) < 0 ||
        (has_our_entry(setup, &file) && json_file_delete(&file, ENTRY) < 0))
        return -1;
    json_object_clear(file.notes);
    return json_file_save(&file) < 0 ? -1 : receipts_save(setup);
}

/* Each starts a server in its own working directory, which so becomes the workspace. */
static const struct client {
    const char *name, *title;
    const char *variable, *usual, *file;
    int (*install)(struct setup *setup, const char *path);
    int (*remove)(struct setup *setup, const char *path);
} clients[] = {
    { "claude", "Claude Code", "CLAUDE_CONFIG_DIR", "~", ".claude.json", install_for_claude, remove_entry },
    { "codex", "Codex", "CODEX_HOME", "~/.codex", "config.toml", mcp_codex_install, mcp_codex_remove },
    { "pi", "Pi", "PI_CODING_AGENT_DIR", "~/.pi/agent", "mcp.json", install_for_pi, remove_entry },
};

static const struct client *find_client(struct setup *setup, const char **path)
{
    const char *name = setup->invocation->operands[1];

    for (const struct client *client = clients; name && client < clients + COUNT_OF(clients); client++)
        if (text_equal(name, client->name))
            return setup_locate(setup, client->variable, client->usual, client->file, path) < 0 ? NULL : client;
    if (name)
        error_format(setup->err, CORDON_E_USAGE, 0,
                     "the client '%s' is not known; give claude, codex or pi, or none to print an entry for it", name);
    else
        error_format(setup->err, CORDON_E_USAGE, 0, "--remove needs a client; give claude, codex or pi");
    return NULL;
}

int setup_mcp(struct setup *setup)
{
    const char *path;

    if (!setup->invocation->operands[1])
        return print_entry(setup);
    const struct client *client = find_client(setup, &path);
    if (!client || client->install(setup, path) < 0)
        return -1;
    setup_say("%s%s has cordon's tools%s. They do not confine its own.",
              setup->has_changed ? "" : "Nothing to change: ", client->title,
              setup->has_changed ? " from its next start" : "");
    return 0;
}

int setup_mcp_remove(struct setup *setup)
{
    const char *path;
    const struct client *client = find_client(setup, &path);

    if (!client || client->remove(setup, path) < 0)
        return -1;
    setup_say("%s%s does not have cordon's tools%s.", setup->has_changed ? "" : "Nothing to change: ", client->title,
              setup->has_changed ? " from its next start" : "");
    return 0;
}
