/* sandbox_request for a host: a grant if the call has a justification, and otherwise a request to the user. */
#include "broker/task.h"
#include "config/save.h"

int host_request_prepare(struct task *task, struct cordon_error *err)
{
    char text[TARGET_TEXT_BYTES];

    if (!targets_parse(value_string_at(task->attempt.arguments, "path"), &task->host))
        return error_set(err, CORDON_E_USAGE,
                         "sandbox_request: \"path\" has a bad value; for \"connect\" give one HOST:PORT, such as "
                         "example.org:443 or [::1]:5432");
    return (task->attempt.target = arena_strdup(&task->arena, target_format(&task->host, text))) ? 0
                                                                                                 : error_no_memory(err);
}

static void audit(const struct task *task, const char *decision, const char *by)
{
    agent_audit(task->agent, (struct audit_entry){ .kind = task->justification ? "grant" : "request",
                                                   .requested = "connect",
                                                   .subject = task->attempt.target,
                                                   .justification = task->justification,
                                                   .decision = decision,
                                                   .by = by });
}

static void conclude(struct task *task, const char *explanation)
{
    task_note(task, "you may not connect to %s: %s.", task->attempt.target, explanation);
    task_finish(task, true);
}

static void refuse(struct task *task, const char *by, const char *explanation)
{
    audit(task, "denied", by);
    conclude(task, explanation);
}

static void on_grant_decided(struct task *task, const struct decision *decision)
{
    struct cordon_error err;

    if (!decision->allows) {
        refuse(task, decision->by, decision->explanation);
        return;
    }
    /* The user may have denied it while the question was open. */
    const char *obstacle = vetting_of_host(task->agent, &task->host);
    if (obstacle) {
        refuse(task, "policy", obstacle);
        return;
    }
    audit(task, "allowed", decision->by);
    if (grants_add_host(task->agent, &task->host, &err) < 0) {
        task_fail(task, &err);
        return;
    }
    text_printf(&task->text,
                "You may now connect to %s %s. Retry the call that was denied, without sandbox_permissions.",
                task->attempt.target, task->agent->host->has_turns ? "until this request ends" : "for ten minutes");
    task_finish(task, false);
}

static void seek_grant(struct task *task)
{
    struct agent *agent = task->agent;
    struct record *record = ledger_find_subject(&agent->ledger, task->attempt.target, agent->host->now_ms());

    if (!record) {
        refuse(task, "no denial",
               "the sandbox has denied no connection to that host and port in the last ten minutes, or that denial is "
               "used up. Try the operation first");
        return;
    }
    AUTO_TEXT struct text described = { 0 };
    targets_describe(&described, &agent_config(agent)->hosts, &task->host);
    ledger_spend(record, task->attempt.target);
    task->has_grants = true;
    approval_seek(task,
                  &(struct petition){ .record = record,
                                      .mode = task->mode,
                                      .justification = task->justification,
                                      .host = task->attempt.target,
                                      .host_in_words = described.failed ? task->attempt.target : described.bytes },
                  on_grant_decided);
}

static void save(const struct task *task)
{
    const struct settings *settings = &task->agent->family->settings;
    struct cordon_error err;

    if (!settings->save_path)
        agent_notify(task->agent, "no configuration file in use can take this rule, so it holds for this session only");
    else if (config_save_host(settings->save_path, &task->host, &err) < 0)
        agent_notify(task->agent, "the rule holds for this session only: %s", err.message);
    else if (settings->has_network)
        agent_notify(task->agent, "the rule is saved in %s, but --net drops a file's hosts and ports; leave that out",
                     settings->save_path);
}

static void on_user_decided(struct task *task, const struct decision *decision)
{
    const struct request_outcome *outcome = request_outcome_of(decision->answer);
    struct family *family = task->agent->family;

    if (!outcome || !outcome->suits_hosts) {
        refuse(task, decision->by, decision->explanation);
        return;
    }
    if (targets_add(&family->arena, outcome->allows ? &family->allowed_hosts : &family->refused_hosts, &task->host) <
        0) {
        task_fail_for_memory(task);
        return;
    }
    if (outcome->saves)
        save(task);
    audit(task, outcome->id, "human");
    if (!outcome->allows) {
        agent_end_background_jobs(task->agent, true);
        conclude(task, decision->explanation);
        return;
    }
    text_printf(&task->text, "You may now connect to %s. Retry only the call that failed.", task->attempt.target);
    task_finish(task, false);
}

static void ask_user(struct task *task)
{
    json_auto_t *question = question_for_host(task->agent, &task->host);
    approval_ask_human(task, question, on_user_decided);
}

/* The user can be asked to keep what is only granted. A request that nobody could approve uses up no denial. */
void host_request_run(struct task *task)
{
    struct cordon_error err;
    struct settings settings;

    if (agent_settings(task->agent, &task->arena, task->attempt.cwd, task->justification, &settings, &err) < 0) {
        task_fail(task, &err);
        return;
    }
    if (settings_have_network(&settings) || hosts_allow(&settings.hosts, &task->host)) {
        text_add(&task->text, "The sandbox lets you connect there already.");
        task_finish(task, false);
        return;
    }
    const char *obstacle = task->agent->parent && !task->justification
                               ? "a subagent cannot ask the user; give a justification, or tell your parent"
                               : vetting_of_host_by_trial(task->agent, &task->arena, &task->host, &err);
    if (obstacle)
        refuse(task, "policy", obstacle);
    else if (task->justification)
        seek_grant(task);
    else
        ask_user(task);
}
