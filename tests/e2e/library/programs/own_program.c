/* own_program OPTION... -- COMMAND...: runs it through this very program, which is cordon under that name. */
#include "expect.h"

int main(int argc, char **argv)
{
    if (strcmp(argv[0], "cordon") == 0) {
        dprintf(STDERR_FILENO, "dispatched\n");
        return cordon_main(argc, argv);
    }

    cordon_policy *policy = policy_from(&argv);
    EXPECT(cordon_policy_set_program(policy, "/proc/self/exe", NULL) == 0);
    int status = finish(spawn(policy, (const char *const *)argv, NULL));
    cordon_policy_free(policy);
    return status;
}
