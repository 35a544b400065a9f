/* The file tools: each starts its work inside the sandbox, and words the outcome. */
#include <inttypes.h>
#include <string.h>

#include "base/base64.h"
#include "broker/file_work.h"
#include "broker/task.h"
#include "policy/grant.h"
#include "process/trial.h"

enum { MAX_TEXT_BYTES = 256 * 1024, MAX_DATA_BYTES = 4 << 20, MAX_LISTED_BYTES = 2 << 20 };

static uint64_t count_of(const struct task *task, const char *key, uint64_t otherwise)
{
    json_int_t count = json_integer_value(json_object_get(task->attempt.arguments, key));
    return count ? (uint64_t)count : otherwise;
}

static struct bytes bytes_of(const struct task *task, const char *key)
{
    const json_t *value = json_object_get(task->attempt.arguments, key);
    return (struct bytes){ json_string_value(value), json_string_length(value) };
}

static bool policy_allows(struct task *task, enum level wanted)
{
    struct cordon_error err;
    struct policy *policy;

    return agent_policy(task->agent, &task->arena, task->attempt.cwd, task->mode, &policy, &err) == 0 &&
           policy_decide(policy, task->attempt.target).level >= wanted;
}

/*
 * Without a supervisor, a sandbox may let an absent guard be made, or on Windows a secret be read. A checkout has paths
 * of its own, which only its job can judge.
 */
static bool is_refused_beforehand(struct task *task, enum level wanted)
{
    const struct settings *settings = agent_config(task->agent);

    if ((trial_has_supervisor(settings) && !settings->no_supervisor) || task->mode == MODE_FULL_ACCESS ||
        settings->checkout || json_object_get(task->attempt.arguments, "checkout"))
        return false;
    return !policy_allows(task, wanted);
}

/* An approval is for the file that the denial named, wherever the spelling leads by now. */
static void launch(struct task *task, int (*run)(const void *work), struct file_work work,
                   void (*ended)(struct task *, const struct run_log *))
{
    run = is_refused_beforehand(task, work.max_bytes ? LEVEL_READ : LEVEL_WRITE) ? file_work_refuse : run;
    work.is_exact = task->is_escalated;
    work.path = work.is_exact ? task->attempt.target : task->path;
    task->streams = false;
    task->merged.limit = 0;
    task->output.limit = work.max_bytes;
    task_launch(task,
                &(struct launch_order){ .command.work = { run, &work, sizeof work, file_work_carry }, .ended = ended });
}

/* The denial is about the file, even where the first thing refused was a directory above it. */
static void record_denial(struct task *task, const struct run_log *log, enum level wanted)
{
    const char *path = task->attempt.target;
    struct cordon_error err;
    struct policy *policy;
    char grant[PATH_MAX];

    if (wanted == LEVEL_WRITE && !log->denials.count && !(log->lost & LOSS_BIT(LOSS_DENIAL_RECORDS)))
        return;
    if (agent_policy(task->agent, &task->arena, task->attempt.cwd, task->mode, &policy, &err) < 0)
        return;
    struct verdict verdict = policy_decide(policy, path);
    struct denial denial = {
        .op = wanted == LEVEL_WRITE ? DENIED_WRITE : DENIED_READ,
        .path = path,
        .rule_name = verdict.rule->source,
        .grant = grant_for(policy, path, verdict.rule, grant) ? grant : NULL,
    };
    if (verdict.level < wanted)
        task_record(task, log, (struct record){ .denials = { &denial, 1, 1 } });
    else if (log->denials.count)
        task_record(task, log, (struct record){ .denials = log->denials });
}

/* Without a reason, the work did not end by itself. */
static void fail(struct task *task, const struct run_log *log, enum level wanted, const char *reason)
{
    text_printf(&task->text, "Cannot %s ", text_equal(task->attempt.tool, "edit") ? "edit" : level_name(wanted));
    text_add_visible(&task->text, task->path);
    text_printf(&task->text, ": %s.", reason ? reason : log->timed_out ? "It took too long" : "The work was cut short");
    if (reason)
        record_denial(task, log, wanted);
    task_finish(task, true);
}

static bool has_failed(struct task *task, const struct run_log *log, enum level wanted)
{
    if (log->code == FILE_WORK_DONE || log->code == FILE_WORK_HAS_MORE || log->code == FILE_WORK_IS_FILE)
        return false;
    fail(task, log, wanted, log->code == FILE_WORK_FAILED ? tail_string(&task->errors) : NULL);
    return true;
}

