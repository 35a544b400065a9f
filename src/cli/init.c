/* cordon init: writes a configuration file that changes nothing yet. */
#include <fcntl.h>

#include "base/fd.h"
#include "base/resolve.h"
#include "base/store.h"
#include "cli/cli.h"
#include "config/locate.h"
#include "config/places.h"

/* A project's file sets no mode, which would beat the user's own choice. */
static const char project_template[] = "{\n"
                                       "  \"write\": [],\n"
                                       "  \"read\": [],\n"
                                       "  \"hide\": []\n"
                                       "}\n";

static const char global_template[] = "{\n"
                                      "  \"mode\": \"workspace-write\",\n"
                                      "  \"write\": [],\n"
                                      "  \"read\": [],\n"
                                      "  \"hide\": [],\n"
                                      "  \"approvalMode\": \"auto-review\"\n"
                                      "}\n";

static int find_path(struct invocation *invocation, const char **out, struct cordon_error *err)
{
    const char *workspace;
    struct resolved target;

    if (!invocation->global)
        return config_find_workspace(invocation->arena, &invocation->settings, &workspace, err) < 0
                   ? -1
                   : config_locate(invocation->arena, workspace, PROJECT_FILE, out, err);
    *out = places_config_file(invocation->arena, GLOBAL_FILE);
    if (!*out)
        return error_set(err, CORDON_E_PATH, "there is no home directory; set HOME or XDG_CONFIG_HOME");
    if (store_make_parents(*out) < 0)
        return error_from_errno(err, CORDON_E_CONFIG, "cannot make the directory of %s", *out);
    /* The user's own link is followed. A project's is replaced, since it could lead anywhere. */
    if (resolve_path(invocation->arena, "/", *out, &target) == 0)
        *out = target.path;
    return 0;
}

static int write_template(struct invocation *invocation, const char **path, struct cordon_error *err)
{
    AUTO_TEXT struct text content = { 0 };

    if (find_path(invocation, path, err) < 0)
        return -1;
    if (!invocation->force && file_type_at(AT_FDCWD, *path) != FILE_ABSENT)
        return error_set(err, CORDON_E_CONFIG, "%s exists already; edit it, or pass --force to start again", *path);
    text_add(&content, invocation->global ? global_template : project_template);
    AUTO_CLOSE int lock = store_lock(*path);
    return lock < 0 || store_replace(*path, &content, 0644) < 0
               ? error_from_errno(err, CORDON_E_CONFIG, "cannot write %s", *path)
               : 0;
}

int cli_init(struct invocation *invocation)
{
    AUTO_TEXT struct text out = { 0 };
    struct cordon_error err;
    const char *path;

    if (write_template(invocation, &path, &err) < 0)
        return cli_fail(&err);
    text_add(&out, "wrote ");
    text_add_visible(&out, path);
    text_printf(&out, "\ncordon-config(5) lists the keys.%s\n",
                invocation->global ? "" : " Those that allow more take effect after `cordon trust`.");
    return cli_print(&out, 0);
}
