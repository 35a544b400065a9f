/* Gets a decision from whoever the approval mode names. Whatever goes wrong is a refusal. */
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "broker/redact.h"
#include "broker/task.h"

enum { MAX_VERDICT_BYTES = 64 * 1024 };

static const char not_approved[] = "it was not approved";

enum approval_mode approval_mode_of(const struct agent *agent)
{
    enum approval_mode mode = agent->family->settings.approval_mode;
    return mode == APPROVAL_AUTO_REVIEW && !agent->host->has_turns ? APPROVAL_HUMAN : mode;
}

static void end_attempt(struct task *task)
{
    struct approval *approval = &task->approval;

    if (approval->reviewer)
        job_abandon(approval->reviewer);
    approval->reviewer = NULL;
    task->agent->host->withdraw(task->client);
    loop_remove(&approval->deadline);
    text_free(&approval->verdict);
}

void approval_withdraw(struct task *task)
{
    end_attempt(task);
    text_free(&task->approval.prompt);
    task->approval = (struct approval){ 0 };
}

static void decide(struct task *task, struct decision decision)
{
    void (*then)(struct task *, const struct decision *) = task->approval.then;

    approval_withdraw(task);
    then(task, &decision);
}

static void refuse(struct task *task, const char *by, const char *explanation)
{
    decide(task, (struct decision){ .by = by, .explanation = explanation });
}

void approval_reject(struct task *task)
{
    refuse(task, "reject-all",
           "the sandbox is in reject-all mode. Go on with what you can do, and do not try to get round it");
}

void approval_ask_human(struct task *task, json_t *question, void (*then)(struct task *, const struct decision *))
{
    const struct broker_host *host = task->agent->host;

    task->approval = (struct approval){ .then = then, .state = WAITING_FOR_HUMAN };
    if (task->agent->family->rejects_all)
        approval_reject(task);
    else if (!host->has_human || !question)
        refuse(task, "nobody to ask", "it needs the user's approval, and there is no way to ask for that");
    else
        host->ask(task->client, ASK_HUMAN, question);
}

static void take_verdict(struct task *task, const char *answer, size_t length)
{
    AUTO_TEXT struct text reason = { 0 };
    bool allows = review_allows(answer, length, &reason);

    if (!allows)
        agent_notify(task->agent, "the reviewer denied a request: %s", text_string(&reason));
    decide(task, (struct decision){ allows, "reviewer", not_approved, NULL });
}

static void ask_model(struct task *task, const char *model);

/* The one second attempt is on the agent's own model, which only a harness can reach. */
static void fall_back(struct task *task, const char *problem)
{
    bool has_second_try = !task->approval.is_fallback && task->agent->host->has_reviewer;

    agent_notify(task->agent, "the reviewer %s; %s", problem,
                 has_second_try ? "trying the agent's own model" : "the request is denied");
    if (!has_second_try) {
        refuse(task, "reviewer unavailable", not_approved);
        return;
    }
    end_attempt(task);
    task->approval.is_fallback = true;
    ask_model(task, NULL);
}

static void on_deadline(void *task, short events)
{
    (void)events;
    fall_back(task, "gave no answer in time");
}

static int64_t timeout_of(const struct task *task)
{
    int64_t timeout_ms = task->agent->family->settings.review.timeout_ms;
    return timeout_ms ? timeout_ms : DEFAULT_REVIEW_TIMEOUT_MS;
}

static bool start_deadline(struct task *task)
{
    struct watcher *deadline = &task->approval.deadline;

    *deadline =
        (struct watcher){ -1, .deadline_ms = clock_now_ms() + timeout_of(task), .ready = on_deadline, .context = task };
    return loop_add(task->agent->host->loop, deadline) == 0;
}

static void ask_model(struct task *task, const char *model)
{
    const char *level = task->agent->family->settings.review.thinking_level;
    json_auto_t *question =
        json_pack("{ss so ss ss sI}", "system", review_instructions, "prompt", value_from_text(&task->approval.prompt),
                  "model", model ? model : "CURRENT", "thinkingLevel", level ? level : "CURRENT", "timeoutMs",
                  (json_int_t)timeout_of(task));

    task->approval.state = WAITING_FOR_MODEL;
    if (question && start_deadline(task))
        task->agent->host->ask(task->client, ASK_REVIEWER, question);
    else
        refuse(task, "reviewer unavailable", not_approved);
}

static void on_reviewer_output(void *context, int stream, const char *bytes, size_t length)
{
    struct text *verdict = &((struct task *)context)->approval.verdict;

    if (stream == STDOUT_FILENO && verdict->length + length > MAX_VERDICT_BYTES)
        verdict->failed = true;
    else if (stream == STDOUT_FILENO)
        text_append(verdict, bytes, length);
}

static void on_reviewer_ended(void *context, struct run_log *log)
{
    struct task *task = context;
    const struct text *verdict = &task->approval.verdict;
    AUTO_TEXT struct text problem = { 0 };

    task->approval.reviewer = NULL;
    if (log->code == 0) {
        take_verdict(task, text_string(verdict), verdict->failed ? 0 : verdict->length);
        return;
    }
    text_printf(&problem, "command failed with status %d%s%s", log->code, log->error.code ? ": " : "",
                log->error.message);
    fall_back(task, text_string(&problem));
}

