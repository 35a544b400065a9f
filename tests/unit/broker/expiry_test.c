/* What expires, seen through the whole broker with real sandboxes and a clock that the test moves. */
#include <fcntl.h>
#include <sys/stat.h>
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

static void grant_directory(const char *path)
{
    assert_contains(call("write", formatted("{\"path\": \"%s/f\", \"content\": \"\"}", path)),
                    "[sandbox: denied write");
    assert_contains(call("sandbox_grant_write", formatted("{\"path\": \"%s\", \"justification\": \"asked\"}", path)),
                    "You may now");
}

#define USE "{\"command\": \"touch ../outside/new/f && rm ../outside/new/f\"}"

TEST(without_turns_a_grant_ends_after_ten_minutes)
{
    open_agent(false);
    grant_directory("../outside/new");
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
    grant_directory("../outside/new");
    now_ms += 60 * MINUTE_MS;
    ck_assert_str_eq(call("bash", USE), "(no output)");
    agent_end_turn(agent, "");
    ck_assert(!exists("outside/new"));
    agent_close(agent);
}

/* Gives a FIFO that only the job holds open. */
static int leave_job(const char *name)
{
    ck_assert_int_eq(mkfifo(name, 0600), 0);
    int fd = open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    assert_contains(call("bash", formatted("{\"command\": \"exec 3>%s; sleep 1000 &\"}", name)), "(no output)");
    return fd;
}

static bool is_running(int job)
{
    return read(job, &(char){ 0 }, 1) < 0 && errno == EAGAIN;
}

static void on_hang_up(void *context, short events)
{
    (void)context, (void)events;
}

static void await_end(int job)
{
    struct watcher watcher = { job, POLLIN, .ready = on_hang_up };

    ck_assert_int_eq(loop_add(&loop, &watcher), 0);
    while (is_running(job))
        ck_assert_int_eq(loop_turn(&loop), 0);
    loop_remove(&watcher);
}

TEST(the_jobs_of_a_grant_end_when_it_expires_and_older_ones_stay)
{
    open_agent(false);
    int older = leave_job("older");
    grant_directory("../outside/new");
    now_ms += 10 * MINUTE_MS - 1;
    int granted = leave_job("granted");
    ck_assert(is_running(granted));
    now_ms++;
    await_end(granted);
    ck_assert_str_eq(call("bash", "{\"command\": \"true\"}"), "(no output)");
    ck_assert(is_running(older));
    agent_close(agent);
    await_end(older);
}

TEST(a_later_grant_does_not_keep_the_jobs_of_one_that_has_expired)
{
    open_agent(false);
    grant_directory("../outside/new");
    now_ms += 5 * MINUTE_MS;
    grant_directory("../outside/later");
    int with_both = leave_job("both");
    ck_assert(is_running(with_both));
    now_ms += 5 * MINUTE_MS;
    await_end(with_both);
    ck_assert_str_eq(call("bash", "{\"command\": \"touch ../outside/later/f\"}"), "(no output)");
    agent_close(agent);
}
