/* cordon run: launches the command, watches it, and tells how it went. */
#include <signal.h>
#include <unistd.h>

#include "base/fd.h"
#include "cli/cli.h"
#include "cli/notice.h"
#include "cli/report.h"

enum { EXIT_KILLED = 128 + SIGKILL };

struct run {
    const struct settings *settings;
    int report_fd;
    struct launch launch;
    struct outcome outcome;
};

static int check_command(const struct invocation *invocation, struct cordon_error *err)
{
    if (invocation->mistake.code) {
        *err = invocation->mistake;
        return -1;
    }
    if (invocation->shell_string && invocation->operands[0])
        return error_set(err, CORDON_E_USAGE, "-c takes one string, and '%s' follows it; quote the whole command",
                         invocation->operands[0]);
    if (!invocation->shell_string && !invocation->operands[0])
        return error_set(err, CORDON_E_USAGE,
                         "no command given; write `cordon run -- COMMAND` or `cordon run -c STRING`");
    return 0;
}

static int fail(const struct run *run, const struct cordon_error *err, int status)
{
    report_error(run->report_fd, err);
    cli_fail(err);
    return status;
}

static int see_through(struct run *run)
{
    struct watch_hooks hooks = { .context = run };
    struct outcome *outcome = &run->outcome;
    struct cordon_error err;

    if (report_start(run->report_fd, &run->launch.plan, &err) < 0)
        return cli_fail(&err);
    if (!run->settings->quiet)
        notice_new_losses(&run->launch.plan);
    launch_release(&run->launch);

    if (watch_run(&run->launch, &hooks, outcome, &err) < 0) {
        *outcome = (struct outcome){ .code = fail(run, &err, EXIT_KILLED), .signal = SIGKILL };
    } else if (outcome->exec_error) {
        program_explain(&run->launch.program, run->launch.plan.policy, outcome->exec_error, &err);
        outcome->code = fail(run, &err, err.code == CORDON_E_NOT_FOUND ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
    }
    if (report_exit(run->report_fd, outcome, &err) < 0)
        cli_fail(&err);
    return outcome->code;
}

int cli_run(struct invocation *invocation)
{
    struct run run = { .settings = &invocation->settings, .report_fd = -1 };
    struct command command = { invocation->shell_string ? NULL : invocation->operands, invocation->shell_string };
    struct cordon_error err;

    if (report_open(invocation->arena, run.settings, &run.report_fd, &err) < 0)
        return cli_fail(invocation->mistake.code ? &invocation->mistake : &err);
    AUTO_CLOSE int report_fd = run.report_fd;
    if (check_command(invocation, &err) < 0)
        return fail(&run, &err, EXIT_CORDON_FAILED);

    struct launch_request request = { run.settings, &command, report_fd, -1, NULL };
    int status = launch_start(invocation->arena, &request, &run.launch, &err) < 0 ? fail(&run, &err, EXIT_CORDON_FAILED)
                                                                                  : see_through(&run);
    launch_end(&run.launch);
    if (run.outcome.interrupted)
        watch_die_of_interrupt();
    return status;
}
