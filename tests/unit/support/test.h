/* What every unit test uses. Each test runs in its own process, in an empty scratch directory. */
#pragma once

#include <check.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/arena.h"

/* A test registers itself, so none can be written and then left out. TEST_EACH runs once for each row, as `_i`. */
#define TEST(name) TEST_TIMES(name, 1)
#define TEST_EACH(name, table) TEST_TIMES(name, COUNT_OF(table))
#define TEST_TIMES(name, times)                                                                                        \
    static const TTest *name;                                                                                          \
    __attribute__((constructor)) static void register_##name(void)                                                     \
    {                                                                                                                  \
        test_register(name, (int)(times));                                                                             \
    }                                                                                                                  \
    START_TEST(name)
void test_register(const TTest *test, int times);

#define assert_fails_with(result, os_error)                                                                            \
    do {                                                                                                               \
        long long result_ = (result);                                                                                  \
        int errno_ = errno; /* Check's own bookkeeping may change it. */                                               \
        ck_assert_msg(result_ == -1 && errno_ == (os_error), "%s gave %lld with errno %d, not %s", #result, result_,   \
                      errno_, #os_error);                                                                              \
    } while (0)

#define assert_contains(whole, part)                                                                                   \
    do {                                                                                                               \
        const char *whole_ = (whole);                                                                                  \
        const char *part_ = (part);                                                                                    \
        ck_assert_msg(strstr(whole_, part_), "\"%s\" lacks \"%s\"", whole_, part_);                                    \
    } while (0)

/* Lasts as long as the test, as does every string that these helpers return. */
extern struct arena test_arena;

char *formatted(const char *format, ...) PRINTF_LIKE(1);
char *repeated(const char *piece, size_t times);
/* Sorts the words and joins them with spaces. */
const char *sorted(string_list words);

/* The same sequence on every host, so that a failure can be replayed from its seed. */
void random_seed(int seed);
size_t random_below(size_t limit);
#define RANDOM_ITEM(array) ((array)[random_below(COUNT_OF(array))])
