/* What expires, seen through the whole broker with real sandboxes and a clock that the test moves. */
#include <fcntl.h>
#include <unistd.h>

#include "broker/broker.h"
#include "cli/cli.h"
#include "support/project.h"

enum { MINUTE_MS = 60 * 1000 };

static int64_t now_ms = 1;
static struct loop loop;
static struct agent *agent;

static int64_t read_clock(void)
{
    return now_ms;
}

static void on_finished(void *client, json_t *result)
{
    *(const char **)client = formatted("%s", value_string_at(result, "text"));
}

static void on_withdraw(void *client)
{
    (void)client;
}

static void on_notify(void *context, int64_t agent_id, const char *message)
{
    (void)context, (void)agent_id, (void)message;
}

static void open_agent(bool has_turns)
{
    static struct broker_host host = {
        &loop, cli_run_job, .now_ms = read_clock, .withdraw = on_withdraw, .finished = on_finished, .notify = on_notify
    };
    json_auto_t *config = json_pack("{ss}", "approvalMode", "allow-all");
    struct cordon_error err;

    enter_project("work", "");
    host.has_turns = has_turns;
    ck_assert_msg(
        agent_open(&host, 1, &(struct settings){ 0 }, &(struct extra_config){ .object = config }, &agent, &err) == 0,
        "%s", err.message);
}

static const char *call(const char *tool, const char *arguments)
{
    json_auto_t *parsed = json_loads(arguments, 0, NULL);
    const char *text = NULL;
    struct cordon_error err;
    struct task *task;

    ck_assert_msg(
        task_new(agent, &(struct task_request){ tool_for_agents(tool), parsed, .client = &text }, &task, &err) == 0,
        "%s", err.message);
    task_begin(task);
    while (!text)
        ck_assert_int_eq(loop_turn(&loop), 0);
    return text;
}

static bool exists(const char *path)
{
    return file_type_at(AT_FDCWD, scratch_path(path)) != FILE_ABSENT;
}

#define TOUCH "{\"command\": \"touch ../outside/f\""
#define ESCALATED TOUCH ", \"sandbox_permissions\": \"danger-full-access\", \"justification\": \"asked\"}"

TEST(an_escalation_must_come_within_ten_minutes)
{
    open_agent(true);
    assert_contains(call("bash", TOUCH "}"), "[sandbox: denied write");
    now_ms += 10 * MINUTE_MS;
    assert_contains(call("bash", ESCALATED), "sandbox_permissions was ignored");
    ck_assert(!exists("outside/f"));
    now_ms += 10 * MINUTE_MS - 1;
    ck_assert_str_eq(call("bash", ESCALATED), "(no output)");
    ck_assert(exists("outside/f"));
    agent_close(agent);
}

static void grant_new_directory(void)
{
    assert_contains(call("write", "{\"path\": \"../outside/new/f\", \"content\": \"\"}"), "[sandbox: denied write");
    assert_contains(call("sandbox_grant_write", "{\"path\": \"../outside/new\", \"justification\": \"asked\"}"),
                    "You may now");
}

#define USE "{\"command\": \"touch ../outside/new/f && rm ../outside/new/f\"}"

TEST(without_turns_a_grant_ends_after_ten_minutes)
{
    open_agent(false);
    grant_new_directory();
    now_ms += 10 * MINUTE_MS - 1;
    ck_assert_str_eq(call("bash", USE), "(no output)");
    now_ms++;
    assert_contains(call("bash", USE), "exited with status 1");
    while (exists("outside/new"))
        ck_assert_int_eq(loop_turn(&loop), 0);
    ck_assert(exists("outside"));
    agent_close(agent);
}

TEST(with_turns_a_grant_outlasts_ten_minutes)
{
    open_agent(true);
    grant_new_directory();
    now_ms += 60 * MINUTE_MS;
    ck_assert_str_eq(call("bash", USE), "(no output)");
    agent_end_turn(agent, "");
    ck_assert(!exists("outside/new"));
    agent_close(agent);
}
