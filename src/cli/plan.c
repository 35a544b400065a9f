/* cordon plan: the rules, the back end and the losses of a run. It sets a sandbox up, but starts no program in it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/plan_heading.h"
#include "process/trial.h"

static void add_path(struct text *out, const struct rule *rule)
{
    text_add(out, rule->path);
    if (rule->pattern)
        text_printf(out, "%s%s", rule->path[1] ? "/" : "", rule->pattern);
}

void cli_add_rule(struct text *out, const struct rule *rule)
{
    AUTO_TEXT struct text raw = { 0 };

    add_path(&raw, rule);
    text_printf(&raw, " (%s%s)", rule->source, rule->type == FILE_ABSENT ? ", absent" : "");
    text_printf(out, "%-5s ", level_name(rule->level));
    text_add_visible(out, raw.failed ? "" : raw.bytes);
}

/* By path, with a directory's rules directly after its own. */
static int compare_rules(const void *left, const void *right)
{
    const unsigned char *a = (const unsigned char *)(*(const struct rule *const *)left)->path;
    const unsigned char *b = (const unsigned char *)(*(const struct rule *const *)right)->path;

    while (*a && *a == *b)
        a++, b++;
    return (*a == '/' ? 1 : *a) - (*b == '/' ? 1 : *b);
}

static bool is_in_force(const struct policy *policy, const struct rule *rule)
{
    return rule->pattern || policy_decide(policy, rule->path).rule == rule;
}

static void add_limits(struct text *out, const struct trial *trial, const struct limits *limits, bool as_json)
{
    const char *separator = "";

    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const char *means = trial->limit_means[limit];
        unsigned long long value = limits->values[limit];
        if (!value)
            continue;
        if (as_json)
            text_printf(out, "%s\"%s\":{\"value\":%llu,\"by\":\"%s\"}", separator, limit_name(limit), value, means);
        else
            text_printf(out, "\nlimit:      %s=%llu (%s)", limit_name(limit), value, means);
        separator = ",";
    }
}

static void add_item(struct text *out, const char *label, const char *text, bool is_first)
{
    if (label) {
        text_printf(out, "\n%-12s%s", label, text);
        return;
    }
    text_add(out, is_first ? "" : ",");
    text_add_json(out, text);
}

static void add_ports(struct text *out, const char *label, const port_list *ports)
{
    EACH(port, *ports)
        if (label)
            text_printf(out, "\n%-12s%u", label, *port);
        else
            text_printf(out, "%s%u", port == ports->items ? "" : ",", *port);
}

static void add_hosts(struct text *out, const struct hosts *hosts, bool as_json)
{
    char address[ADDRESS_TEXT_BYTES];
    char pinned[HOST_NAME_BYTES + ADDRESS_TEXT_BYTES];

    text_add(out, as_json ? ",\"allowHosts\":[" : "");
    EACH(rule, hosts->allowed)
        add_item(out, as_json ? NULL : "host:", rule->text, rule == hosts->allowed.items);
    text_add(out, as_json ? "],\"resolve\":[" : "");
    EACH(pin, hosts->pins) {
        snprintf(pinned, sizeof pinned, "%s=%s", pin->name, address_format(&pin->address, address));
        add_item(out, as_json ? NULL : "resolve:", pinned, pin == hosts->pins.items);
    }
    text_add(out, as_json ? "],\"allowPorts\":[" : "");
    add_ports(out, as_json ? NULL : "port:", &hosts->ports);
    text_add(out, as_json ? "],\"publish\":[" : "");
    add_ports(out, as_json ? NULL : "publish:", &hosts->published);
    text_add(out, as_json ? "]" : "");
}

