/* cordon run: launches the command, watches it, and tells how it went. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "cli/cli.h"
#include "cli/codex/helper.h"
#include "cli/linux/ask.h"
#include "cli/notice.h"
#include "cli/summary.h"
#include "process/linux/waiter.h"
#include "process/linux/watch.h"
#include "process/report.h"
#include "supervisor/roster.h"

struct run {
    struct settings settings;
    int report_fd, waiter_fd;
    struct cordon_error report_failure;
    struct terminal terminal;
    struct launch launch;
    struct supervisor *supervisor; /* Started at the first trapped call, or with the gateway. */
    struct outcome outcome;
    size_t warnings_told;
};

static int fail(struct run *run, const struct cordon_error *err, int status)
{
    terminal_close(&run->terminal);
    report_error(run->report_fd, err);
    if (status != EXIT_CORDON_FAILED || run->report_fd < 0 || !run->settings.errors_to_report)
        cli_fail(err);
    return run->settings.codex.is_helper && status != EXIT_KILLED ? EXIT_HELPER_FAILED : status;
}

static void record(void *context, const struct denial *denial, bool granted)
{
    struct run *run = context;
    report_denial(run->report_fd, denial, granted, &run->report_failure);
}

static enum answer ask(void *context, const struct denial *denial)
{
    struct run *run = context;

    if (run->settings.ask_fd)
        return ask_server(run->settings.ask_fd, denial);
    return run->settings.ask ? ask_on_terminal(&run->terminal, denial) : ask_program(run->settings.ask_command, denial);
}

static int supervise(void *context, struct cordon_error *err)
{
    struct run *run = context;
    struct launch *launch = &run->launch;
    struct supervisor_setup setup = {
        .plan = &launch->plan,
        .inherited = &launch->inherited,
        .openings = &launch->sandbox.openings,
        .listener_fd = launch->sandbox.listener_fd,
        .network_fd = launch_network(launch),
        .root_fd = launch->sandbox.root_fd,
        .roster_fd = launch->session.roster_fd,
        .asks_only_of_hosts = run->settings.ask_fd,
        .context = run,
        .record = record,
        .ask = run->settings.ask || run->settings.ask_command || run->settings.ask_fd ? ask : NULL,
    };
    return run->supervisor ? 0 : supervisor_start(&setup, &run->supervisor, err);
}

static int open_gateway(struct run *run, struct cordon_error *err)
{
    if (!run->launch.plan.opens_gateway)
        return 0;
    return supervise(run, err) < 0 ? -1 : supervisor_open_gateway(run->supervisor, err);
}

/* The command's own terminal sends it SIGWINCH. */
static bool pass_on_resize(void *context, int signal_number)
{
    struct run *run = context;

    if (signal_number == SIGWINCH)
        terminal_copy_size(&run->terminal);
    return signal_number == SIGWINCH;
}

static void suspend(void *context, bool stopping)
{
    struct run *run = context;
    terminal_suspend(&run->terminal, stopping);
}

static void tell_waiter(void *context, int signal_number)
{
    struct run *run = context;
    waiter_tell_stopped(run->waiter_fd, signal_number);
}

/* The report and the caller's streams end with the command, so what its jobs are denied is told to nobody. */
static void let_caller_go(struct run *run)
{
    AUTO_CLOSE int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);

    fd_close(&run->report_fd);
    dup2(nothing, STDERR_FILENO);
    if (run->waiter_fd >= 0) {
        if (run->settings.has_lifeline_fd)
            close(run->settings.lifeline_fd);
        waiter_dismiss(run->waiter_fd, run->outcome.code, run->outcome.interrupted);
    }
}

static void leave_warnings(void *context)
{
    struct run *run = context;

    if (!run->supervisor)
        return;
    const risky_configs *found = &supervisor_finish(run->supervisor)->risky_configs;
    while (run->warnings_told < found->count)
        roster_leave_warning(run->launch.session.roster_fd, &found->items[run->warnings_told++]);
    supervisor_resume(run->supervisor);
}

