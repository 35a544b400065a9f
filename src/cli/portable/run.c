/* cordon run under a confiner: proves it, runs the command, and tells how it went. */
#include <unistd.h>

#include "base/store.h"
#include "broker/guess.h"
#include "cli/cli.h"
#include "cli/notice.h"
#include "cli/summary.h"
#include "config/config.h"
#include "config/places.h"
#include "process/lifeline.h"
#include "process/portable/confine.h"
#include "process/portable/proof.h"
#include "process/report.h"

struct run {
    struct settings settings;
    int report_fd;
    bool guesses; /* A server does that itself. */
    bool has_started;
    struct confinement confinement;
    struct outcome outcome;
    struct text errors;
};

static int fail(const struct run *run, const struct cordon_error *err, int status)
{
    report_error(run->report_fd, err);
    if (status != EXIT_CORDON_FAILED || run->report_fd < 0 || !run->settings.errors_to_report)
        cli_fail(err);
    return status;
}

static int announce(void *context, struct cordon_error *err)
{
    struct run *run = context;
    const struct policy *policy = run->confinement.policy;

    if (report_start(run->report_fd, confine_backend(policy), policy->mode, run->confinement.lost, err) < 0)
        return -1;
    run->has_started = true;
    EACH(warning, run->settings.warnings)
        report_config_warning(run->report_fd, *warning);
    if (!run->settings.quiet)
        notice_new_losses(confine_backend(policy), run->confinement.lost, false);
    return 0;
}

static denial_list guess(struct run *run)
{
    const struct policy *policy = run->confinement.policy;
    const char *errors = text_whole_string(&run->errors);
    denial_list denials = { 0 };

    if (confine_backend(policy) == BACKEND_WINDOWS)
        guess_writes(policy, errors, &denials);
    else
        guess_denials(policy, errors, true, &denials);
    EACH(denial, denials)
        denial->rule = denial->path ? policy_decide(policy, denial->path).rule : NULL;
    return denials;
}

static void conclude(struct run *run)
{
    denial_list denials = run->outcome.code ? guess(run) : (denial_list){ 0 };
    struct cordon_error failure = { 0 };
    AUTO_TEXT struct text lines = { 0 };

    EACH(denial, denials)
        report_denial(run->report_fd, denial, false, &failure);
    summary_add_guesses(&lines, &denials);
    summary_add_limit(&lines, run->outcome.limit);
    if (!run->settings.quiet)
        text_write(&lines, STDERR_FILENO);
    report_exit(run->report_fd, &run->outcome, false, &failure);
    if (failure.code)
        cli_fail(&failure);
}

/* Where only what exists can be guarded. No tree that is writable by default holds the configuration. */
static void make_own_directories(struct arena *arena, const struct settings *settings)
{
    const char *state = places_state_file(arena, ".");
    const char *config = settings->rules.count ? places_config_file(arena, ".") : NULL;

    if (state)
        store_make_parents(state);
    if (config)
        store_make_parents(config);
}

static int launch(struct arena *arena, struct run *run, const struct command *command, struct cordon_error *err)
{
    const struct settings *settings = &run->settings;
    bool confines = settings->mode != MODE_FULL_ACCESS;
    struct child_orders orders = {
        .command = command,
        .input_fd = -1,
        .lifeline_fd = settings->has_lifeline_fd ? settings->lifeline_fd : -1,
        .timeout_ms = settings->timeout_ms,
        .limits = &settings->limits,
        .errors = confines && run->guesses && (!settings->quiet || run->report_fd >= 0) ? &run->errors : NULL,
        .starting = announce,
        .context = run,
    };
    struct policy *policy;

    if (confines && !confiner.guards_absent_paths)
        make_own_directories(arena, settings);
    if (lifeline_keep(settings, err) < 0 || config_make_policy_to_run(arena, settings, NULL, &policy, err) < 0 ||
        confine_plan(policy, settings, &run->confinement, err) < 0 || proof_require(settings, err) < 0 ||
        config_make_environment(settings, policy, settings->inherited_env ? settings->inherited_env : environ,
                                confines && settings->wants_plain_errors, &orders.envp, err) < 0)
        return -1;
    return confine_run(&run->confinement, false, orders, &run->outcome, err);
}

static int see_through(struct arena *arena, struct run *run, const struct command *command)
{
    struct cordon_error err;

    if (cli_enter_checkout(&run->settings, &err) < 0)
        return fail(run, &err, EXIT_CORDON_FAILED);
    if (launch(arena, run, command, &err) < 0) {
        bool is_programs_fault = err.code == CORDON_E_NOT_FOUND || err.code == CORDON_E_NOT_EXECUTABLE;
        if (!is_programs_fault || (!run->has_started && announce(run, &err) < 0))
            return fail(run, &err, EXIT_CORDON_FAILED);
        run->outcome =
            (struct outcome){ .code = fail(run, &err,
                                           err.code == CORDON_E_NOT_FOUND ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE) };
    }
    conclude(run);
    return run->outcome.code;
}

static int carry_out(struct arena *arena, struct run *run, const struct command *command)
{
    int status = see_through(arena, run, command);

    text_free(&run->errors);
    cli_leave_checkout();
    child_pass_on_interrupt(&run->outcome);
    return status;
}

static int begin(struct arena *arena, const struct settings *settings, struct run *run, struct cordon_error *err)
{
    *run = (struct run){ *settings, .report_fd = -1 };
    if (report_open(arena, settings, &run->report_fd, err) < 0)
        return -1;
    run->settings.report_fd = run->report_fd;
    return 0;
}

int cli_run(struct invocation *invocation)
{
    struct command command = { .argv = invocation->shell_string ? NULL : invocation->operands,
                               invocation->shell_string };
    struct cordon_error err;
    struct run run;

    if (begin(invocation->arena, &invocation->settings, &run, &err) < 0)
        return cli_fail(invocation->mistake.code ? &invocation->mistake : &err);
    if (cli_check_command(invocation, &err) < 0 || cli_load_config(invocation->arena, &run.settings, &err) < 0)
        return fail(&run, &err, EXIT_CORDON_FAILED);
    run.guesses = true;
    return carry_out(invocation->arena, &run, &command);
}

int cli_run_job(struct arena *arena, const struct settings *settings, const struct command *command)
{
    struct cordon_error err;
    struct run run;

    return begin(arena, settings, &run, &err) < 0 ? cli_fail(&err) : carry_out(arena, &run, command);
}