static void add_json(struct text *out, const struct trial *plan, const struct settings *settings)
{
    const struct policy *policy = plan->policy;
    const char *separator = "";

    plan_heading_add_json(out, &(struct plan_heading){ policy, plan->backend, plan->lost, plan->note, policy->network,
                                                       policy->strict, plan->supervised });
    text_printf(out, ",\"landlockAbi\":%d", plan->landlock_abi);
    add_hosts(out, &policy->hosts, true);
    text_add(out, ",\"limits\":{");
    add_limits(out, plan, &settings->limits, true);
    text_add(out, "},\"sockets\":[");
    EACH(socket, policy->sockets) {
        text_add(out, socket == policy->sockets.items ? "" : ",");
        text_add_json(out, *socket);
    }
    text_add(out, "],\"files\":[");
    EACH(file, settings->files) {
        text_printf(out, "%s{\"format\":\"%s\",\"trusted\":%s", file == settings->files.items ? "" : ",",
                    file_format_name(file->format), file->is_trusted ? "true" : "false");
        text_add_json_field(out, "path", file->path);
        text_add(out, "}");
    }
    text_add(out, "],\"rules\":[");
    EACH(entry, policy->rules) {
        const struct rule *rule = *entry;
        if (!is_in_force(policy, rule))
            continue;
        text_printf(out, "%s{\"level\":\"%s\"", separator, level_name(rule->level));
        text_add_json_field(out, "path", rule->path);
        text_add_json_field(out, "pattern", rule->pattern);
        text_add_json_field(out, "source", rule->source);
        text_add_json_field(out, "file", rule->file);
        text_printf(out, ",\"exists\":%s}", rule->type == FILE_ABSENT ? "false" : "true");
        separator = ",";
    }
    text_add(out, "]}\n");
}

static void add_text(struct text *out, const struct trial *plan, const struct settings *settings)
{
    const struct policy *policy = plan->policy;

    text_printf(out, "back end:   %s\nsupervisor: %s\nmode:       %s\nnetwork:    %s\nworkspace:  ",
                backend_name(plan->backend), plan->supervised ? "on" : "off", mode_name(policy->mode),
                policy->network               ? "on"
                : policy->hosts.allowed.count ? "off, but for the hosts below"
                                              : "off");
    text_add_visible(out, policy->workspace);
    add_hosts(out, &policy->hosts, false);
    add_limits(out, plan, &settings->limits, false);
    EACH(socket, policy->sockets) {
        text_add(out, "\nsocket:     ");
        text_add_visible(out, *socket);
    }
    EACH(file, settings->files) {
        text_add(out, "\nconfig:     ");
        text_add_visible(out, file->path);
        text_printf(out, " (%s format%s)", file_format_name(file->format), file->is_trusted ? "" : ", not trusted");
    }
    text_printf(out, "\nlost:%s\n", plan->lost ? "" : "       nothing");
    loss_add_lines(out, plan->lost, plan->backend, "  ");
    if (plan->note)
        text_printf(out, "note:       %s\n", plan->note);
    text_add(out, "rules (the most specific wins):\n");
    EACH(rule, policy->rules) {
        if (!is_in_force(policy, *rule))
            continue;
        text_add(out, "  ");
        cli_add_rule(out, *rule);
        text_add(out, "\n");
    }
}

int cli_plan(struct invocation *invocation)
{
    AUTO_TEXT struct text out = { 0 };
    struct cordon_error err;
    struct trial trial;

    if (cli_load_config(invocation->arena, &invocation->settings, &err) < 0 ||
        cli_enter_checkout(&invocation->settings, &err) < 0)
        return cli_fail(&err);
    if (invocation->settings.backend == BACKEND_SEATBELT && invocation->settings.mode != MODE_FULL_ACCESS)
        return cli_plan_seatbelt(invocation);
    if (invocation->settings.backend == BACKEND_WINDOWS && invocation->settings.mode != MODE_FULL_ACCESS)
        return cli_plan_windows(invocation);
    if (trial_run(invocation->arena, &invocation->settings, &trial, &err) < 0)
        return cli_fail(&err);

    struct policy *policy = trial.policy;
    qsort(policy->rules.items, policy->rules.count, sizeof(const struct rule *), compare_rules);
    if (invocation->json)
        add_json(&out, &trial, &invocation->settings);
    else
        add_text(&out, &trial, &invocation->settings);
    return cli_print(&out, 0);
}
