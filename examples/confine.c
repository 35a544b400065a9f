/*
 * Runs its arguments in the sandbox, streams their output, and lists what was denied.
 *
 *     cc confine.c $(pkg-config --cflags --libs cordon) -o confine
 *     ./confine sh -c 'echo hello; touch ~/outside'
 */
#include <cordon/cordon.h>
#include <stdio.h>
#include <string.h>

static void show(void *context, int stream, const char *bytes, size_t length)
{
    (void)context;
    fwrite(bytes, 1, length, stream == 1 ? stdout : stderr);
}

static int run(cordon_policy *policy, const char *const argv[], cordon_error **error)
{
    static const int streams[] = { CORDON_DEV_NULL, CORDON_PIPE, CORDON_PIPE };
    cordon_process *process;

    if (cordon_policy_add(policy, "--hide", ".env", error) < 0 ||
        cordon_policy_add(policy, "--timeout", "60", error) < 0 ||
        cordon_spawn(policy, argv, streams, &process, error) < 0)
        return -1;

    int status = cordon_process_wait(process, show, NULL, error);
    /* A path is the command's text. The report has it escaped, and so is safe on a terminal. */
    printf("denials: %zu\n%s", cordon_process_denial_count(process), cordon_process_report(process));
    cordon_process_free(process);
    return status;
}

int main(int argc, char **argv)
{
    /* Under the name "cordon", this program is cordon. */
    const char *slash = argc > 0 ? strrchr(argv[0], '/') : NULL;
    if (argc > 0 && strcmp(slash ? slash + 1 : argv[0], "cordon") == 0)
        return cordon_main(argc, argv);

    cordon_policy *policy = cordon_policy_new();
    cordon_error *error = NULL;
    int status = policy ? run(policy, (const char *const *)argv + (argc > 0), &error) : -1;

    if (error)
        fprintf(stderr, "%s: %s\n", cordon_error_code(error), cordon_error_message(error));
    cordon_error_free(error);
    cordon_policy_free(policy);
    return status < 0 ? 125 : status;
}
