/* Reading a report back. */
#include "process/run_log.h"

#include "support/test.h"

#define START "{\"event\":\"start\",\"backend\":\"landlock\",\"lost\":[\"ipc\",\"of-a-later-version\"]}\n"

TEST_TIMES(a_report_reads_the_same_in_pieces_of_any_size, 5)
{
    struct denial denial = { DENIED_WRITE, "openat", "sh", "/o/\xff\n", .rule_name = "default", .grant = "/o" };
    AUTO_TEXT struct text report = { 0 };
    struct run_log log = { 0 };
    size_t step = (size_t)1 << (2 * _i);

    text_add(&report, START "not JSON\n");
    denial_add_json(&report, "denied", &denial);
    text_add(&report, "{\"event\":\"exit\",\"code\":124,\"timedOut\":true}\n");
    for (size_t at = 0; at < report.length; at += step)
        run_log_feed(&log, report.bytes + at, report.length - at < step ? report.length - at : step);
    run_log_close(&log);

    ck_assert(log.backend == BACKEND_LANDLOCK && log.lost == LOSS_BIT(LOSS_IPC));
    ck_assert(log.code == 124 && log.timed_out && !log.error.code);
    ck_assert_uint_eq(log.denials.count, 1);
    ck_assert_str_eq(log.denials.items->path, denial.path);
    run_log_free(&log);
}

TEST(a_report_that_breaks_off_is_never_a_success)
{
    struct run_log silent = { 0 };
    struct run_log started = { 0 };

    run_log_feed(&started, START, strlen(START));
    run_log_close(&silent);
    run_log_close(&started);
    ck_assert(silent.code == 125 && silent.error.code == CORDON_E_SPAWN);
    ck_assert(started.code == 137 && started.error.code == CORDON_E_SUPERVISOR);
    run_log_free(&started);
}
