/* A report, read back by the process that started the run. */
#include "process/run_log.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/exit_status.h"

static bool is_named(const json_t *event, const char *name)
{
    const char *found = value_string_at(event, "event");
    return found && text_equal(found, name);
}

static int number_at(const json_t *event, const char *key)
{
    return (int)json_integer_value(json_object_get(event, key));
}

/* A name that is not UTF-8 has its exact bytes in a second field. */
static const char *exact_at(struct run_log *log, const json_t *event, const char *key, const char *hex_key)
{
    const char *hex = value_string_at(event, hex_key);
    size_t length = hex ? strlen(hex) / 2 : 0;
    char *bytes = hex ? arena_alloc(&log->arena, length + 1) : NULL;

    for (size_t i = 0; bytes && i < length; i++)
        bytes[i] = (char)strtol((char[]){ hex[2 * i], hex[2 * i + 1], '\0' }, NULL, 16);
    return bytes ? bytes : value_string_at(event, key);
}

static void read_denial(struct run_log *log, const json_t *event)
{
    const char *op = value_string_at(event, "op");
    struct denial *denial = op ? LIST_ADD(&log->arena, log->denials) : NULL;

    if (!denial)
        return;
    *denial = (struct denial){
        .op = text_equal(op, "write")  ? DENIED_WRITE
              : text_equal(op, "read") ? DENIED_READ
                                       : DENIED_CONNECT,
        .call = value_string_at(event, "call"),
        .program = value_string_at(event, "program"),
        .path = exact_at(log, event, "path", "pathHex"),
        .host = value_string_at(event, "host"),
        .port = number_at(event, "port"),
        .rule_name = value_string_at(event, "rule"),
        .grant = exact_at(log, event, "grant", "grantHex"),
        .detail = value_string_at(event, "detail"),
    };
}

static void read_event(struct run_log *log, const json_t *event)
{
    const json_t *lost = json_object_get(event, "lost");
    const char *message = value_string_at(event, "message");
    enum cordon_code code = error_code_named(value_string_at(event, "code"));

    if (is_named(event, "start")) {
        log->has_started = true;
        if (!settings_parse_backend(value_string_at(event, "backend"), &log->backend))
            log->backend = BACKEND_NONE;
        for (size_t i = 0; i < json_array_size(lost); i++)
            log->lost |= loss_named(value_string(json_array_get(lost, i)));
    } else if (is_named(event, "denied")) {
        read_denial(log, event);
    } else if (is_named(event, "exit")) {
        log->has_exited = true;
        log->code = number_at(event, "code");
        log->signal = number_at(event, "signal");
        log->lingers = json_is_true(json_object_get(event, "background"));
        log->timed_out = json_is_true(json_object_get(event, "timedOut"));
        log->limit = value_string_at(event, "limit");
    } else if (is_named(event, "error") && message) {
        error_format(&log->error, code ? code : CORDON_E_SUPERVISOR, 0, "%s", message);
    }
}

void run_log_feed(struct run_log *log, const char *bytes, size_t length)
{
    if (!log->events)
        log->events = json_array();
    for (const char *end; (end = memchr(bytes, '\n', length)); length -= (size_t)(end + 1 - bytes), bytes = end + 1) {
        text_append(&log->unfinished, bytes, (size_t)(end - bytes));
        json_t *event = json_loads(text_string(&log->unfinished), 0, NULL);
        if (json_array_append_new(log->events, event) == 0)
            read_event(log, event);
        text_free(&log->unfinished);
    }
    if (length)
        text_append(&log->unfinished, bytes, length);
}

void run_log_close(struct run_log *log)
{
    if (log->has_exited)
        return;
    log->code = log->has_started ? EXIT_KILLED : EXIT_CORDON_FAILED;
    log->signal = log->has_started ? SIGKILL : 0;
    if (!log->error.code)
        error_format(&log->error, log->has_started ? CORDON_E_SUPERVISOR : CORDON_E_SPAWN, 0,
                     "cordon's process ended before %s; run the command again",
                     log->has_started ? "the command did" : "it started the command");
}

void run_log_free(struct run_log *log)
{
    json_decref(log->events);
    text_free(&log->unfinished);
    arena_free(&log->arena);
    *log = (struct run_log){ 0 };
}

json_t *run_log_events(const struct run_log *log, const char *name)
{
    json_t *list = json_array();

    for (size_t i = 0; i < json_array_size(log->events); i++)
        if (is_named(json_array_get(log->events, i), name))
            json_array_append(list, json_array_get(log->events, i));
    return list;
}
