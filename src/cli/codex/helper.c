/* cordon under the name codex-linux-sandbox. The policy on the command line decides, and no file is read. */
#include "cli/codex/helper.h"

#include <limits.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "config/keys.h"

static const char help[] =
    "cordon, in place of the helper that Codex confines commands with.\n\n"
    "Usage: codex-linux-sandbox --sandbox-policy-cwd DIR --permission-profile JSON [FLAGS] -- COMMAND [ARG...]\n"
    "       codex-linux-sandbox --sandbox-policy-cwd DIR --sandbox-policy JSON [FLAGS] -- COMMAND [ARG...]\n\n"
    "Flags:\n"
    "  --no-proc                mount no fresh /proc\n"
    "  --inherit-pid-namespace  use the Landlock back end, which has no namespaces\n"
    "  --allow-network-for-proxy, --managed-network JSON\n"
    "                           reach only the proxies on the loopback that the environment names\n"
    "  --command-cwd DIR, --use-bwrap-sandbox\n"
    "                           accepted, and without effect\n\n"
    "The exit status is the command's; 2 means a bad flag or policy, and 101 that the command could not be run.\n";

static int fail(const struct cordon_error *err)
{
    cli_fail(err);
    return err->code == CORDON_E_USAGE || err->code == CORDON_E_CONFIG ? EXIT_HELPER_USAGE : EXIT_HELPER_FAILED;
}

static int print_help(void)
{
    AUTO_TEXT struct text out = { 0 };

    text_add(&out, help);
    return cli_print(&out, 0) ? EXIT_HELPER_FAILED : 0;
}

static int parse_value(struct document *document, const char *value, struct cordon_error *err)
{
    text_add(&document->stored, value);
    return document->stored.failed ? error_no_memory(err) : document_parse(document, err);
}

static int read_policy(struct arena *arena, const struct helper_arguments *given, const char *base,
                       struct settings *settings, struct cordon_error *err)
{
    static const char *const flags[] = {
        [CODEX_SANDBOX_POLICY] = "--sandbox-policy",
        [CODEX_PERMISSION_PROFILE] = "--permission-profile",
    };
    enum codex_generation generation = given->sandbox_policy ? CODEX_SANDBOX_POLICY : CODEX_PERMISSION_PROFILE;
    AUTO_DOCUMENT struct document document = { .path = flags[generation] };
    struct reading reading = { arena, &document, base, FORMAT_CODEX, .is_trusted = true, .err = err };

    if (parse_value(&document, given->sandbox_policy ? given->sandbox_policy : given->permission_profile, err) < 0 ||
        codex_read(&reading, settings) < 0)
        return -1;
    if (settings->codex.generation != generation)
        return error_set(err, CORDON_E_USAGE, "%s does not take a policy of this type; pass it with %s",
                         flags[generation], flags[settings->codex.generation]);
    return 0;
}

static int read_routes(struct arena *arena, const struct helper_arguments *given, struct settings *settings,
                       struct cordon_error *err)
{
    AUTO_DOCUMENT struct document document = { .path = "--managed-network" };
    struct reading reading = { arena, &document, .format = FORMAT_CODEX, .is_trusted = true, .err = err };

    /* Codex's Landlock has no routes, and cuts the network. */
    if (!settings->codex.is_routed || given->use_legacy_landlock)
        return 0;
    if (!given->managed_network)
        return codex_route_to_any_proxy(arena, settings, err);
    return parse_value(&document, given->managed_network, err) < 0 ? -1
                                                                   : codex_route_to_managed_proxies(&reading, settings);
}

/* `strict` would replace these with a private directory's, and the helper leaves the environment alone. */
static int keep_environment(struct arena *arena, struct settings *settings, struct cordon_error *err)
{
    static const char *const names[] = {
        "HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR",
    };

    for (size_t i = 0; settings->strict && i < COUNT_OF(names); i++)
        if (string_list_add(arena, &settings->env, names[i]) < 0)
            return error_no_memory(err);
    return 0;
}

static int make_settings(struct arena *arena, const struct helper_arguments *given, struct settings *out,
                         struct cordon_error *err)
{
    char resolved[PATH_MAX];

    if (!realpath(given->policy_cwd, resolved))
        return error_from_errno(err, CORDON_E_PATH, "cannot find --sandbox-policy-cwd %s", given->policy_cwd);
    const char *base = arena_strdup(arena, resolved);
    *out = (struct settings){
        .codex = { .is_helper = true, .is_routed = given->allow_network_for_proxy || given->managed_network },
        /* As it was spelt, so that a planted symlink in it is noticed. */
        .workspace = arena_printf(arena, "%s%s", *given->policy_cwd == '~' ? "./" : "", given->policy_cwd),
        .only_named_roots = true,
        .shows_secrets = true,
        .quiet = true,
        .no_proc = given->no_proc,
        .backend = given->inherit_pid_namespace ? BACKEND_LANDLOCK : BACKEND_AUTO,
    };
    if (!base || !out->workspace)
        return error_no_memory(err);
    if (read_policy(arena, given, base, out, err) < 0 || read_routes(arena, given, out, err) < 0)
        return -1;
    return keep_environment(arena, out, err);
}

static int check_request(const struct helper_arguments *given, const struct settings *settings,
                         struct cordon_error *err)
{
    if (!given->command[0])
        return error_set(err, CORDON_E_NOT_FOUND, "no command given; put one after --");
    if (given->use_legacy_landlock && settings->codex.is_in_force)
        return error_set(err, CORDON_E_UNSUPPORTED,
                         "--use-legacy-landlock does not go with a restricted file system; drop it");
    return 0;
}

int cli_codex(char **arguments)
{
    AUTO_ARENA struct arena arena = { 0 };
    struct helper_arguments given;
    struct settings settings;
    struct cordon_error err;

    if (helper_parse(arguments, &given, &err) < 0)
        return fail(&err);
    if (given.help)
        return print_help();
    if (make_settings(&arena, &given, &settings, &err) < 0 || check_request(&given, &settings, &err) < 0)
        return fail(&err);
    return cli_run_job(&arena, &settings, &(struct command){ .argv = given.command });
}
