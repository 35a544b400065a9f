/* Runs the unit tests. Each file is a test case: CK_RUN_CASE=base/text_test.c runs one alone. */
#include <stdio.h>
#include <stdlib.h>

#include "support/scratch.h"

enum { TIMEOUT_S = 120 }; /* Only there to end a hang, so it leaves room for a busy machine. */

static Suite *suite;

static const char *case_name(const char *file)
{
    static const char folder[] = "tests/unit/";
    const char *found = strstr(file, folder);

    return found ? found + strlen(folder) : file;
}

/* Constructors run file by file, so a new file's name starts a new test case. */
void test_register(const TTest *test, int times)
{
    static const char *current_file;
    static TCase *current_case;

    if (!suite)
        suite = suite_create("cordon");
    if (!current_file || strcmp(current_file, test->file) != 0) {
        current_file = test->file;
        current_case = tcase_create(case_name(test->file));
        tcase_set_timeout(current_case, TIMEOUT_S);
        tcase_add_checked_fixture(current_case, scratch_enter, NULL);
        suite_add_tcase(suite, current_case);
    }
    tcase_add_loop_test(current_case, test, 0, times);
}

int main(void)
{
    if (scratch_create() < 0) {
        perror("cannot make a scratch directory in /var/tmp");
        return EXIT_FAILURE;
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return scratch_remove() == 0 && passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* In a session the keeper runs on a stack that the sanitizer does not know, which it would say in commands' output. */
void __asan_handle_no_return(void); /* NOLINT(bugprone-reserved-identifier,cert-*) */
void __asan_handle_no_return(void)  /* NOLINT(bugprone-reserved-identifier,cert-*) */
{
}