static void stay_for_jobs(struct run *run)
{
    if (run->supervisor)
        supervisor_resume(run->supervisor);
    watch_jobs(&run->launch, &(struct watch_hooks){ run, .supervise = supervise, .tick = leave_warnings },
               run->terminal.master);
    if (run->supervisor)
        supervisor_drain(run->supervisor, 0, run->launch.session.tenure_fd);
}

static void conclude(struct run *run, const struct supervisor_findings *findings)
{
    AUTO_TEXT struct text lines = { 0 };
    AUTO_ARENA struct arena arena = { 0 };
    risky_configs warnings = findings->risky_configs;

    run->warnings_told = warnings.capacity = warnings.count;
    if (run->launch.session.roster_fd >= 0 && (!run->settings.quiet || run->report_fd >= 0))
        roster_take_warnings(run->launch.session.roster_fd, &arena, &warnings);
    if (run->outcome.code != 0)
        summary_add_denials(&lines, findings);
    summary_add_limit(&lines, run->outcome.limit);
    EACH(risky, warnings) {
        summary_add_risky_config(&lines, risky);
        report_risky_config(run->report_fd, risky);
    }
    if (!run->settings.quiet)
        text_write(&lines, STDERR_FILENO);
    report_exit(run->report_fd, &run->outcome, findings->more_denials, &run->report_failure);
    if (run->report_failure.code)
        cli_fail(&run->report_failure);
}

