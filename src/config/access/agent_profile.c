/* Devices, and what a whole agent needs. */
#include "config/access/access.h"

#include "config/builder.h"

int agent_profile_settle(struct arena *arena, struct settings *settings, struct cordon_error *err)
{
    (void)arena;
    return settings->agent ? error_set(err, CORDON_E_UNSUPPORTED, "--agent is not built yet; leave it out") : 0;
}

int agent_profile_add(struct builder *builder)
{
    (void)builder;
    return 0;
}
