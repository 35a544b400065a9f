/* sandbox_request: the user allows or denies a path, for the session or for good. */
#include "broker/task.h"
#include "config/config.h"
#include "config/save.h"
#include "policy/pattern.h"

const struct request_outcome request_outcomes[] = {
    { "allow-session", "Allow for session", .allows = true, .suits_hosts = true },
    { "deny-session", "Deny for session", .suits_hosts = true },
    { "allow-save", "Allow and save", .allows = true, .saves = true, .suits_hosts = true },
    { "deny-save", "Deny and save", .saves = true },
    { "edit-allow-save", "Edit, allow, save", .allows = true, .saves = true, .edits = true },
    { "edit-deny-save", "Edit, deny, save", .saves = true, .edits = true },
};
const size_t request_outcome_count = COUNT_OF(request_outcomes);

static enum level wanted_by(const struct task *task)
{
    return text_equal(value_string_at(task->attempt.arguments, "access"), "write") ? LEVEL_WRITE : LEVEL_READ;
}

int request_prepare(struct task *task, struct cordon_error *err)
{
    if (text_equal(value_string_at(task->attempt.arguments, "access"), "connect"))
        return host_request_prepare(task, err);
    if (!text_equal(value_string_at(task->attempt.arguments, "access"), level_name(wanted_by(task))))
        return error_set(err, CORDON_E_USAGE,
                         "sandbox_request: \"access\" has a bad value; give \"read\" or \"write\", or \"connect\"");
    return task_prepare_path(task, err);
}

static void audit(const struct task *task, const char *subject, const char *decision, const char *by)
{
    agent_audit(task->agent, (struct audit_entry){ .kind = "request",
                                                   .requested = level_name(wanted_by(task)),
                                                   .subject = subject,
                                                   .decision = decision,
                                                   .by = by });
}

static void conclude(struct task *task, const char *explanation)
{
    task_note(task, "you may not %s %s: %s.", level_name(wanted_by(task)), task->attempt.target, explanation);
    task_finish(task, true);
}

static void refuse(struct task *task, const char *by, const char *explanation)
{
    audit(task, task->attempt.target, "denied", by);
    conclude(task, explanation);
}

/* Allowing a read takes no writing away, and denying a write shows nothing. */
static struct rule_setting rule_for(enum level wanted, bool allows)
{
    struct rule_setting rule = { .source = allows ? "allowed for this session" : "denied for this session" };

    if (wanted == LEVEL_WRITE) {
        rule.level = allows ? LEVEL_WRITE : LEVEL_READ;
        rule.traits = allows ? 0 : TRAIT_WITHHOLDS;
    } else {
        rule.level = allows ? LEVEL_READ : LEVEL_HIDE;
        rule.traits = allows ? TRAIT_UNHIDES : 0;
    }
    return rule;
}

/* What the user typed may be a pattern. A mistake in it must not stop every later command. */
static const char *fault_of_edited(struct task *task, const struct rule_setting *rule, struct cordon_error *err)
{
    struct settings settings;
    struct policy *policy;
    const char *path;

    if (agent_policy(task->agent, &task->arena, rule->base, task->mode, &policy, err) < 0 ||
        config_resolve(policy, rule->text, &path, err) < 0)
        return err->message;
    bool allows = rule->level == LEVEL_WRITE || rule->traits & TRAIT_UNHIDES;
    const char *obstacle = allows ? vetting_of_opening(task->agent, &task->arena, path, rule->level, err) : NULL;
    if (obstacle)
        return obstacle;
    if (agent_settings(task->agent, &task->arena, rule->base, false, &settings, err) < 0 ||
        (rule_settings_add(&task->arena, &settings.rules, *rule) < 0 && error_no_memory(err)) ||
        config_make_policy(&task->arena, &settings, NULL, &policy, err) < 0)
        return err->message;
    return NULL;
}

