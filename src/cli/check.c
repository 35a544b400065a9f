/* cordon check: the policy's verdict on one access. */
#include <string.h>

#include "base/path.h"
#include "cli/cli.h"
#include "config/config.h"
#include "policy/grant.h"
#include "supervisor/denial.h"

static int check_operands(char **operands, struct cordon_error *err)
{
    if (operands[0] && operands[1] && !operands[2] &&
        (text_equal(operands[0], "read") || text_equal(operands[0], "write") || text_equal(operands[0], "connect")))
        return 0;
    return error_set(err, CORDON_E_USAGE,
                     "check takes an access and one path or host; write `cordon check read|write PATH` or "
                     "`cordon check connect HOST:PORT`");
}

/* It looks nothing up, so an allowed name may still be refused for its address. */
static int check_host(const struct invocation *invocation, const struct policy *policy)
{
    const char *typed = invocation->operands[1];
    AUTO_TEXT struct text out = { 0 };
    char host[ADDRESS_TEXT_BYTES];
    char whole[TARGET_TEXT_BYTES];
    struct cordon_error err;
    struct target target;

    if (!target_parse(typed, strlen(typed), 0, &target)) {
        error_format(&err, CORDON_E_USAGE, 0, "'%s' is not HOST:PORT; give one such as example.org:443", typed);
        return cli_fail(&err);
    }
    if (text_equal(target.name, "localhost") && !hosts_know_name(&policy->hosts, target.name))
        target = (struct target){ .address = loopbacks[0], .port = target.port };
    bool allowed = policy->network || hosts_allow(&policy->hosts, &target);
    const char *rule = policy->network ? "network on" : allowed ? "host allowed" : hosts_name_refusal(&policy->hosts);
    struct denial denial = { .op = DENIED_CONNECT, .grant = target_format(&target, whole) };
    if (invocation->json) {
        text_printf(&out, "{\"allowed\":%s,\"op\":\"connect\",\"host\":\"%s\",\"port\":%u", allowed ? "true" : "false",
                    target_host(&target, host), target.port);
        text_add_json_field(&out, "rule", rule);
        text_add_json_field(&out, "grant", allowed ? NULL : whole);
        text_add(&out, "}\n");
        return cli_print(&out, !allowed);
    }
    text_printf(&out, "%s: connect %s\nrule: %s\n", allowed ? "allowed" : "denied", whole, rule);
    if (!allowed) {
        denial_add_advice(&out, &denial);
        text_add(&out, "\n");
    }
    return cli_print(&out, !allowed);
}

static int check_path(const struct invocation *invocation, const struct policy *policy)
{
    enum level wanted = text_equal(invocation->operands[0], "read") ? LEVEL_READ : LEVEL_WRITE;
    AUTO_TEXT struct text out = { 0 };
    struct cordon_error err;
    const char *path;
    char buffer[PATH_MAX];

    if (config_resolve(policy, invocation->operands[1], &path, &err) < 0)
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

int cli_check(struct invocation *invocation)
{
    struct cordon_error err;
    struct policy *policy;

    if (check_operands(invocation->operands, &err) < 0 ||
        cli_load_config(invocation->arena, &invocation->settings, &err) < 0 ||
        cli_enter_checkout(&invocation->settings, &err) < 0 ||
        config_make_policy(invocation->arena, &invocation->settings, NULL, &policy, &err) < 0)
        return cli_fail(&err);
    return (text_equal(invocation->operands[0], "connect") ? check_host : check_path)(invocation, policy);
}