/* It runs outside the sandbox, and so not in the workspace, where a command could leave code for it to load. */
static void ask_command(struct task *task)
{
    const string_list *words = &task->agent->family->settings.review.command;
    char **argv = arena_alloc(&task->arena, (words->count + 1) * sizeof *argv);
    struct approval *approval = &task->approval;
    struct settings settings = { .mode = MODE_FULL_ACCESS, .cwd = "/" };
    struct cordon_error err;
    struct job_request request = {
        .run = task->agent->host->run,
        .settings = &settings,
        .command = &(struct command){ .argv = argv },
        .has_input = true,
        .owner = { task, on_reviewer_output, .ended = on_reviewer_ended },
    };

    for (size_t i = 0; argv && i < words->count; i++)
        argv[i] = (char *)words->items[i];
    approval->state = WAITING_FOR_COMMAND;
    if (!argv || reviewer_env_fill(task, &settings) < 0 || !start_deadline(task) ||
        job_start(task->agent->host->loop, &request, &approval->reviewer, &err) < 0) {
        fall_back(task, "command could not be started");
        return;
    }
    job_write(approval->reviewer, review_instructions, strlen(review_instructions), false);
    job_write(approval->reviewer, "\n\n", 2, false);
    job_write(approval->reviewer, approval->prompt.bytes, approval->prompt.length, true);
}

/* Why there can be no review, or NULL. */
static const char *prepare_review(struct task *task, const struct petition *petition, struct cordon_error *err)
{
    const struct agent *agent = task->agent;
    const struct review_settings *review = &agent->family->settings.review;
    AUTO_ARENA struct arena arena = { 0 };
    struct policy *policy;

    if (review->timeout_ms < 0)
        return "the reviewer's settings are not valid";
    if (!review->command.count && !agent->host->has_reviewer)
        return "this harness has no reviewer; set autoReview.command, or another approvalMode";
    if (!dialogue_has_instruction(&agent->family->dialogue))
        return "there is no instruction from the user to judge it by";
    if (agent_policy(agent, &arena, task->attempt.cwd, task->mode, &policy, err) < 0)
        return err->message;
    review_add_prompt(&task->approval.prompt, petition, policy, &agent->family->dialogue);
    return task->approval.prompt.failed ? "there is no memory left" : NULL;
}

static void review(struct task *task, const struct petition *petition)
{
    const struct review_settings *settings = &task->agent->family->settings.review;
    struct cordon_error err;
    const char *obstacle = prepare_review(task, petition, &err);

    if (obstacle) {
        agent_notify(task->agent, "a request was denied without review: %s", obstacle);
        refuse(task, "no review possible", not_approved);
    } else if (settings->command.count) {
        ask_command(task);
    } else {
        ask_model(task, settings->model);
    }
}

void approval_seek(struct task *task, const struct petition *petition,
                   void (*then)(struct task *, const struct decision *))
{
    enum approval_mode mode = approval_mode_of(task->agent);

    task->approval = (struct approval){ .then = then };
    if (task->agent->family->rejects_all) {
        approval_reject(task);
    } else if (mode == APPROVAL_ALLOW_ALL) {
        decide(task, (struct decision){ .allows = true, .by = "allow-all" });
    } else if (mode == APPROVAL_AUTO_REVIEW) {
        review(task, petition);
    } else if (mode == APPROVAL_HUMAN) {
        json_auto_t *question = question_for_petition(task, petition);
        approval_ask_human(task, question, then);
    } else {
        refuse(task, "invalid approvalMode",
               "the configuration's approvalMode is not valid, so nothing can be approved");
    }
}

static void take_human_answer(struct task *task, const json_t *answer)
{
    const char *choice = value_string_at(answer, "choice");
    const char *reason = value_string_at(answer, "reason");
    const char *explanation =
        reason && *reason ? arena_printf(&task->arena, "the user denied it, and said: %s", reason) : NULL;

    if (!choice)
        refuse(task, "no answer", "the user gave no answer");
    else
        decide(task, (struct decision){ text_equal(choice, "allow"), "human",
                                        explanation ? explanation : "the user denied it", answer });
}

static void report_unavailable(struct task *task, const char *why)
{
    AUTO_TEXT struct text problem = { 0 };

    text_add(&problem, "is unavailable (");
    redact_head(&problem, why ? why : "its answer has no text", REVIEW_MAX_REASON);
    text_add(&problem, ")");
    fall_back(task, text_string(&problem));
}

void task_answer(struct task *task, const json_t *answer, const char *problem)
{
    const json_t *text = json_object_get(answer, "text");

    if (!task_is_asking(task) || task->approval.state == WAITING_FOR_COMMAND)
        return;
    if (task->approval.state == WAITING_FOR_HUMAN)
        take_human_answer(task, answer);
    else if (json_is_string(text))
        take_verdict(task, json_string_value(text), json_string_length(text));
    else
        report_unavailable(task, problem);
}
