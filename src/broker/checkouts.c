/* A harness's checkout methods. Each is `cordon checkout` in a job, since it may take long. */
#include <string.h>

#include "base/path.h"
#include "broker/task.h"

enum { MAX_ANSWER_BYTES = 12 << 20 };

static void on_ended(struct task *task, const struct run_log *log)
{
    json_auto_t *answer = task->output.dropped ? NULL : json_loads(tail_string(&task->output), JSON_ALLOW_NUL, NULL);
    const json_t *failure = json_object_get(answer, "error");
    struct cordon_error err;

    (void)log;
    if (json_is_array(answer))
        json_object_set(task->result, "checkouts", answer);
    else if (answer)
        json_object_set(task->result, "checkout", answer);
    if (failure && value_string_at(failure, "message"))
        error_format(&err, error_code_named(value_string_at(failure, "code")), 0, "%s",
                     value_string_at(failure, "message"));
    else if (task->output.dropped)
        error_format(&err, CORDON_E_OUTPUT, 0, "the answer is over 12 MiB; use `cordon checkout` for it");
    else if (!answer)
        error_format(&err, CORDON_E_CHECKOUT, 0, "the work on the checkout was cut short; try again");
    if (failure || !answer)
        task_fail(task, &err);
    else
        task_finish(task, json_array_size(json_object_get(answer, "conflicts")));
}

static int add_words(struct task *task, string_list *words)
{
    static const char *const options[][2] = {
        { "kind", "--kind" },  { "commit", "--commit" }, { "force", "--force" }, { "nameStatus", "--name-status" },
        { "all", "--global" },
    };
    const char *name = value_string_at(task->attempt.arguments, "name");
    struct arena *arena = &task->arena;

    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const json_t *value = json_object_get(task->attempt.arguments, options[i][0]);
        const char *word =
            json_is_string(value) ? arena_printf(arena, "%s=%s", options[i][1], value_string(value)) : options[i][1];
        if (value && !json_is_false(value) && string_list_add(arena, words, word) < 0)
            return -1;
    }
    return string_list_add(arena, words, "--") < 0 ||
                   string_list_add(arena, words, path_basename(task->tool->name)) < 0 ||
                   (name && string_list_add(arena, words, name) < 0) || !LIST_ADD(arena, *words)
               ? -1
               : 0;
}

void checkouts_run(struct task *task)
{
    string_list words = { 0 };

    if (add_words(task, &words) < 0) {
        task_fail_for_memory(task);
        return;
    }
    task->streams = false;
    task->merged.limit = 0;
    task->output.limit = MAX_ANSWER_BYTES;
    task_launch(task, &(struct launch_order){ { .argv = (char **)words.items },
                                              .ended = on_ended,
                                              .run = task->agent->host->run_checkout });
}
