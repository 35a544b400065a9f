/* The ledger of denials. */
#include "broker/ledger.h"

#include "support/test.h"

static struct ledger ledger;

static struct attempt attempt_of(const char *command)
{
    return (struct attempt){ "bash", "/w", json_pack("{ss}", "command", command), NULL };
}

static void deny(const char *command, int64_t now_ms, struct denial first, struct denial second)
{
    struct denial denials[] = { first, second };
    struct record record = { attempt_of(command), .denials = { denials, second.path ? 2 : 1, 2 } };

    ledger_add(&ledger, &record, now_ms);
    json_decref(record.attempt.arguments);
}

static struct record *find(const char *command, int64_t now_ms)
{
    struct attempt attempt = attempt_of(command);
    struct record *record = ledger_find_attempt(&ledger, &attempt, now_ms);

    json_decref(attempt.arguments);
    return record;
}

#define WRITE(where) ((struct denial){ DENIED_WRITE, "openat", .path = (where), .grant = "/" })
#define NONE ((struct denial){ 0 })

TEST(a_record_lasts_ten_minutes)
{
    deny("a", 5, WRITE("/o/f"), NONE);
    ck_assert(find("a", 5 + 599999) && ledger_find_subject(&ledger, "/o", 5 + 599999));
    ck_assert(!find("a", 5 + 600000) && !ledger_find_subject(&ledger, "/o", 5 + 600000));
}

TEST(each_denial_is_spent_once)
{
    deny("a", 0, WRITE("/o/f"), NONE);
    deny("a", 0, WRITE("/o/f"), NONE);
    for (int i = 0; i < 2; i++) {
        ck_assert_ptr_nonnull(find("a", 1));
        ledger_spend(find("a", 1), NULL);
    }
    ck_assert(!find("a", 1) && !ledger_find_subject(&ledger, "/o", 1));
}

TEST(a_grant_spends_the_escalation_but_not_the_denials_elsewhere)
{
    deny("a", 0, WRITE("/o/f"), WRITE("/p/f"));
    ck_assert_ptr_null(ledger_find_subject(&ledger, "/o/f/deeper", 1));
    ledger_spend(ledger_find_subject(&ledger, "/o", 1), "/o");
    ck_assert(!find("a", 1) && !ledger_find_subject(&ledger, "/o", 1));
    ck_assert_ptr_nonnull(ledger_find_subject(&ledger, "/p", 1));
}

TEST(a_denied_read_affords_nothing_and_a_guard_no_grant)
{
    deny("read", 0, (struct denial){ DENIED_READ, .path = "/s/f", .grant = "/s" }, NONE);
    deny("guard", 0, (struct denial){ DENIED_WRITE, .path = "/g/f" }, NONE);
    ck_assert(!find("read", 1) && !ledger_find_subject(&ledger, "/s", 1));
    ck_assert(find("guard", 1) && !ledger_find_subject(&ledger, "/g", 1));
}

TEST(only_the_latest_records_are_kept)
{
    for (int i = 0; i <= LEDGER_MAX_RECORDS; i++)
        deny(formatted("%d", i), 0, WRITE("/o/f"), NONE);
    ck_assert(!find("0", 1) && find("1", 1));
    for (int i = 0; i < 4; i++)
        deny(formatted("%d%s", i, repeated("x", 12 << 20)), 0, WRITE("/o/f"), NONE);
    ck_assert(!find("256", 1) && !find(formatted("0%s", repeated("x", 12 << 20)), 1));
    ck_assert_ptr_nonnull(find(formatted("3%s", repeated("x", 12 << 20)), 1));
}
