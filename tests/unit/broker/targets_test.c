/* Which hosts can be approved, and how they are shown. Nothing here makes a connection. */
#include "broker/targets.h"

#include "support/project.h"

static struct target parsed(const char *text)
{
    struct target target;

    ck_assert_msg(targets_parse(text, &target), "%s", text);
    return target;
}

static struct hosts pinned_hosts(void)
{
    static struct pin pins[] = { { "db.test", ADDRESS_IPV4(10, 0, 0, 7) },
                                 { "near.test", ADDRESS_IPV4(10, 0, 0, 7) },
                                 { "near.test", ADDRESS_IPV4(169, 254, 0, 1) } };
    static uint16_t published[] = { 3000 };

    return (struct hosts){ .pins = { pins, COUNT_OF(pins), 0 }, .published = { published, 1, 0 } };
}

static const char *const refused[][2] = {
    { "a.test:53", "name server" },
    { "127.0.0.1:53", "name server" },
    { "169.254.169.254:80", "link-local" },
    { "[::ffff:169.254.169.254]:80", "link-local" },
    { "[fe80::1]:80", "link-local" },
    { "near.test:80", "link-local" },
    { "[64:ff9b::a9fe:a9fe]:80", "reserved" },
    { "224.0.0.1:80", "reserved" },
    { "100.100.100.200:80", "metadata" },
    { "[FD00:EC2:0::254]:80", "metadata" },
    { "Metadata.Google.Internal.:80", "metadata" },
    { "localhost:3000", "published" },
};

TEST_EACH(some_hosts_are_refused_whoever_approves, refused)
{
    struct hosts hosts = pinned_hosts();
    struct target target = parsed(refused[_i][0]);
    const char *obstacle = targets_obstacle(&hosts, &target);

    ck_assert_msg(obstacle && strstr(obstacle, refused[_i][1]), "%s", refused[_i][0]);
}

static const char *const shown[][2] = {
    { "a.test:443", "a.test:443" },
    { "db.test:3000", "db.test:3000 (pinned to 10.0.0.7, a private address)" },
    { "192.168.1.1:80", "192.168.1.1:80 (a private address)" },
    { "[2001:db8::1]:80", "[2001:db8::1]:80 (a public address)" },
    { "0.0.0.0:80", "127.0.0.1:80 (this machine's loopback)" },
};

TEST_EACH(the_others_are_shown_with_their_kind_of_address, shown)
{
    struct hosts hosts = pinned_hosts();
    struct target target = parsed(shown[_i][0]);
    AUTO_TEXT struct text words = { 0 };

    ck_assert_ptr_null(targets_obstacle(&hosts, &target));
    targets_describe(&words, &hosts, &target);
    ck_assert_str_eq(text_string(&words), shown[_i][1]);
}

TEST(only_the_addresses_of_the_loopback_count_as_one)
{
    struct target targets[] = { parsed("localhost:80"), parsed("[::1]:80"),  parsed("[::1]:81"), parsed("10.0.0.1:80"),
                                parsed("10.0.0.2:80"),  parsed("a.test:80"), parsed("b.test:80") };

    for (size_t i = 0; i < COUNT_OF(targets); i++)
        for (size_t j = 0; j < COUNT_OF(targets); j++)
            ck_assert(targets_are_alike(&targets[i], &targets[j]) == (i == j || i + j == 1));
}