static void on_lines_read(struct task *task, const struct run_log *log)
{
    const char *start = text_string(&task->output.text);
    size_t length = task->output.text.length;
    uint64_t next = count_of(task, "offset", 1);

    if (has_failed(task, log, LEVEL_READ))
        return;
    const char *last = log->code == FILE_WORK_HAS_MORE ? memrchr(start, '\n', length) : NULL;
    length = last ? (size_t)(last + 1 - start) : length;
    text_append(&task->text, start, length);
    for (size_t i = 0; i < length; i++)
        next += start[i] == '\n';
    if (last)
        text_printf(&task->text, "(There is more. Read on with offset %" PRIu64 ".)", next);
    else if (log->code == FILE_WORK_HAS_MORE)
        text_add_line(&task->text, "(This line is too long to show whole. Use the shell for the rest.)");
    task_finish(task, false);
}

void files_read_lines(struct task *task)
{
    struct file_work work = { .skipped = count_of(task, "offset", 1) - 1,
                              .wanted = count_of(task, "limit", UINT64_MAX),
                              .max_bytes = MAX_TEXT_BYTES };

    launch(task, file_work_read_lines, work, on_lines_read);
}

static void on_bytes_read(struct task *task, const struct run_log *log)
{
    AUTO_TEXT struct text data = { .failed = task->output.text.failed };

    if (has_failed(task, log, LEVEL_READ))
        return;
    base64_encode(&data, text_string(&task->output.text), task->output.text.length);
    json_object_set_new(task->result, "more", json_boolean(log->code == FILE_WORK_HAS_MORE));
    task_finish(task, json_object_set_new(task->result, "data", value_from_text(&data)) < 0);
}

void files_read_bytes(struct task *task)
{
    struct file_work work = { .skipped = count_of(task, "offset", 0),
                              .wanted = count_of(task, "length",
                                                 json_object_get(task->attempt.arguments, "length") ? 0 : UINT64_MAX),
                              .max_bytes = MAX_DATA_BYTES };

    launch(task, file_work_read_bytes, work, on_bytes_read);
}

static void on_changed(struct task *task, const struct run_log *log)
{
    if (has_failed(task, log, LEVEL_WRITE))
        return;
    text_add(&task->text, text_equal(task->attempt.tool, "edit") ? "Edited " : "Wrote ");
    text_add_visible(&task->text, task->path);
    task_finish(task, false);
}

void files_write_text(struct task *task)
{
    launch(task, file_work_write, (struct file_work){ .content = bytes_of(task, "content") }, on_changed);
}

int files_prepare_bytes(struct task *task, struct cordon_error *err)
{
    static const char *const keys[] = { "data", "old" };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *encoded = value_string_at(task->attempt.arguments, keys[i]);
        if (encoded && !base64_is_valid(encoded))
            return error_set(err, CORDON_E_USAGE, "%s: \"%s\" cannot be decoded; give base64 with padding",
                             task->tool->name, keys[i]);
    }
    return task_prepare_path(task, err);
}

static bool decode(const struct task *task, const char *key, struct text *buffer, struct bytes *out)
{
    bool is_decoded = base64_decode(buffer, value_string_at(task->attempt.arguments, key)) && !buffer->failed;

    *out = (struct bytes){ text_string(buffer), buffer->length };
    return is_decoded;
}

void files_write_bytes(struct task *task)
{
    AUTO_TEXT struct text data = { 0 };
    struct file_work work = { 0 };

    if (decode(task, "data", &data, &work.content))
        launch(task, file_work_write, work, on_changed);
    else
        task_fail_for_memory(task);
}

void files_splice(struct task *task)
{
    AUTO_TEXT struct text data = { 0 };
    AUTO_TEXT struct text old = { 0 };
    struct file_work work = { .skipped = count_of(task, "offset", 0), .size = count_of(task, "size", 0) };

    if (decode(task, "data", &data, &work.content) && decode(task, "old", &old, &work.old))
        launch(task, file_work_splice, work, on_changed);
    else
        task_fail_for_memory(task);
}

void files_edit(struct task *task)
{
    launch(task, file_work_edit,
           (struct file_work){ .content = bytes_of(task, "newText"), .old = bytes_of(task, "oldText") }, on_changed);
}

static void on_listed(struct task *task, const struct run_log *log)
{
    const char *names = text_string(&task->output.text);

    if (has_failed(task, log, LEVEL_READ))
        return;
    /* The kernel may list a hidden directory: as empty under a mask, and whole under Landlock. */
    if (!policy_allows(task, LEVEL_READ)) {
        fail(task, log, LEVEL_READ, strerror(EACCES));
        return;
    }
    json_t *entries = log->code == FILE_WORK_IS_FILE ? json_null() : json_array();
    for (size_t at = 0; at < task->output.text.length; at += strlen(names + at) + 1)
        json_array_append_new(entries, value_from_string(names + at));
    json_object_set_new(task->result, "more", json_boolean(log->code == FILE_WORK_HAS_MORE));
    task_finish(task, json_object_set_new(task->result, "entries", entries) < 0 || task->output.text.failed);
}

void files_list(struct task *task)
{
    launch(task, file_work_list, (struct file_work){ .max_bytes = MAX_LISTED_BYTES }, on_listed);
}
