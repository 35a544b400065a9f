/* The refusals that every back end has in common. */
#include "plan/audit.h"

#include "policy/grant.h"

int audit_cannot_enforce(const struct audit *audit, enum loss loss, const char *what, const char *why)
{
    *audit->lost |= LOSS_BIT(loss);
    if (audit->settings->best_effort)
        return 0;
    return error_set(audit->err, CORDON_E_UNENFORCEABLE, "%s cannot be enforced: %s%s", what, why,
                     audit->settings->codex.is_helper ? "" : "; or pass --best-effort to run anyway");
}

int audit_unsupervised(const struct audit *audit, const char *why)
{
    const struct settings *settings = audit->settings;
    const char *option = settings->ask           ? "--ask"
                         : settings->ask_command ? "--ask-command"
                         : settings->watch_reads ? "--watch-reads"
                                                 : NULL;

    return option ? audit_cannot_enforce(audit, LOSS_DENIAL_RECORDS, option, why) : 0;
}

int audit_cwd(const struct audit *audit)
{
    const struct policy *policy = audit->policy;
    struct verdict verdict = policy_decide(policy, policy->cwd);
    AUTO_TEXT struct text advice = { 0 };

    if (verdict.level != LEVEL_HIDE)
        return 0;
    if (audit->settings->codex.is_helper)
        return error_set(audit->err, CORDON_E_CWD_NOT_ALLOWED,
                         "the policy hides the working directory %s; change directory, or let the policy read it",
                         policy->cwd);
    grant_add_advice(&advice, LEVEL_READ, verdict.rule, policy->cwd);
    return error_set(audit->err, CORDON_E_CWD_NOT_ALLOWED,
                     "the working directory %s is hidden (%s); change directory, or %s", policy->cwd,
                     verdict.rule->source, advice.failed ? "allow it" : advice.bytes);
}

int audit_needs(const struct audit *audit, loss_set needed, const char *cause, const char *remedy)
{
    AUTO_TEXT struct text names = { 0 };

    if (!(*audit->lost & needed))
        return 0;
    loss_add_names(&names, *audit->lost & needed);
    return error_set(audit->err, CORDON_E_LOST, "%s this run would lack: %s; %s", cause,
                     names.failed ? "protections" : names.bytes, remedy);
}

int audit_require(const struct audit *audit, const char *remedy)
{
    return audit_needs(audit, audit->settings->require ? ~0U : 0, "--require was given and", remedy);
}
