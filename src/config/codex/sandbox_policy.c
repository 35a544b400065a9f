/* The first generation: what --sandbox-policy takes. */
#include "config/codex/parser.h"

static int add_roots(struct codex_parser *parser, const json_t *object, const char *key, enum level level)
{
    const json_t *roots = json_object_get(object, key);

    if (roots && !json_is_array(roots))
        return codex_refuse(parser, key, "a list of absolute paths");
    for (size_t i = 0; i < json_array_size(roots); i++)
        if (codex_add_absolute(parser, level, key, json_array_get(roots, i)) < 0)
            return -1;
    return 0;
}

static int read_readable(struct codex_parser *parser, const json_t *root, const char *key)
{
    enum { FULL_ACCESS, RESTRICTED };
    json_t *access = json_object_get(root, key);
    bool has_system = true;

    parser->object = key;
    int type = access ? codex_choose(parser, access, "type", NAMES("full-access", "restricted")) : FULL_ACCESS;
    if (type == FULL_ACCESS)
        return codex_check_keys(parser, access, NAMES("type")) < 0
                   ? -1
                   : codex_add_entry(parser, LEVEL_READ, PLACE_PATH, "/");
    if (type < 0 ||
        codex_check_keys(parser, access, NAMES("type", "include_platform_defaults", "readable_roots")) < 0 ||
        codex_read_flag(parser, access, "include_platform_defaults", &has_system) < 0 ||
        add_roots(parser, access, "readable_roots", LEVEL_READ) < 0 ||
        (has_system && codex_add_entry(parser, LEVEL_READ, PLACE_SYSTEM, "minimal") < 0))
        return -1;
    return codex_add_entry(parser, LEVEL_READ, PLACE_PATH, ".");
}

static int read_read_only(struct codex_parser *parser, json_t *root)
{
    bool unheeded = false; /* Codex gives this type no network, whatever the key says. */

    if (codex_check_keys(parser, root, NAMES("type", "access", "network_access")) < 0 ||
        codex_read_flag(parser, root, "network_access", &unheeded) < 0)
        return -1;
    return read_readable(parser, root, "access");
}

static int read_workspace_write(struct codex_parser *parser, json_t *root)
{
    bool no_tmp = false;
    bool no_tmpdir = false;

    if (codex_check_keys(parser, root,
                         NAMES("type", "writable_roots", "read_only_access", "network_access", "exclude_slash_tmp",
                               "exclude_tmpdir_env_var")) < 0 ||
        codex_read_flag(parser, root, "network_access", &parser->network) < 0 ||
        codex_read_flag(parser, root, "exclude_slash_tmp", &no_tmp) < 0 ||
        codex_read_flag(parser, root, "exclude_tmpdir_env_var", &no_tmpdir) < 0)
        return -1;
    if (codex_add_entry(parser, LEVEL_WRITE, PLACE_PATH, ".") < 0 ||
        add_roots(parser, root, "writable_roots", LEVEL_WRITE) < 0 ||
        (!no_tmp && codex_add_entry(parser, LEVEL_WRITE, PLACE_PATH, "/tmp") < 0) ||
        (!no_tmpdir && codex_add_entry(parser, LEVEL_WRITE, PLACE_TMPDIR, "$TMPDIR") < 0))
        return -1;
    return read_readable(parser, root, "read_only_access");
}

int codex_read_sandbox_policy(struct codex_parser *parser, json_t *root, const char *type)
{
    bool is_external = text_equal(type, "external-sandbox");

    if (text_equal(type, "read-only"))
        return read_read_only(parser, root);
    if (text_equal(type, "workspace-write"))
        return read_workspace_write(parser, root);
    parser->network = !is_external;
    if (codex_check_keys(parser, root, is_external ? NAMES("type", "network_access") : NAMES("type")) < 0 ||
        (json_object_get(root, "network_access") && codex_read_network(parser, root, "network_access") < 0))
        return -1;
    return codex_add_entry(parser, LEVEL_WRITE, PLACE_PATH, "/");
}
