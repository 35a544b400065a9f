/* Targets, and the rules that allow them. */
#include "policy/hosts.h"

#include "config/network.h"
#include "policy/upstream.h"
#include "support/test.h"

static struct target target_of(const char *text)
{
    struct target target = { 0 };

    ck_assert_msg(target_parse(text, strlen(text), 0, &target), "%s is no target", text);
    return target;
}

static bool allows(const struct hosts *hosts, const char *text)
{
    struct target target = target_of(text);
    return hosts_allow(hosts, &target);
}

static const struct {
    const char *rule, *allowed, *refused;
} rules[] = {
    { "example.org", "example.org:1 EXAMPLE.org.:65535",
      "a.example.org:1 xexample.org:1 example.org.x:1 example.org:53" },
    { "Example.ORG.:443", "example.org:443", "example.org:442 example.org:444" },
    { "*.example.org", "a.example.org:1 a.b.example.org:1", "example.org:1 badexample.org:1 a.example.org.x:1" },
    { "a.test:8000-8010", "a.test:8000 a.test:8010", "a.test:7999 a.test:8011" },
    { "192.0.2.1", "192.0.2.1:1 [::ffff:192.0.2.1]:1", "192.0.2.2:1 a.test:1 192.0.2.1:53" },
    { "192.0.2.1:53", "192.0.2.1:53", "192.0.2.1:54" },
    { "192.0.2.1:1-1000", "192.0.2.1:52 192.0.2.1:54", "192.0.2.1:53" },
    { "192.0.2.1:50-53", "192.0.2.1:52", "192.0.2.1:53" },
    { "10.128.0.0/9:5432", "10.128.0.0:5432 10.255.255.255:5432", "10.127.255.255:5432 10.128.0.0:1" },
    { "0.0.0.0/0", "1.2.3.4:1", "[2001:db8::1]:1 a.test:1" },
    { "::/0", "[2001:db8::1]:1", "1.2.3.4:1 [::ffff:1.2.3.4]:1" },
    { "2001:db8::1", "[2001:db8::1]:1", "[2001:db8::]:1" },
    { "[2001:db8::/33]:443", "[2001:db8:7fff::]:443", "[2001:db8:8000::]:443 [2001:db8::]:80" },
    { "127.0.0.1:80", "127.0.0.1:80 0.0.0.0:80", "[::1]:80 localhost:80" },
};

TEST_EACH(a_rule_allows_just_its_targets, rules)
{
    char *lists[] = { formatted("%s", rules[_i].refused), formatted("%s", rules[_i].allowed) };
    struct hosts hosts = { 0 };

    ck_assert_int_eq(host_rules_add(&test_arena, &hosts.allowed, rules[_i].rule), 0);
    for (int is_allowed = 0; is_allowed < 2; is_allowed++)
        for (const char *text; (text = strsep(&lists[is_allowed], " "));)
            ck_assert_msg(allows(&hosts, text) == is_allowed, "%s is wrong about %s", rules[_i].rule, text);
}

static const char *const bad_rules[] = {
    "",       "*",          "*.",          "*example.org", "a.*.org",      ".example.org",
    "a..b",   "-a.org",     "a b",         "a/b",          "http://a.org", "b\303\274cher.org",
    "a.org:", "a.org:0",    "a.org:65536", "a.org:2-1",    "a.org:1-",     "a.org:+1",
    "127.1",  "0x7f000001", "*.10.0.0.1",  "10.0.0.0/33",  "10.0.0.0/",    "10.0.0.0/-1",
    "::/129", "[::1",       "[a.org]:1",   ":80",
};

TEST_EACH(a_bad_rule_is_refused, bad_rules)
{
    assert_fails_with(host_rules_add(&test_arena, &(host_rules){ 0 }, bad_rules[_i]), EINVAL);
}

TEST(a_name_has_the_limits_of_dns)
{
    char name[HOST_NAME_BYTES];
    const char *longest = formatted("%sa", repeated("a.", 126));

    ck_assert(target_parse_name(longest, strlen(longest), name));
    ck_assert(!target_parse_name(formatted("%sa", longest), strlen(longest) + 1, name));
    ck_assert(target_parse_name(repeated("a", 63), 63, name));
    ck_assert(!target_parse_name(repeated("a", 64), 64, name));
    ck_assert(!target_parse_name("a.org\0.b.org", 12, name));
}

static struct hosts hosts_with(enum network_list list, const char *text, const char *pin)
{
    struct settings settings = { 0 };

    ck_assert_ptr_null(network_add(&test_arena, &settings, list, text));
    ck_assert_ptr_null(network_add(&test_arena, &settings, PINNED_NAMES, pin));
    return settings.hosts;
}

