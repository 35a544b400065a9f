/* The refusals that every back end has in common. */
#pragma once

#include "plan/loss.h"
#include "policy/policy.h"

struct audit {
    const struct policy *policy;
    const struct settings *settings;
    loss_set *lost;
    struct cordon_error *err;
};

/* For something that the user asked for. It names the loss, and fails but for --best-effort. */
int audit_cannot_enforce(const struct audit *audit, enum loss loss, const char *what, const char *why);
/* For a run without a supervisor. It fails in the same way if an option needs one. */
int audit_unsupervised(const struct audit *audit, const char *why);
/* Fails if the working directory is hidden. */
int audit_cwd(const struct audit *audit);
/* Fails if any of `needed` is lost, with a message that has the losses between its two parts. */
int audit_needs(const struct audit *audit, loss_set needed, const char *cause, const char *remedy);
/* The same for --require. It comes last. */
int audit_require(const struct audit *audit, const char *remedy);
