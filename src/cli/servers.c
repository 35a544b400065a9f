/* cordon serve and cordon mcp. */
#include "cli/cli.h"
#include "rpc/server.h"

static int run_server(const struct protocol *protocol, const struct invocation *invocation)
{
    struct cordon_error err;
    int signal_number;

    if (server_run(protocol, &invocation->settings, &(struct runners){ cli_run_job, cli_checkout_job }, &signal_number,
                   &err) < 0)
        return cli_fail(&err);
    return signal_number ? 128 + signal_number : 0;
}

int cli_serve(struct invocation *invocation)
{
    return run_server(&serve_protocol, invocation);
}

int cli_mcp(struct invocation *invocation)
{
    return run_server(&mcp_protocol, invocation);
}
