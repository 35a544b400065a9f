/* Claude Code's shell prefix. */
#include "cli/cli.h"

int cli_claude_shell(char **arguments)
{
    (void)arguments;
    struct cordon_error err;

    error_format(&err, CORDON_E_UNSUPPORTED, 0, "this is not built yet; use `cordon run`");
    return cli_fail(&err);
}
