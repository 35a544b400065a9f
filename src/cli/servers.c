/* cordon serve and cordon mcp. */

#include "cli/cli.h"
#include "rpc/server.h"
#include "system/system.h"

static int run_server(const struct protocol *protocol, struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    struct cordon_error err;
    char program[PATH_MAX];
    int signal_number;

    /* The agent starts this program again, outside the sandbox. */
    if (system_own_path(program) == 0 &&
        string_list_add(arena, &invocation->settings.guarded, arena_strdup(arena, program)) < 0) {
        (void)error_no_memory(&err);
        return cli_fail(&err);
    }
    if (server_run(protocol, &invocation->settings, &(struct runners){ cli_run_job, cli_checkout_job }, &signal_number,
                   &err) < 0)
        return cli_fail(&err);
    return signal_number ? EXIT_SIGNALLED + signal_number : 0;
}

int cli_serve(struct invocation *invocation)
{
    return run_server(&serve_protocol, invocation);
}

int cli_mcp(struct invocation *invocation)
{
    return run_server(&mcp_protocol, invocation);
}