static int see_through(struct run *run)
{
    static const struct supervisor_findings nothing;
    bool has_terminal = run->terminal.real >= 0;
    struct watch_hooks hooks = { run,
                                 supervise,
                                 has_terminal ? pass_on_resize : NULL,
                                 has_terminal ? suspend : NULL,
                                 run->waiter_fd >= 0 ? tell_waiter : NULL,
                                 NULL };
    const struct plan *plan = &run->launch.plan;
    struct outcome *outcome = &run->outcome;
    struct cordon_error err;

    if (open_gateway(run, &err) < 0 || (has_terminal && terminal_start_relay(&run->terminal, &err) < 0) ||
        report_start(run->report_fd, plan->backend, plan->policy->mode, plan->lost, &err) < 0)
        return fail(run, &err, EXIT_CORDON_FAILED);
    EACH(warning, run->settings.warnings)
        report_config_warning(run->report_fd, *warning);
    /* Codex's helper shares its standard error with the command, so only a person is told. */
    if (run->settings.codex.is_helper ? isatty(STDERR_FILENO) : !run->settings.quiet)
        notice_new_losses(plan->backend, plan->lost, plan->host.is_nested);
    launch_release(&run->launch);

    int64_t deadline_ms = run->settings.timeout_ms ? clock_now_ms() + run->settings.timeout_ms : 0;
    int result = watch_run(&run->launch, &hooks, outcome, &err);
    terminal_close(&run->terminal);
    if (run->supervisor && !outcome->lingers)
        supervisor_drain(run->supervisor,
                         result < 0 || outcome->signal || outcome->timed_out ? clock_now_ms() : deadline_ms,
                         run->launch.orders.lifelines[LIFELINE_CALLER]);
    const struct supervisor_findings *findings = run->supervisor ? supervisor_finish(run->supervisor) : &nothing;
    if (result < 0) {
        *outcome = (struct outcome){ .code = fail(run, &err, EXIT_KILLED), .signal = SIGKILL };
    } else if (outcome->exec_error) {
        program_explain(&run->launch.program, run->launch.plan.policy, outcome->exec_error, &err);
        outcome->code = fail(run, &err, err.code == CORDON_E_NOT_FOUND ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
    }
    conclude(run, findings);
    if (outcome->lingers || launch_may_end_late(&run->launch))
        let_caller_go(run);
    if (outcome->lingers)
        stay_for_jobs(run);
    return outcome->code;
}

static int prepare_asking(struct arena *arena, struct run *run, struct cordon_error *err)
{
    struct settings *settings = &run->settings;

    if (settings->ask_command)
        return ask_find_program(arena, settings, err);
    return settings->ask ? terminal_open(arena, true, &run->terminal, err) : 0;
}

/* The supervisor's threads may refer to it until the process exits. */
static struct run only_run;

static int begin(struct arena *arena, const struct settings *settings, struct cordon_error *err)
{
    only_run.settings = *settings;
    only_run.report_fd = only_run.waiter_fd = -1;
    only_run.terminal.real = only_run.terminal.master = only_run.terminal.slave = -1;
    if (report_open(arena, &only_run.settings, &only_run.report_fd, err) < 0)
        return -1;
    only_run.settings.report_fd = only_run.report_fd;
    return 0;
}

static int carry_out(struct arena *arena, const struct command *command)
{
    struct cordon_error err;
    const struct relayed_pipe *pipes = only_run.terminal.pipes;
    int relay_fds[RELAY_FD_COUNT] = { pipes[0].from, pipes[0].to, pipes[1].from, pipes[1].to };
    /* A terminal replaces descriptors, and a lifeline is kept from the command. */
    bool is_unchanged = only_run.waiter_fd >= 0 && only_run.terminal.slave < 0 && !only_run.settings.has_lifeline_fd;
    struct launch_request request = {
        .settings = &only_run.settings,
        .command = command,
        .report_fd = only_run.report_fd,
        .terminal_fd = only_run.terminal.slave,
        .relay_fds = only_run.terminal.slave < 0 ? NULL : relay_fds,
        .waiter_fd = only_run.waiter_fd < 0 ? NULL : &only_run.waiter_fd,
        .inherited = is_unchanged ? &only_run.terminal.inherited : NULL,
        .private_terminal = only_run.terminal.real_path,
    };
    int status = launch_start(arena, &request, &only_run.launch, &err) < 0 ? fail(&only_run, &err, EXIT_CORDON_FAILED)
                                                                           : see_through(&only_run);
    launch_end(&only_run.launch);
    cli_leave_checkout();
    watch_pass_on_interrupt(only_run.outcome.signal == SIGINT && only_run.terminal.relayed_interrupt,
                            only_run.outcome.interrupted);
    if (only_run.supervisor)
        *arena = (struct arena){ 0 }; /* Likewise, so it is not freed. */
    return status;
}

struct errand {
    struct arena *arena;
    const struct command *command;
};

static int carry_out_behind_waiter(void *context, int link)
{
    const struct errand *errand = context;

    only_run.waiter_fd = link;
    return carry_out(errand->arena, errand->command);
}

static int carry_out_in_session(struct arena *arena, const struct command *command)
{
    struct cordon_error err;

    only_run.settings.may_linger = true;
    if (terminal_open(arena, false, &only_run.terminal, &err) == 0)
        waiter_start(&only_run.terminal, only_run.report_fd, carry_out_behind_waiter,
                     &(struct errand){ arena, command }, &err);
    return fail(&only_run, &err, EXIT_CORDON_FAILED);
}

int cli_run(struct invocation *invocation)
{
    struct command command = { .argv = invocation->shell_string ? NULL : invocation->operands,
                               invocation->shell_string };
    struct arena *arena = invocation->arena;
    struct cordon_error err;

    if (begin(arena, &invocation->settings, &err) < 0)
        return cli_fail(invocation->mistake.code ? &invocation->mistake : &err);
    if (cli_check_command(invocation, &err) < 0 || cli_load_config(arena, &only_run.settings, &err) < 0 ||
        cli_enter_checkout(&only_run.settings, &err) < 0 || prepare_asking(arena, &only_run, &err) < 0)
        return fail(&only_run, &err, EXIT_CORDON_FAILED);
    return only_run.settings.session.holder ? carry_out_in_session(arena, &command) : carry_out(arena, &command);
}

int cli_run_job(struct arena *arena, const struct settings *settings, const struct command *command)
{
    struct cordon_error err;

    if (begin(arena, settings, &err) < 0)
        return cli_fail(&err);
    return cli_enter_checkout(&only_run.settings, &err) < 0 ? fail(&only_run, &err, EXIT_CORDON_FAILED)
                                                            : carry_out(arena, command);
}
