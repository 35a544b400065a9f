/* What `cordon plan` starts with for every back end. */
#include "cli/plan_heading.h"

void plan_heading_add_json(struct text *out, const struct plan_heading *heading)
{
    text_printf(out, "{\"backend\":\"%s\",\"mode\":\"%s\"", backend_name(heading->backend),
                mode_name(heading->policy->mode));
    text_add_json_field(out, "workspace", heading->policy->workspace);
    text_printf(out,
                ",\"network\":\"%s\",\"strict\":%s,\"supervisor\":%s,\"lost\":", heading->has_network ? "on" : "off",
                heading->is_strict ? "true" : "false", heading->is_supervised ? "true" : "false");
    loss_add_json(out, heading->lost);
    text_add(out, ",\"notes\":[");
    if (heading->note)
        text_add_json(out, heading->note);
    text_add(out, "]");
}

void plan_heading_add_text(struct text *out, const struct plan_heading *heading)
{
    text_printf(out, "back end:   %s\nmode:       %s\nnetwork:    %s\nworkspace:  ", backend_name(heading->backend),
                mode_name(heading->policy->mode), heading->has_network ? "on" : "off");
    text_add_visible(out, heading->policy->workspace);
    text_add(out, "\n");
}
