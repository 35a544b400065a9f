/* What `cordon plan` starts with for every back end. */
#pragma once

#include "plan/loss.h"
#include "policy/policy.h"

struct plan_heading {
    const struct policy *policy;
    enum backend_id backend;
    loss_set lost;
    const char *note; /* Or NULL. */
    bool has_network, is_strict, is_supervised;
};

/* Leaves the object open. */
void plan_heading_add_json(struct text *out, const struct plan_heading *heading);
/* Up to the workspace, for the back ends of other systems. They have no supervisor and no hosts to list. */
void plan_heading_add_text(struct text *out, const struct plan_heading *heading);
