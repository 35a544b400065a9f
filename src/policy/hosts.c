/* What can be reached while the host's network cannot. */
#include "policy/hosts.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"

static bool parse_ports(const char *text, struct host_rule *rule)
{
    size_t first = strcspn(text, "-");
    const char *last = text[first] ? text + first + 1 : text;

    return target_parse_port(text, first, &rule->first_port) &&
           target_parse_port(last, strlen(last), &rule->last_port) && rule->first_port <= rule->last_port;
}

static bool parse_range(const char *text, size_t length, struct host_rule *rule)
{
    if (length > 2 && text[0] == '[' && text[length - 1] == ']')
        text++, length -= 2;
    const char *slash = memchr(text, '/', length);
    size_t address = slash ? (size_t)(slash - text) : length;
    uint16_t bits = 0;

    rule->prefix_bits = ADDRESS_BITS;
    if (!address_parse(text, address, &rule->range))
        return false;
    if (!slash)
        return true;
    if (!target_parse_port(slash + 1, length - address - 1, &bits) && !(length - address == 2 && slash[1] == '0'))
        return false;
    rule->prefix_bits = bits + (memchr(text, ':', address) ? 0U : IPV4_PREFIX_BITS);
    return rule->prefix_bits <= ADDRESS_BITS;
}

int host_rules_add(struct arena *arena, host_rules *rules, const char *text)
{
    size_t host = target_host_length(text, strlen(text));
    struct host_rule rule = { .text = text, .is_suffix = text_starts_with(text, "*.") };
    size_t skipped = rule.is_suffix ? strlen("*.") : 0;
    char name[HOST_NAME_BYTES];

    bool is_name = target_parse_name(text + skipped, host - skipped, name);
    if ((!is_name && !parse_range(text, host, &rule)) || (text[host] && !parse_ports(text + host + 1, &rule))) {
        errno = EINVAL;
        return -1;
    }
    struct host_rule *added = is_name && !(rule.name = arena_strdup(arena, name)) ? NULL : LIST_ADD(arena, *rules);
    if (!added)
        return -1;
    *added = rule;
    return 0;
}

static bool matches_name(const struct host_rule *rule, const char *name)
{
    return rule->name && (rule->is_suffix ? name_is_beneath(name, rule->name) : text_equal(name, rule->name));
}

bool host_rule_matches(const struct host_rule *rule, const struct target *target)
{
    if (rule->first_port && (target->port < rule->first_port || target->port > rule->last_port))
        return false;
    return target->name[0] ? matches_name(rule, target->name)
                           : !rule->name && address_within(&target->address, &rule->range, rule->prefix_bits);
}

bool port_list_has(const port_list *list, uint16_t port)
{
    EACH(listed, *list)
        if (*listed == port)
            return true;
    return false;
}

static bool allow_each_pin(const struct hosts *hosts, const struct target *target)
{
    bool is_pinned = false;

    EACH(pin, hosts->pins) {
        if (!text_equal(pin->name, target->name))
            continue;
        if (!hosts_allow(hosts, &(struct target){ .address = pin->address, .port = target->port }))
            return false;
        is_pinned = true;
    }
    return is_pinned;
}

bool hosts_allow(const struct hosts *hosts, const struct target *target)
{
    EACH(rule, hosts->allowed)
        if (host_rule_matches(rule, target) &&
            (target->port != DNS_PORT || (rule->first_port == DNS_PORT && rule->last_port == DNS_PORT)))
            return true;
    return target->name[0] ? allow_each_pin(hosts, target)
                           : port_list_has(&hosts->ports, target->port) && target_is_loopback(target);
}

bool hosts_allow_resolved(const struct hosts *hosts, const struct address *address, uint16_t port)
{
    return address_class_of(address) == ADDRESS_PUBLIC ||
           hosts_allow(hosts, &(struct target){ .address = *address, .port = port });
}

bool hosts_know_name(const struct hosts *hosts, const char *name)
{
    EACH(rule, hosts->allowed)
        if (matches_name(rule, name))
            return true;
    EACH(pin, hosts->pins)
        if (text_equal(pin->name, name))
            return true;
    return false;
}

const char *hosts_name_refusal(const struct hosts *hosts)
{
    return hosts->allowed.count ? "host not allowed" : "network off";
}
