/* Checkouts, for the library's callers. Each function runs `cordon checkout --json`, so the two cannot differ. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "api/api.h"
#include "base/base64.h"
#include "base/fd.h"
#include "base/value.h"

struct order {
    const char *action, *name;
    const char *option, *value; /* May be NULL. */
    const char *flag;           /* Likewise. */
};

static bool concerns_checkouts(const char *option)
{
    static const char *const taken[] = { "--workspace=", "--config=", "--no-config", "--no-git-root" };

    for (size_t i = 0; i < COUNT_OF(taken); i++)
        if (text_starts_with(option, taken[i]))
            return true;
    return false;
}

static int make_argv(struct arena *arena, const cordon_policy *policy, const struct order *order, string_list *out)
{
    int result = string_list_add(arena, out, "cordon") | string_list_add(arena, out, "checkout") |
                 string_list_add(arena, out, "--json");

    EACH(option, policy->options)
        result |= concerns_checkouts(*option) ? string_list_add(arena, out, *option) : 0;
    result |= order->value ? string_list_add(arena, out, arena_printf(arena, "%s=%s", order->option, order->value)) : 0;
    result |= order->flag ? string_list_add(arena, out, order->flag) : 0;
    result |= string_list_add(arena, out, "--");
    result |= string_list_add(arena, out, order->action);
    result |= order->name ? string_list_add(arena, out, order->name) : 0;
    return result == 0 && LIST_ADD(arena, *out) ? 0 : -1;
}

static json_t *ask(const cordon_policy *policy, const struct order *order, struct cordon_error *err)
{
    AUTO_ARENA struct arena arena = { 0 };
    AUTO_CLOSE int output = memfd_create("cordon-answer", MFD_CLOEXEC);
    string_list argv = { 0 };

    if (output < 0 || make_argv(&arena, policy, order, &argv) < 0) {
        error_format(err, CORDON_E_SPAWN, errno, "cannot prepare to start cordon");
        return NULL;
    }
    AUTO_CLOSE int pidfd =
        api_start_program(policy, (char *const *)argv.items, (int[API_FD_COUNT]){ -1, output, -1, -1, -1 }, err);
    if (pidfd < 0)
        return NULL;
    api_reap(pidfd);
    json_auto_t *answer = lseek(output, 0, SEEK_SET) < 0 ? NULL : json_loadfd(output, 0, NULL);
    const char *message = value_string_at(json_object_get(answer, "error"), "message");
    if (message)
        error_format(err, error_code_named(value_string_at(json_object_get(answer, "error"), "code")), 0, "%s",
                     message);
    else if (!answer)
        error_format(err, CORDON_E_CHECKOUT, 0, "the work on the checkout was cut short; try again");
    return message ? NULL : json_incref(answer);
}

static int hand_over(const struct text *text, char **out, size_t *length, cordon_error **error)
{
    char *copy = out && !text->failed ? malloc(text->length + 1) : NULL;
    struct cordon_error err;

    if (out && !copy && error_no_memory(&err))
        return api_fail(&err, error);
    if (out)
        *out = memcpy(copy, text_string(text), text->length + 1);
    if (length)
        *length = text->length;
    return 0;
}

/* Gives 1 if the answer has conflicts. */
static int answer_in_json(const cordon_policy *policy, struct order order, char **json, cordon_error **error)
{
    AUTO_TEXT struct text text = { 0 };
    struct cordon_error err;
    json_auto_t *answer = ask(policy, &order, &err);

    if (!answer)
        return api_fail(&err, error);
    value_add_to(&text, answer);
    return hand_over(&text, json, NULL, error) < 0 ? -1 : json_array_size(json_object_get(answer, "conflicts")) > 0;
}

int cordon_checkout_new(const cordon_policy *policy, const char *name, const char *kind, char **json,
                        cordon_error **error)
{
    return answer_in_json(policy, (struct order){ "new", name, "--kind", .value = kind }, json, error);
}

int cordon_checkout_list(const cordon_policy *policy, char **json, cordon_error **error)
{
    return answer_in_json(policy, (struct order){ .action = "list" }, json, error);
}

int cordon_checkout_changes(const cordon_policy *policy, const char *name, char **json, cordon_error **error)
{
    return answer_in_json(policy, (struct order){ "diff", name, .flag = "--name-status" }, json, error);
}

int cordon_checkout_apply(const cordon_policy *policy, const char *name, const char *message, unsigned flags,
                          char **json, cordon_error **error)
{
    return answer_in_json(policy,
                          (struct order){ "apply", name, "--commit", message, flags & CORDON_FORCE ? "--force" : NULL },
                          json, error);
}

int cordon_checkout_undo(const cordon_policy *policy, const char *name, char **json, cordon_error **error)
{
    return answer_in_json(policy, (struct order){ "undo", .name = name }, json, error);
}

int cordon_checkout_discard(const cordon_policy *policy, const char *name, cordon_error **error)
{
    return answer_in_json(policy, (struct order){ "discard", .name = name }, NULL, error);
}

int cordon_checkout_path(const cordon_policy *policy, const char *name, char **path, cordon_error **error)
{
    AUTO_TEXT struct text text = { 0 };
    struct cordon_error err;
    json_auto_t *answer = ask(policy, &(struct order){ "path", .name = name }, &err);
    const char *found = value_string_at(answer, "path");

    text_add(&text, found ? found : "");
    return answer ? hand_over(&text, path, NULL, error) : api_fail(&err, error);
}

int cordon_checkout_diff(const cordon_policy *policy, const char *name, char **patch, size_t *length,
                         cordon_error **error)
{
    AUTO_TEXT struct text text = { 0 };
    struct cordon_error err;
    json_auto_t *answer = ask(policy, &(struct order){ "diff", .name = name }, &err);
    const char *encoded = value_string_at(answer, "patch");

    text.failed = !base64_decode(&text, encoded ? encoded : "") || text.failed;
    return answer ? hand_over(&text, patch, length, error) : api_fail(&err, error);
}
