/* cordon caches. */
#include "cli/cli.h"

int cli_caches(struct invocation *invocation)
{
    struct cordon_error err;

    (void)invocation;
    error_format(&err, CORDON_E_UNSUPPORTED, 0, "this is not built yet; use `cordon run`");
    return cli_fail(&err);
}
