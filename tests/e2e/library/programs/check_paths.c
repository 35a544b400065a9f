/* check_paths OPTION... -- PATH...: prints for each whether it can be read, whether written, and the rule. */
#include "expect.h"

int main(int argc, char **argv)
{
    cordon_policy *policy = policy_from(&argv);

    (void)argc;
    for (; *argv; argv++) {
        cordon_error *error;
        char *rule;
        int writes = cordon_policy_check(policy, CORDON_WRITE, *argv, &rule, &error);
        if (writes < 0)
            print_error_and_exit(error);
        printf("%d\t%d\t%s\n", cordon_policy_check(policy, CORDON_READ, *argv, NULL, NULL), writes, rule);
        free(rule);
    }
    cordon_policy_free(policy);
    return 0;
}
