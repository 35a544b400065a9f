/* describe_run OPTION... -- COMMAND...: runs it on this program's streams, then prints what the library tells. */
#include "expect.h"

static void print_denial(const cordon_process *process, size_t index)
{
    static const char *const fields[] = { "op", "call", "path", "host", "port", "program", "rule", "grant", "detail" };

    printf("denial");
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        const char *value = cordon_process_denial(process, index, fields[i]);
        if (value)
            printf("\t%s=%s", fields[i], value);
    }
    printf("\n");
    EXPECT(!cordon_process_denial(process, index, "no such field"));
}

int main(int argc, char **argv)
{
    cordon_policy *policy = policy_from(&argv);
    cordon_process *process = spawn(policy, (const char *const *)argv, NULL);
    cordon_error *error = NULL;

    (void)argc;
    cordon_policy_free(policy);
    int status = cordon_process_wait(process, NULL, NULL, &error);
    if (status < 0)
        print_error_and_exit(error);
    EXPECT(!error);

    printf("\fstatus\t%d\ntimed out\t%d\n", status, cordon_process_timed_out(process));
    for (size_t i = 0; i < cordon_process_denial_count(process); i++)
        print_denial(process, i);
    EXPECT(!cordon_process_denial(process, cordon_process_denial_count(process), "op"));
    for (size_t i = 0; cordon_process_lost(process, i); i++)
        printf("lost\t%s\n", cordon_process_lost(process, i));
    if (cordon_process_limit(process))
        printf("limit\t%s\n", cordon_process_limit(process));
    printf("\f%s", cordon_process_report(process));
    cordon_process_free(process);
    return 0;
}
