/* The two requests that a denial affords: one call in a wider mode, and one directory for the rest of the request. */
#include <fcntl.h>

#include "broker/task.h"

static void audit(const struct task *task, const char *decision, const char *by)
{
    const char *command = value_string_at(task->attempt.arguments, "command");

    agent_audit(task->agent, (struct audit_entry){ .kind = task->permissions ? "escalation" : "grant",
                                                   .requested = task->permissions ? task->permissions : "write",
                                                   .subject = command ? command : task->attempt.target,
                                                   .justification = task->justification,
                                                   .decision = decision,
                                                   .by = by });
}

static void refuse(struct task *task, const char *by, const char *explanation)
{
    audit(task, "denied", by);
    if (task->permissions)
        task_note(task, "the request for %s is refused, and nothing was run: %s.", task->permissions, explanation);
    else
        task_note(task, "writing in %s is not granted: %s.", task->attempt.target, explanation);
    task_finish(task, true);
}

static void on_escalation_decided(struct task *task, const struct decision *decision)
{
    if (!decision->allows) {
        refuse(task, decision->by, decision->explanation);
        return;
    }
    audit(task, "allowed", decision->by);
    task->is_escalated = settings_parse_mode(task->permissions, &task->mode);
    task->tool->run(task);
}

void escalation_begin(struct task *task)
{
    struct agent *agent = task->agent;
    struct record *record = ledger_find_attempt(&agent->ledger, &task->attempt, agent->host->now_ms());
    struct petition petition = { .record = record, .justification = task->justification };
    struct cordon_error err;
    const char *obstacle;
    bool is_mode = settings_parse_mode(task->permissions, &petition.mode) && petition.mode != MODE_READ_ONLY;

    if (!is_mode && record) {
        task_note(task, "nothing was run: sandbox_permissions must be \"workspace-write\" or \"danger-full-access\", "
                        "or be left out.");
        task_finish(task, true);
    } else if (is_mode && !mode_is_wider(petition.mode, task->mode)) {
        task_note(task, "sandbox_permissions was ignored, since the mode is %s already.", mode_name(task->mode));
        task->tool->run(task);
    } else if (!record) {
        audit(task, "ignored", "no denial");
        task_note(task,
                  "sandbox_permissions was ignored, and the call ran in %s mode. It counts only once, within ten "
                  "minutes after the sandbox has denied the very same call.",
                  mode_name(task->mode));
        task->tool->run(task);
    } else if (!task->justification) {
        task_note(
            task,
            "nothing was run: sandbox_permissions needs a justification of one sentence. Repeat the call with one.");
        task_finish(task, true);
    } else if ((obstacle = vetting_of_escalation(agent, &task->arena, task->attempt.target, &record->denials, &err))) {
        refuse(task, "policy", obstacle);
    } else {
        ledger_spend(record, NULL);
        approval_seek(task, &petition, on_escalation_decided);
    }
}

static void on_grant_decided(struct task *task, const struct decision *decision)
{
    struct cordon_error err;

    if (!decision->allows) {
        refuse(task, decision->by, decision->explanation);
        return;
    }
    audit(task, "allowed", decision->by);
    if (grants_add(task->agent, task->attempt.target, &err) < 0) {
        task_fail(task, &err);
        return;
    }
    text_add(&task->text, "You may now write in ");
    text_add_visible(&task->text, task->attempt.target);
    text_printf(&task->text, " %s. Retry the call that was denied, without sandbox_permissions.",
                task->agent->host->has_turns ? "until this request ends" : "for ten minutes");
    task_finish(task, false);
}

static const char *obstacle_to_grant(struct task *task, struct cordon_error *err)
{
    const char *directory = task->attempt.target;
    enum file_type type = file_type_at(AT_FDCWD, directory);

    if (task->agent->family->settings.backend == BACKEND_RUNNER)
        return "a custom runner takes no further directories";
    const char *obstacle = vetting_of_opening(task->agent, &task->arena, directory, LEVEL_WRITE, err);
    if (!obstacle && type != FILE_DIRECTORY && type != FILE_ABSENT)
        return "it is not a directory; name the directory that holds it";
    return obstacle ? obstacle : task->justification ? NULL : "the call needs a justification of one sentence";
}

/* A request that no approver could grant uses up no denial. */
void directory_grant_run(struct task *task)
{
    struct agent *agent = task->agent;
    const char *directory = task->attempt.target;
    struct cordon_error err;
    struct policy *policy;

    if (agent_policy(agent, &task->arena, task->attempt.cwd, task->mode, &policy, &err) < 0) {
        task_fail(task, &err);
        return;
    }
    enum level level = policy_decide(policy, directory).level;
    if (level == LEVEL_WRITE) {
        text_add(&task->text, "That directory is writable already. What is protected inside it stays so.");
        task_finish(task, false);
        return;
    }
    const char *obstacle = obstacle_to_grant(task, &err);
    struct record *record = ledger_find_subject(&agent->ledger, directory, agent->host->now_ms());
    if (obstacle) {
        refuse(task, "policy", obstacle);
    } else if (!record) {
        refuse(task, "no denial",
               "the sandbox has denied no write there in the last ten minutes, or that denial is used up. Try the "
               "operation first");
    } else {
        ledger_spend(record, directory);
        task->has_grants = true;
        approval_seek(
            task,
            &(struct petition){ record, directory, task->mode, task->justification, .shows_more = level == LEVEL_HIDE },
            on_grant_decided);
    }
}
