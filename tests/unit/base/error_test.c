/* Errors and their codes. */
#include "base/error.h"

#include "support/test.h"

TEST(every_code_has_its_own_name_and_a_remedy)
{
    struct cordon_error err;

    for (enum cordon_code code = CORDON_E_USAGE; code < CORDON_E_COUNT; code++) {
        const char *name = error_code_name(code);
        ck_assert_msg(name && *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz-")], "code %d", code);
        for (enum cordon_code earlier = CORDON_E_USAGE; earlier < code; earlier++)
            ck_assert_str_ne(error_code_name(earlier), name);
        error_format(&err, code, EIO, "failed");
        ck_assert_msg(!strstr(err.message, "(null)"), "%s has no remedy", name);
    }
}

TEST(a_code_out_of_range_is_unknown)
{
    ck_assert_str_eq(error_code_name(0), "unknown");
    ck_assert_str_eq(error_code_name(CORDON_E_COUNT), "unknown");
}

TEST(a_plain_error_has_only_its_message)
{
    struct cordon_error err;

    ck_assert_int_eq(error_set(&err, CORDON_E_PATH, "%d things; fix them", 3), -1);
    ck_assert_int_eq(err.code, CORDON_E_PATH);
    ck_assert_int_eq(err.os_error, 0);
    ck_assert_str_eq(err.message, "3 things; fix them");
}

TEST(a_system_error_adds_cause_and_remedy_and_keeps_errno)
{
    struct cordon_error err;

    errno = EACCES;
    assert_fails_with(error_from_errno(&err, CORDON_E_PROC, "cannot mount %s", "/proc"), EACCES);
    ck_assert_int_eq(err.os_error, EACCES);
    ck_assert_str_eq(err.message, "cannot mount /proc: Permission denied; pass --no-proc");
}

static const size_t path_lengths[] = { 2040, 4096, 100000 };

TEST_EACH(the_remedy_survives_a_long_path, path_lengths)
{
    struct cordon_error err;

    error_format(&err, CORDON_E_PATH, ENAMETOOLONG, "cannot resolve %s", repeated("x", path_lengths[_i]));
    assert_contains(err.message, "cannot resolve xxx");
    assert_contains(err.message, "File name too long; correct the path");
}
