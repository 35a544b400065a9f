/* cordon under the name codex-linux-sandbox. */
#include "cli/cli.h"

int cli_codex(char **arguments)
{
    (void)arguments;
    struct cordon_error err;

    error_format(&err, CORDON_E_UNSUPPORTED, 0, "this is not built yet; use `cordon run`");
    return cli_fail(&err);
}
