/* What `cordon serve` and `cordon mcp` share: the loop, the agents, and the calls that are in flight. */
#pragma once

#include "broker/broker.h"
#include "rpc/peer.h"

struct server;

/* A request whose task has not finished. */
struct open_call {
    struct server *server;
    struct open_call *next;
    json_t *id;
    int64_t agent_id;
    struct task *task;
    json_int_t question_id; /* Of cordon's own request that waits for an answer, or 0. */
    json_t *writes;         /* The ids of requests that wait for the task to take their input. */
    bool wants_no_reply;
};

struct protocol {
    int (*start)(struct server *server, struct cordon_error *err); /* May be NULL. */
    void (*on_request)(struct server *server, json_t *id, const char *method, json_t *params);
    void (*ask)(struct open_call *call, enum respondent respondent, json_t *question);
    json_t *(*read_answer)(const json_t *result); /* Into the broker's shape. May be NULL. */
    void (*withdraw)(struct server *server, json_int_t question_id);
    json_t *(*make_result)(json_t *result); /* From the broker's shape. May be NULL. */
    void (*notify)(struct server *server, int64_t agent_id, const char *message);
    bool has_turns;
};

struct server {
    const struct protocol *protocol;
    const struct settings *options;
    struct loop loop;
    struct peer peer;
    struct broker_host host;
    struct watcher signals;
    int fatal_signal;
    bool is_initialized;

    struct top_agent *agents;
    struct open_call *calls;
    int64_t last_agent_id;
    json_int_t last_question_id;
};

extern const struct protocol serve_protocol, mcp_protocol;

/* What a server's jobs do. */
struct runners {
    job_runner *run, *checkout;
};

/* Serves until the client goes or a signal comes, and then ends all that it started. Gives that signal, or 0. */
int server_run(const struct protocol *protocol, const struct settings *options, const struct runners *runners,
               int *out_signal, struct cordon_error *err);

int server_open_agent(struct server *server, const struct settings *options, const struct extra_config *extra,
                      struct agent **out, struct cordon_error *err);
struct agent *server_find_agent(const struct server *server, int64_t id);
void server_close_agent(struct server *server, struct agent *agent);

/* The reply to `id` is sent when the task finishes. */
int server_begin_call(struct server *server, json_t *id, int64_t agent_id, struct task_request request,
                      struct cordon_error *err);
struct open_call *server_find_call(const struct server *server, const json_t *id);