/* Returns the file that has the rule now, or NULL. */
static const char *save(const struct task *task, struct rule_setting rule)
{
    const char *path = task->agent->family->settings.save_path;
    AUTO_TEXT struct text literal = { 0 };
    struct cordon_error err;

    if (rule.traits & TRAIT_APPROVED) {
        pattern_add_literal(&literal, rule.text);
        rule.text = text_string(&literal);
    }
    if (!path)
        agent_notify(task->agent, "no configuration file in use can take this rule, so it holds for this session only");
    else if (literal.failed ? error_no_memory(&err) : config_save_rule(path, &rule, &err) < 0)
        agent_notify(task->agent, "the rule holds for this session only: %s", err.message);
    else
        return path;
    return NULL;
}

static int remember(struct task *task, const struct request_outcome *outcome, const struct rule_setting *rule)
{
    struct family *family = task->agent->family;

    if (!outcome->allows) {
        /* The path is denied to this agent already. An edit may take more, and a parent or a grant may have had it. */
        agent_end_background_jobs(task->agent, !outcome->edits && !task->agent->parent);
        struct rule_setting refusal = { wanted_by(task), .text = arena_strdup(&family->arena, task->attempt.target) };
        if (!refusal.text || rule_settings_add(&family->arena, &family->refused, refusal) < 0)
            return -1;
    }
    return rule_settings_add(&family->arena, &family->decided, *rule);
}

const struct request_outcome *request_outcome_of(const json_t *answer)
{
    const char *choice = value_string_at(answer, "choice");
    const char *edited = value_string_at(answer, "path");

    for (size_t i = 0; choice && i < request_outcome_count; i++)
        if (text_equal(choice, request_outcomes[i].id) && (!request_outcomes[i].edits || (edited && *edited)))
            return &request_outcomes[i];
    return NULL;
}

static void on_decided(struct task *task, const struct decision *decision)
{
    const struct request_outcome *outcome = request_outcome_of(decision->answer);
    struct family *family = task->agent->family;
    struct cordon_error err;

    if (!outcome) {
        refuse(task, decision->by, decision->explanation);
        return;
    }
    struct rule_setting rule = rule_for(wanted_by(task), outcome->allows);
    rule.text =
        arena_strdup(&family->arena, outcome->edits ? value_string_at(decision->answer, "path") : task->attempt.target);
    rule.traits |= outcome->edits ? 0 : TRAIT_APPROVED;
    rule.base = family->workspace;

    const char *fault = rule.text && outcome->edits ? fault_of_edited(task, &rule, &err) : NULL;
    if (!fault && (!rule.text || remember(task, outcome, &rule) < 0))
        fault = "there is no memory left";
    if (fault) {
        agent_notify(task->agent, "the rule was not added: %s", fault);
        refuse(task, "policy", "the user's answer could not be used");
        return;
    }
    if (outcome->saves)
        family->decided.items[family->decided.count - 1].file = save(task, rule);
    audit(task, rule.text, outcome->id, "human");
    if (!outcome->allows) {
        conclude(task, decision->explanation);
        return;
    }
    text_printf(&task->text, "You may now %s ", level_name(wanted_by(task)));
    text_add_visible(&task->text, rule.text);
    text_add(&task->text, ". Retry only the call that failed.");
    task_finish(task, false);
}

static void request_path(struct task *task)
{
    const char *path = task->attempt.target;
    enum level wanted = wanted_by(task);
    struct cordon_error err;
    struct policy *policy;

    if (agent_policy(task->agent, &task->arena, task->attempt.cwd, task->mode, &policy, &err) < 0) {
        task_fail(task, &err);
        return;
    }
    struct verdict verdict = policy_decide(policy, path);
    if (verdict.level >= wanted) {
        text_printf(&task->text, "The sandbox lets you %s that path already.", level_name(wanted));
        task_finish(task, false);
        return;
    }
    const char *obstacle = task->agent->parent ? "a subagent cannot ask the user; tell your parent what you need"
                                               : vetting_of_opening(task->agent, &task->arena, path, wanted, &err);
    json_auto_t *question = obstacle ? NULL : question_for_path(wanted, path, verdict);
    if (obstacle)
        refuse(task, "policy", obstacle);
    else
        approval_ask_human(task, question, on_decided);
}

void request_run(struct task *task)
{
    if (task->host.port)
        host_request_run(task);
    else
        request_path(task);
}
