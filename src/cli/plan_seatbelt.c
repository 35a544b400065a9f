/* cordon plan --backend seatbelt. It tries nothing out, so it works on any host. */
#include "cli/cli.h"
#include "cli/plan_heading.h"
#include "config/config.h"
#include "plan/seatbelt.h"

static void add_json(struct text *out, const struct plan_heading *heading, const struct seatbelt_plan *plan)
{
    plan_heading_add_json(out, heading);
    text_add_json_field(out, "profile", plan->profile);
    text_add(out, ",\"parameters\":[");
    EACH(parameter, plan->parameters) {
        text_printf(out, "%s{\"name\":\"%s\"", parameter == plan->parameters.items ? "" : ",", parameter->name);
        text_add_json_field(out, "value", parameter->value);
        text_add(out, "}");
    }
    text_add(out, "]}\n");
}

static void add_text(struct text *out, const struct plan_heading *heading, const struct seatbelt_plan *plan)
{
    plan_heading_add_text(out, heading);
    text_add(out, "lost:       ");
    loss_add_names(out, plan->lost);
    text_printf(out, "\nnote:       %s\nprofile:\n%s\nparameters:\n", heading->note, plan->profile);
    EACH(parameter, plan->parameters) {
        text_printf(out, "  %s=", parameter->name);
        text_add_visible(out, parameter->value);
        text_add(out, "\n");
    }
}

int cli_plan_seatbelt(const struct invocation *invocation)
{
    AUTO_TEXT struct text out = { 0 };
    struct seatbelt_plan plan;
    struct cordon_error err;
    struct policy *policy;

    if (config_make_policy(invocation->arena, &invocation->settings, NULL, &policy, &err) < 0 ||
        seatbelt_plan_make(policy, &invocation->settings, &plan, &err) < 0)
        return cli_fail(&err);

    struct plan_heading heading = { policy,          BACKEND_SEATBELT, plan.lost, SEATBELT_TESTED,
                                    policy->network, policy->strict,   false };
    (invocation->json ? add_json : add_text)(&out, &heading, &plan);
    return cli_print(&out, 0);
}
