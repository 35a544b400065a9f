/* Denials guessed from messages. */
#include "broker/guess.h"

#include "support/project.h"

/* A message, and what is guessed from it where the supervisor has no records. */
static const char *const messages[][2] = {
    { "touch: cannot touch '../outside/f': Read-only file system", "write outside/f" },
    { "mkdir: cannot create directory ‘../outside/a b’: Permission denied", "write outside/a b" },
    { "bash: line 1: ../outside/f: Permission denied", "write outside/f" },
    { "PermissionError: [Errno 13] Permission denied: '../outside/f'", "write outside/f" },
    { "Error: EACCES: permission denied, open '../outside/f'", "write outside/f" },
    { "cat: ../home/.aws/k: No such file or directory", "read home/.aws/k" },
    { "curl: (6) Could not resolve host: example.test", "connect" },
    { "Operation not permitted", "write" },
    { "cat: ../home/.aws/absent: No such file or directory", "" },
    { "cat: ../outside/f: No such file or directory", "" },
    { "bash: ./script: Permission denied", "" },
};

static const char *guessed(const char *message, bool with_changes)
{
    denial_list denials = { 0 };

    guess_denials(DEFAULT_POLICY, formatted("noise\n%s\n%s\n", message, message), with_changes, &denials);
    ck_assert_uint_le(denials.count, 1);
    if (!denials.count)
        return "";
    const char *path = denials.items->path;
    return formatted("%s%s%s", denial_op_name(denials.items->op), path ? " " : "",
                     path ? path + strlen(scratch_path("")) + 1 : "");
}

TEST_EACH(a_message_counts_only_where_the_policy_agrees, messages)
{
    const char *expected = messages[_i][1];

    enter_project("work", "mkdir home/.aws; touch home/.aws/k");
    ck_assert_str_eq(guessed(messages[_i][0], true), expected);
    ck_assert_str_eq(guessed(messages[_i][0], false), text_starts_with(expected, "read") ? expected : "");
}
