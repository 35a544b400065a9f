/* DNS messages, and the addresses that stand in for names. */
#include "net/dns.h"

#include <stdlib.h>

#include "net/stand_ins.h"
#include "support/test.h"

#define HEADER "\x12\x34\x01\x00\0\1\0\0\0\0\0\0"
static const char query[] = HEADER "\3App\4test\0\0\1\0\1";

/* On the heap and of just that size, so that the sanitizer sees a read past the end. */
static uint8_t *copy_of(const void *bytes, size_t length)
{
    return memcpy(malloc(length + !length), bytes, length);
}

TEST(an_answer_reads_back_as_its_address)
{
    uint8_t message[DNS_MAX_BYTES];
    struct dns_question question;
    struct addresses found = { .count = 0 };

    memcpy(message, query, sizeof query);
    ck_assert(dns_read_question(message, sizeof query - 1, &question));
    ck_assert_str_eq(question.name, "app.test");
    size_t length = dns_write_answer(message, &question, DNS_SUCCESS, &stand_in_marks[0]);
    dns_read_addresses(message, length, &found);
    ck_assert(found.count == 1 && address_equal(found.items, &stand_in_marks[0]));
    ck_assert(!dns_read_question(message, length, &question));
}

TEST(a_label_with_a_dot_is_no_hosts_name)
{
    static const char dotted[] = HEADER "\10app.test\0\0\1\0\1";
    struct dns_question question;

    ck_assert(dns_read_question((const uint8_t *)dotted, sizeof dotted - 1, &question));
    ck_assert_str_eq(question.name, "");
}

TEST(an_answer_is_read_past_an_alias)
{
    static const char answer[] = "\0\0\x81\x80\0\1\0\2\0\0\0\0\1a\0\0\1\0\1"
                                 "\xc0\x0c\0\5\0\1\0\0\0\1\0\4\1b\xc0\x0c"
                                 "\1b\xc0\x0c\0\1\0\1\0\0\0\1\0\4\xc0\0\2\7";
    struct addresses found = { .count = 0 };

    dns_read_addresses((const uint8_t *)answer, sizeof answer - 1, &found);
    ck_assert(found.count == 1 && address_equal(found.items, &(struct address)ADDRESS_IPV4(192, 0, 2, 7)));
}

TEST_TIMES(a_damaged_message_is_never_read_past_its_end, 4)
{
    uint8_t sound[DNS_MAX_BYTES];
    struct dns_question question;

    memcpy(sound, query, sizeof query);
    dns_read_question(sound, sizeof query - 1, &question);
    size_t whole = dns_write_answer(sound, &question, DNS_SUCCESS, &stand_in_marks[0]);
    sound[2] = 0;
    random_seed(_i);
    for (int round = 0; round < 5000; round++) {
        size_t length = random_below(whole + 1);
        uint8_t *message = copy_of(sound, length);
        for (size_t left = length ? random_below(3) : 0; left > 0; left--)
            message[random_below(length)] = (uint8_t)random_below(256);
        dns_read_addresses(message, length, &(struct addresses){ .count = 0 });
        if (dns_read_question(message, length, &question) && question.end > length)
            ck_abort_msg("a question ends at %zu of %zu", question.end, length);
        free(message);
    }
}

static const char *name_behind(const struct stand_ins *table, struct address address)
{
    struct target target = { .address = address };

    stand_in_reveal(table, &target);
    return formatted("%s", target.name);
}

TEST(a_stand_in_keeps_its_name_and_is_not_taken_for_the_end_of_another)
{
    static struct stand_ins table;
    struct address first, tail, again;

    ck_assert(stand_in_for(&table, "a.app.test", false, false, &first));
    ck_assert(stand_in_for(&table, "app.test", false, true, &tail));
    ck_assert(stand_in_for(&table, "a.app.test", false, false, &again));
    ck_assert(address_equal(&first, &again));
    ck_assert_str_eq(name_behind(&table, first), "a.app.test");
    ck_assert_str_eq(name_behind(&table, tail), "app.test");
    first.bytes[15]++;
    ck_assert_str_eq(name_behind(&table, first), "");
    ck_assert_str_eq(name_behind(&table, stand_in_marks[0]), "");
    ck_assert_str_eq(name_behind(&table, (struct address)ADDRESS_IPV4(198, 19, 255, 255)), "");
    ck_assert_str_eq(name_behind(&table, (struct address)ADDRESS_IPV4(198, 18, 0, 2)), "");
}

TEST(unknown_names_leave_room_for_allowed_ones)
{
    static struct stand_ins table;
    struct address first, latest;
    int count = 0;

    ck_assert(stand_in_for(&table, "first.test", true, false, &first));
    for (int is_known = 0; is_known < 2; is_known++) {
        int before = count;
        while (stand_in_for(&table, formatted("a-name-of-usual-length-%d.test", count), is_known, false, &latest))
            count++;
        ck_assert_int_gt(count - before, 1800);
    }
    ck_assert_str_eq(name_behind(&table, first), "first.test");
}