TEST(an_allowed_port_is_only_on_loopback)
{
    struct hosts hosts = hosts_with(ALLOWED_PORTS, "5432", "db.test=127.0.0.1");

    ck_assert(allows(&hosts, "127.0.0.1:5432") && allows(&hosts, "[::1]:5432") && allows(&hosts, "db.test:5432"));
    ck_assert(!allows(&hosts, "127.0.0.1:5433") && !allows(&hosts, "10.0.0.1:5432") && !allows(&hosts, "db.test:1"));
}

TEST(a_lookup_may_give_only_a_public_or_an_allowed_address)
{
    struct hosts hosts = hosts_with(ALLOWED_HOSTS, "10.0.0.0/24:443", "other.test=192.168.0.1");

    ck_assert(hosts_allow_resolved(&hosts, &(struct address)ADDRESS_IPV4(1, 1, 1, 1), 80));
    ck_assert(hosts_allow_resolved(&hosts, &(struct address)ADDRESS_IPV4(10, 0, 0, 1), 443));
    ck_assert(!hosts_allow_resolved(&hosts, &(struct address)ADDRESS_IPV4(10, 0, 0, 1), 80));
    ck_assert(!hosts_allow_resolved(&hosts, &(struct address)ADDRESS_IPV4(192, 168, 0, 1), 443));
    ck_assert(!hosts_allow_resolved(&hosts, &(struct address)ADDRESS_IPV4(169, 254, 169, 254), 443));
}

TEST(every_named_set_is_valid)
{
    char *names = formatted("%s", strchr(host_set_names(), '@'));

    for (const char *name; (name = strsep(&names, " "));)
        ck_assert_uint_gt(hosts_with(ALLOWED_HOSTS, name, "a.test=::1").allowed.count, 0);
}

static const char *proxy_for(const char *variables, const char *text, enum traffic traffic)
{
    char *rest = formatted("%s", variables);
    char *environment[8] = { 0 };
    struct target target = target_of(text);
    struct upstreams upstreams;
    char where[TARGET_TEXT_BYTES];

    for (size_t i = 0; rest; i++)
        environment[i] = strsep(&rest, "|");
    ck_assert_int_eq(upstreams_read(&test_arena, environment, &(struct hosts){ 0 }, &upstreams), 0);
    const struct upstream *via = upstream_for(&upstreams, &target, traffic);
    if (!via || via->kind == UPSTREAM_UNUSABLE)
        return via ? "unusable" : "direct";
    return formatted("%s%s %s %s", via->kind == UPSTREAM_SOCKS ? "socks " : "", target_format(&via->where, where),
                     via->user ? via->user : "-", via->user ? via->password : "-");
}

static const struct {
    const char *variables, *target;
    enum traffic traffic;
    const char *expected;
} proxied[] = {
    { "http_proxy=p:1|HTTP_PROXY=q:2", "a.test:80", TRAFFIC_HTTP, "p:1 - -" },
    { "http_proxy=|HTTP_PROXY=http://q/", "a.test:80", TRAFFIC_HTTP, "q:80 - -" },
    { "http_proxy=p:1", "a.test:443", TRAFFIC_TUNNEL, "direct" },
    { "http_proxy=p:1", "a.test:443", TRAFFIC_UNKNOWN, "direct" },
    { "http_proxy=p:1", "a.test:8080", TRAFFIC_UNKNOWN, "p:1 - -" },
    { "http_proxy=p:1|https_proxy=s:2", "a.test:22", TRAFFIC_UNKNOWN, "s:2 - -" },
    { "https_proxy=http://me%40x:p%3A@:w@[::1]:3", "a.test:443", TRAFFIC_TUNNEL, "[::1]:3 me@x p:@:w" },
    { "ALL_PROXY=socks5h://s", "a.test:80", TRAFFIC_HTTP, "socks s:1080 - -" },
    { "https_proxy=https://s", "a.test:443", TRAFFIC_TUNNEL, "unusable" },
    { "all_proxy=p:1", "127.0.0.1:80", TRAFFIC_HTTP, "direct" },
    { "all_proxy=p:1|no_proxy=x, .b.test", "b.test:80", TRAFFIC_HTTP, "direct" },
    { "all_proxy=p:1|NO_PROXY=b.test", "a.b.test:80", TRAFFIC_HTTP, "direct" },
    { "all_proxy=p:1|no_proxy=b.test,<local>", "ab.test:80", TRAFFIC_HTTP, "p:1 - -" },
    { "all_proxy=p:1|no_proxy=b.test:81", "b.test:80", TRAFFIC_HTTP, "p:1 - -" },
    { "all_proxy=p:1|no_proxy=10.0.0.0/8", "10.1.2.3:80", TRAFFIC_HTTP, "direct" },
    { "all_proxy=p:1|no_proxy=*", "a.test:80", TRAFFIC_HTTP, "direct" },
};

TEST_EACH(the_users_variables_choose_the_proxy, proxied)
{
    ck_assert_str_eq(proxy_for(proxied[_i].variables, proxied[_i].target, proxied[_i].traffic), proxied[_i].expected);
}
