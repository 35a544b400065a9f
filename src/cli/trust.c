/* cordon trust: lets a project's files allow more, as they now read. */
#include "config/trust.h"
#include "broker/audit.h"
#include "cli/cli.h"
#include "config/load.h"

static int find_files(struct invocation *invocation, const char *workspace, string_list *out, struct cordon_error *err)
{
    struct arena *arena = invocation->arena;
    const char *typed = invocation->operands[0];
    const char *path;

    if (!typed && config_find_project_files(arena, workspace, out, err) < 0)
        return -1;
    /* Only the nearest: the user may not know of one further up. */
    if (out->count && !invocation->revoke) {
        out->items += out->count - 1;
        out->count = out->capacity = 1;
    }
    if (!typed && !out->count && !invocation->revoke)
        return error_set(err, CORDON_E_CONFIG, "there is no " PROJECT_FILE " in %s; write one with `cordon init`",
                         workspace);
    if (out->count)
        return 0;
    if (config_locate(arena, typed ? NULL : workspace, typed ? typed : PROJECT_FILE, &path, err) < 0)
        return -1;
    return string_list_add(arena, out, path) < 0 ? error_no_memory(err) : 0;
}

static int change(struct invocation *invocation, const char *workspace, const char *path, struct text *out,
                  struct cordon_error *err)
{
    string_list keys = { 0 };
    int result = invocation->revoke ? trust_revoke(path, err) : config_trust(invocation->arena, path, &keys, err);

    if (result < 0)
        return -1;
    text_add_visible(out, path);
    text_add(out, !invocation->revoke ? " is trusted until it changes"
                  : result            ? " is no longer trusted"
                                      : " was not trusted");
    EACH(key, keys)
        text_printf(out, "%s%s", key == keys.items ? "; these now apply: " : ", ", *key);
    text_add(out, "\n");
    if (invocation->revoke && !result)
        return 0;
    return audit_append(&(struct audit_entry){ workspace, "trust", .subject = path,
                                               .decision = invocation->revoke ? "revoked" : "trusted", .by = "human" },
                        err);
}

int cli_trust(struct invocation *invocation)
{
    AUTO_TEXT struct text out = { 0 };
    string_list paths = { 0 };
    struct cordon_error err;
    const char *workspace;

    if (config_find_workspace(invocation->arena, &invocation->settings, &workspace, &err) < 0 ||
        find_files(invocation, workspace, &paths, &err) < 0)
        return cli_fail(&err);
    int result = 0;
    EACH(path, paths)
        result = result < 0 ? result : change(invocation, workspace, *path, &out, &err);
    int status = cli_print(&out, 0);
    return result < 0 ? cli_fail(&err) : status;
}
