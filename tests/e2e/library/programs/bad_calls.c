/* Calls that fail give a code, work without a place for the error, and leave the policy usable. */
#include <sys/resource.h>

#include "expect.h"

static cordon_error *error;

static int failed_with(int result, const char *code)
{
    int matches = result == -1 && error && strcmp(cordon_error_code(error), code) == 0 &&
                  strstr(cordon_error_message(error), "; ") && !strchr(cordon_error_message(error), '\033');

    cordon_error_free(error);
    error = NULL;
    return matches;
}

static void add_bad_options(cordon_policy *policy)
{
    static const char *const options[][2] = {
        { NULL, NULL },         { "", NULL },          { "--", NULL },        { "-c", "true" },
        { "write", "x" },       { "--write=x", NULL }, { "--write", NULL },   { "--strict", "yes" },
        { "--\033[2J", NULL },  { "--mode", "lax" },   { "--timeout", "-1" }, { "--help", NULL },
        { "--report-fd", "1" }, { "--report", "x" },   { "--json", NULL },    { "--lifeline-fd", "0" },
    };

    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        EXPECT(failed_with(cordon_policy_add(policy, options[i][0], options[i][1], &error), "usage"));
        EXPECT(cordon_policy_add(policy, options[i][0], options[i][1], NULL) == -1);
    }
}

static void spawn_without_descriptors(const cordon_policy *policy)
{
    cordon_process *process;
    struct rlimit usual;

    EXPECT(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    for (rlim_t limit = 3; limit < 12; limit++) {
        EXPECT(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit, usual.rlim_max }) == 0);
        EXPECT(failed_with(cordon_spawn(policy, SHELL("true"), PIPES, &process, &error), "spawn-failed"));
        EXPECT(setrlimit(RLIMIT_NOFILE, &usual) == 0);
        EXPECT(dup(0) == 3 && close(3) == 0);
    }
}

int main(void)
{
    cordon_policy *policy = cordon_policy_new();
    cordon_process *process;

    add_bad_options(policy);
    EXPECT(failed_with(cordon_policy_set_directory(policy, "absent", &error), "bad-cwd"));
    EXPECT(failed_with(cordon_policy_set_directory(policy, "/dev/null", &error), "bad-cwd"));
    EXPECT(failed_with(cordon_policy_set_program(policy, "cordon", &error), "usage"));
    EXPECT(failed_with(cordon_spawn(policy, (const char *const[]){ NULL }, NULL, &process, &error), "usage"));
    EXPECT(failed_with(cordon_spawn(policy, SHELL("true"), STREAMS(0, 99, 2), &process, &error), "usage"));
    EXPECT(failed_with(cordon_spawn(policy, SHELL("true"), STREAMS(-3, 1, 2), &process, &error), "usage"));
    spawn_without_descriptors(policy);
    EXPECT(finish(spawn(policy, SHELL("exit 7"), NULL)) == 7);

    cordon_policy_free(policy);
    cordon_policy_free(NULL);
    cordon_process_free(NULL);
    cordon_error_free(NULL);
    return 0;
}
