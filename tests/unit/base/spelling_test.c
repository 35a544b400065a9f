/* Suggestions for mistyped words. */
#include "base/spelling.h"

#include "support/test.h"

static const char *suggestion(const char *typed)
{
    static const char *const words[] = { "-c", "--read", "--report", "--report-fd", "--write" };
    struct nearest nearest = { .typed = typed };

    for (size_t i = 0; i < COUNT_OF(words); i++)
        spelling_consider(&nearest, words[i]);
    return nearest.word;
}

TEST(a_slip_of_up_to_two_letters_is_recognised)
{
    ck_assert_pstr_eq(suggestion("--wrte"), "--write");
    ck_assert_pstr_eq(suggestion("--writes"), "--write");
    ck_assert_pstr_eq(suggestion("--wirte"), "--write");
    ck_assert_pstr_eq(suggestion("--wxxxe"), NULL);
}

TEST(the_nearest_word_wins_wherever_it_is_listed)
{
    ck_assert_pstr_eq(suggestion("--report-f"), "--report-fd");
    ck_assert_pstr_eq(suggestion("--report-"), "--report");
}

TEST(a_word_too_short_to_resemble_anything_is_not_suggested)
{
    ck_assert_pstr_eq(suggestion("-x"), NULL);
}

TEST(very_long_words_are_passed_over)
{
    struct nearest nearest = { .typed = "x" };

    spelling_consider(&nearest, repeated("x", 1000));
    ck_assert_ptr_null(nearest.word);
    ck_assert_ptr_null(suggestion(repeated("x", 1000)));
}
