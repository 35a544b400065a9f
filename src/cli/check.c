/* cordon check: the policy's verdict on one access. */
#include "base/path.h"
#include "cli/cli.h"
#include "config/config.h"
#include "policy/grant.h"

static int parse_operands(char **operands, enum level *wanted, struct cordon_error *err)
{
    if (!operands[0] || !operands[1] || operands[2] ||
        !(text_equal(operands[0], "read") || text_equal(operands[0], "write")))
        return error_set(err, CORDON_E_USAGE,
                         "check takes an access and one path; write `cordon check read|write PATH`");
    *wanted = text_equal(operands[0], "read") ? LEVEL_READ : LEVEL_WRITE;
    return 0;
}

int cli_check(struct invocation *invocation)
{
    AUTO_TEXT struct text out = { 0 };
    struct cordon_error err;
    struct policy *policy;
    enum level wanted;
    const char *path;
    char buffer[PATH_MAX];

    if (parse_operands(invocation->operands, &wanted, &err) < 0 ||
        cli_load_config(invocation->arena, &invocation->settings, &err) < 0 ||
        cli_enter_checkout(&invocation->settings, &err) < 0 ||
        config_make_policy(invocation->arena, &invocation->settings, NULL, &policy, &err) < 0 ||
        config_resolve(policy, invocation->operands[1], &path, &err) < 0)
        return cli_fail(&err);

    struct verdict verdict = policy_decide(policy, path);
    bool allowed = verdict.level >= wanted;
    const char *grant = !allowed && grant_for(policy, path, verdict.rule, buffer) ? buffer : NULL;
    if (invocation->json) {
        text_printf(&out, "{\"allowed\":%s,\"op\":\"%s\"", allowed ? "true" : "false", level_name(wanted));
        text_add_json_field(&out, "path", path);
        text_add_json_field(&out, "rule", verdict.rule->source);
        text_add_json_field(&out, "file", verdict.rule->file);
        text_add_json_field(&out, "grant", grant);
        text_add(&out, "}\n");
        return cli_print(&out, !allowed);
    }
    text_printf(&out, "%s: %s ", allowed ? "allowed" : "denied", level_name(wanted));
    text_add_visible(&out, path);
    text_add(&out, "\nrule: ");
    cli_add_rule(&out, verdict.rule);
    if (!allowed) {
        text_add(&out, "\n");
        grant_add_advice(&out, wanted, verdict.rule, grant);
    }
    text_add(&out, "\n");
    return cli_print(&out, !allowed);
}
