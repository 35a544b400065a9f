/* cordon plan --backend windows. It tries nothing out, so it works on any host. */
#include "cli/cli.h"
#include "cli/plan_heading.h"
#include "config/config.h"
#include "plan/windows.h"

static void add_json(struct text *out, const struct plan_heading *heading, const struct windows_plan *plan)
{
    char sid[MARK_SID_TEXT_BYTES];

    plan_heading_add_json(out, heading);
    text_add(out, ",\"marks\":[");
    EACH(mark, plan->marks) {
        text_printf(out, "%s{\"kind\":\"%s\"", mark == plan->marks.items ? "" : ",", mark_kind_name(mark->kind));
        text_add_json_field(out, "path", mark->path);
        text_add_json_field(out, "source", mark->source);
        text_printf(out, ",\"sid\":\"%s\"}", mark_sid_text(mark, sid));
    }
    text_add(out, "]}\n");
}

static void add_text(struct text *out, const struct plan_heading *heading, const struct windows_plan *plan)
{
    plan_heading_add_text(out, heading);
    text_add(out, "lost:\n");
    loss_add_lines(out, plan->lost, BACKEND_WINDOWS, "  ");
    text_printf(out, "note:       %s\nmarks:%s\n", heading->note, plan->marks.count ? "" : "      none");
    EACH(mark, plan->marks) {
        text_printf(out, "  %-5s ", mark_kind_name(mark->kind));
        text_add_visible(out, mark->path);
        text_add(out, " (");
        text_add_visible(out, mark->source);
        text_add(out, ")\n");
    }
}

int cli_plan_windows(const struct invocation *invocation)
{
    AUTO_TEXT struct text out = { 0 };
    struct windows_plan plan;
    struct cordon_error err;
    struct policy *policy;

    if (config_make_policy(invocation->arena, &invocation->settings, NULL, &policy, &err) < 0 ||
        windows_plan_make(policy, &invocation->settings, &plan, &err) < 0)
        return cli_fail(&err);

    struct plan_heading heading = { policy, BACKEND_WINDOWS, plan.lost, windows_tested, .has_network = true };
    (invocation->json ? add_json : add_text)(&out, &heading, &plan);
    return cli_print(&out, 0);
}
