/* Parses the flags of Codex's helper. */
#include <stddef.h>
#include <string.h>

#include "base/text.h"
#include "cli/codex/helper.h"

#define AT(name) .where = offsetof(struct helper_arguments, name)

static const char transparent[] =
    "would lead every connection to the SOCKS proxy, which cordon cannot do; drop it, and "
    "programs that heed the proxy variables will still get there";
static const char internal[] = "is for the second stage of Codex's own helper, which cordon does not have; drop it";

static const struct flag {
    const char *name;
    size_t where;
    bool has_value;
    const char *refusal;
} flags[] = {
    { "--sandbox-policy-cwd", AT(policy_cwd), .has_value = true },
    { "--command-cwd", AT(command_cwd), .has_value = true },
    { "--sandbox-policy", AT(sandbox_policy), .has_value = true },
    { "--permission-profile", AT(permission_profile), .has_value = true },
    { "--no-proc", AT(no_proc) },
    { "--inherit-pid-namespace", AT(inherit_pid_namespace) },
    { "--use-bwrap-sandbox", AT(use_bwrap_sandbox) },
    { "--use-legacy-landlock", AT(use_legacy_landlock) },
    { "--help", AT(help) },
    { "-h", AT(help) },
    { "--allow-network-for-proxy", AT(allow_network_for_proxy) },
    { "--managed-network", AT(managed_network), .has_value = true },
    { "--transparent-tcp", .refusal = transparent },
    { "--proxy-route-spec", .refusal = internal },
    { "--transparent-tcp-fd", .refusal = internal },
    { "--apply-seccomp-then-exec", .refusal = internal },
    { "--expected-cwd-identity", .refusal = internal },
    { "--inner-exe-fd", .refusal = internal },
    { "--pin-inner-helper-with-fallback", .refusal = internal },
    { "--verify-fd-mount", .refusal = internal },
};

static const struct flag *find_flag(const char *word, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (strncmp(flags[i].name, word, length) == 0 && !flags[i].name[length])
            return &flags[i];
    return NULL;
}

static bool is_flag(const char *word)
{
    return word && word[0] == '-' && word[1];
}

/* Takes one flag, and its value, off the front. */
static int take_flag(char ***cursor, struct helper_arguments *out, struct cordon_error *err)
{
    const char *word = *(*cursor)++;
    size_t length = strcspn(word, "=");
    const struct flag *flag = find_flag(word, length);
    const char *value = word[length] ? word + length + 1 : NULL;

    if (!flag)
        return error_set(err, CORDON_E_USAGE, "unknown flag '%.*s'; see `codex-linux-sandbox --help`", (int)length,
                         word);
    if (flag->refusal)
        return error_set(err, CORDON_E_UNSUPPORTED, "%s %s", flag->name, flag->refusal);
    if (value && !flag->has_value)
        return error_set(err, CORDON_E_USAGE, "%s takes no value; drop it", flag->name);
    if (!value && flag->has_value && **cursor && !is_flag(**cursor))
        value = *(*cursor)++;
    if (flag->has_value && (!value || !*value))
        return error_set(err, CORDON_E_USAGE, "%s needs a value; give one", flag->name);

    const char **field = (const char **)(void *)((char *)out + flag->where);
    if (*field)
        return error_set(err, CORDON_E_USAGE, "%s is given twice; keep one", flag->name);
    *field = value ? value : "";
    return 0;
}

int helper_parse(char **arguments, struct helper_arguments *out, struct cordon_error *err)
{
    *out = (struct helper_arguments){ 0 };
    while (is_flag(*arguments) && !text_equal(*arguments, "--") && !out->help)
        if (take_flag(&arguments, out, err) < 0)
            return -1;
    out->command = arguments + (*arguments && text_equal(*arguments, "--"));
    if (out->help)
        return 0;
    if (!out->policy_cwd)
        return error_set(err, CORDON_E_USAGE, "--sandbox-policy-cwd is missing; give the project's directory");
    if (!out->sandbox_policy == !out->permission_profile)
        return error_set(err, CORDON_E_USAGE,
                         "exactly one policy is needed; give either --permission-profile or --sandbox-policy");
    return 0;
}
