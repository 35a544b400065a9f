/* Holds a command to its limits. */
#include "process/limits/limiter.h"

int limiter_prepare(struct limiter *limiter, const struct settings *settings, struct plan *plan,
                    struct cordon_error *err)
{
    (void)plan;
    limiter->limits = settings->limits;
    return limits_are_set(&settings->limits)
               ? error_set(err, CORDON_E_UNSUPPORTED, "--limit is not built yet; leave it out")
               : 0;
}

int limiter_enter(const struct limiter *limiter)
{
    (void)limiter;
    return 0;
}

const char *limiter_culprit(const struct limiter *limiter, int status)
{
    (void)limiter, (void)status;
    return NULL;
}

void limiter_release(struct limiter *limiter)
{
    (void)limiter;
}
