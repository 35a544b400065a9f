/* A denied connection that waits while its host is put to the approver. The command goes on, whatever the answer. */
#include "base/clock.h"
#include "broker/task.h"

enum { DEFAULT_PATIENCE_MS = 2 * 60 * 1000 };

bool held_is_offered(const struct agent *agent)
{
    return agent->family->settings.asks_on_connect && agent->host->can_ask_on_connect;
}

static void audit(const struct task *task, const char *decision, const char *by)
{
    char text[TARGET_TEXT_BYTES];

    agent_audit(task->agent, (struct audit_entry){ .kind = "grant",
                                                   .requested = "connect",
                                                   .subject = target_format(&task->host, text),
                                                   .decision = decision,
                                                   .by = by });
}

/* Otherwise the job has a grant, and so must end with that. */
static bool is_allowed_by_user(const struct task *task)
{
    return targets_include(&task->agent->family->allowed_hosts, &task->host);
}

static void release(struct task *task, bool allows)
{
    loop_remove(&task->held.deadline);
    task->held.is_waiting = false;
    if (!task->job)
        return;
    if (allows && !is_allowed_by_user(task)) {
        task->has_grants = true;
        job_mark(task->job);
    }
    job_answer(task->job, allows);
}

static void note_refusal(struct task *task, const char *explanation)
{
    struct held_refusal refusal = { task->host, arena_strdup(&task->arena, explanation) };
    struct held_refusal *kept = refusal.explanation ? LIST_ADD(&task->arena, task->held.refusals) : NULL;

    if (kept)
        *kept = refusal;
}

static bool shares_question(const struct task *task, const struct task *other)
{
    return other->held.is_waiting && targets_are_alike(&other->host, &task->host);
}

static void on_decided(struct task *task, const struct decision *decision)
{
    struct cordon_error err;
    const char *obstacle = decision->allows ? vetting_of_host(task->agent, &task->host) : NULL;

    audit(task, decision->allows && !obstacle ? "allowed" : "denied", obstacle ? "policy" : decision->by);
    if (decision->allows && !obstacle && grants_add_host(task->agent, &task->host, &err) < 0)
        obstacle = err.message;
    bool allows = decision->allows && !obstacle;
    for (struct task *other = task->agent->tasks; other; other = other->next) {
        if (!shares_question(task, other))
            continue;
        if (!allows)
            note_refusal(other, obstacle ? obstacle : decision->explanation);
        release(other, allows);
    }
}

static void give_up(struct task *task, const char *explanation)
{
    if (!task->held.is_waiting)
        return;
    if (!task_is_asking(task)) {
        release(task, false);
        return;
    }
    approval_withdraw(task);
    on_decided(task, &(struct decision){ .by = "no answer", .explanation = explanation });
}

void held_withdraw(struct task *task)
{
    give_up(task, "the call ended before an answer came");
}

void held_end_turn(struct agent *agent)
{
    for (struct task *task = agent->tasks; task; task = task->next) {
        give_up(task, "the user's request ended or changed before an answer came");
        task->held.is_from_earlier_turn = true;
    }
    agent->asked_count = 0;
}

static void on_deadline(void *task, short events)
{
    (void)events;
    give_up(task, "no answer came in time");
}

/* Without turns, a question counts for as long as a grant would. */
static bool may_ask_about(struct agent *agent, const struct target *target)
{
    int64_t now_ms = agent->host->now_ms();
    size_t kept = 0;

    for (size_t i = 0; i < agent->asked_count; i++)
        if (agent->host->has_turns || now_ms - agent->asked[i].when_ms < GRANT_LIFETIME_MS)
            agent->asked[kept++] = agent->asked[i];
    agent->asked_count = kept;
    for (size_t i = 0; i < agent->asked_count; i++)
        if (targets_are_alike(&agent->asked[i].target, target))
            return false;
    return agent->asked_count < MAX_HELD_QUESTIONS;
}

static void ask(struct task *task, const struct run_log *log, const struct denial *denial)
{
    struct agent *agent = task->agent;
    int64_t patience_ms = agent->family->settings.ask_on_connect_timeout_ms;
    struct record record = { .attempt = task->attempt,
                             .backend = log->backend,
                             .output = tail_string(&task->output),
                             .errors = tail_string(&task->errors),
                             .denials = { (struct denial *)denial, 1, 1 } };
    AUTO_TEXT struct text described = { 0 };

    task->held.deadline = (struct watcher){ -1, .ready = on_deadline, .context = task };
    task->held.deadline.deadline_ms = clock_now_ms() + (patience_ms ? patience_ms : DEFAULT_PATIENCE_MS);
    targets_describe(&described, &agent_config(agent)->hosts, &task->host);
    if (described.failed || loop_add(agent->host->loop, &task->held.deadline) < 0) {
        release(task, false);
        return;
    }
    agent->asked[agent->asked_count++] = (struct asked_host){ task->host, agent->host->now_ms() };
    approval_seek(task,
                  &(struct petition){ .record = &record,
                                      .mode = task->mode,
                                      .host = denial->grant,
                                      .host_in_words = described.bytes,
                                      .is_held = true },
                  on_decided);
}

static bool is_being_asked(const struct task *task)
{
    for (const struct task *other = task->agent->tasks; other; other = other->next)
        if (shares_question(task, other) && task_is_asking(other))
            return true;
    return false;
}

/* A job may be older than the approval that it needs. */
void held_begin(struct task *task, const struct run_log *log, const struct denial *denial)
{
    struct agent *agent = task->agent;
    AUTO_ARENA struct arena arena = { 0 };
    struct cordon_error err;

    if (task->held.is_waiting)
        return;
    task->held.is_waiting = true;
    bool is_eligible = targets_parse(denial->grant, &task->host) && !vetting_of_host(agent, &task->host);
    if (is_eligible && (is_allowed_by_user(task) || grants_have_host(agent, &task->host)))
        release(task, true);
    else if (is_eligible && is_being_asked(task))
        return;
    else if (is_eligible && !task->held.is_from_earlier_turn && held_is_offered(agent) &&
             may_ask_about(agent, &task->host) && !vetting_of_host_by_trial(agent, &arena, &task->host, &err))
        ask(task, log, denial);
    else
        release(task, false);
}

const char *held_refusal_of(const struct task *task, const struct denial *denial)
{
    struct target denied;

    EACH(refusal, task->held.refusals)
        if (denial->host && targets_parse(denial->grant, &denied) && targets_are_alike(&denied, &refusal->host))
            return refusal->explanation;
    return NULL;
}
