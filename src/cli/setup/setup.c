/* cordon setup. */
#include "cli/cli.h"

int cli_setup(struct invocation *invocation)
{
    (void)invocation;
    struct cordon_error err;

    error_format(&err, CORDON_E_UNSUPPORTED, 0, "this is not built yet; use `cordon run`");
    return cli_fail(&err);
}
