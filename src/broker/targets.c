/* The hosts and ports that an agent asks for. */
#include "broker/targets.h"

#include <string.h>

/* Where clouds hand out credentials, apart from the link-local and reserved ranges. */
static const char *const metadata_hosts[] = {
    "100.100.100.200",
    "168.63.129.16",
    "fd00:c1::a9fe:a9fe",
    "fd00:ec2::23",
    "fd00:ec2::254",
    "fd20:ce::254",
    "instance-data",
    "instance-data.ec2.internal",
    "metadata",
    "metadata.goog",
    "metadata.google.internal",
};

bool targets_parse(const char *text, struct target *out)
{
    if (!text || !target_parse(text, strlen(text), 0, out))
        return false;
    if (text_equal(out->name, "localhost"))
        *out = (struct target){ .address = loopbacks[0], .port = out->port };
    return true;
}

bool targets_are_alike(const struct target *a, const struct target *b)
{
    if (a->port != b->port || !text_equal(a->name, b->name))
        return false;
    return a->name[0] || address_equal(&a->address, &b->address) || (target_is_loopback(a) && target_is_loopback(b));
}

bool targets_include(const target_list *list, const struct target *target)
{
    EACH(listed, *list)
        if (targets_are_alike(listed, target))
            return true;
    return false;
}

int targets_add(struct arena *arena, target_list *list, const struct target *target)
{
    struct target *added = LIST_ADD(arena, *list);

    if (added)
        *added = *target;
    return added ? 0 : -1;
}

/* Unlike a host, a port changes neither the command's proxy variables nor its caches. */
int targets_allow(struct arena *arena, struct hosts *hosts, const struct target *target)
{
    char text[TARGET_TEXT_BYTES];

    if (!target_is_loopback(target)) {
        const char *kept = arena_strdup(arena, target_format(target, text));
        return kept ? host_rules_add(arena, &hosts->allowed, kept) : -1;
    }
    if (port_list_has(&hosts->ports, target->port))
        return 0;
    uint16_t *added = LIST_ADD(arena, hosts->ports);
    if (added)
        *added = target->port;
    return added ? 0 : -1;
}

static const char *obstacle_at(const struct target *target)
{
    enum address_class class = target->name[0] ? ADDRESS_PUBLIC : address_class_of(&target->address);
    char buffer[ADDRESS_TEXT_BYTES];
    const char *host = target_host(target, buffer);

    for (size_t i = 0; i < COUNT_OF(metadata_hosts); i++)
        if (text_equal(host, metadata_hosts[i]))
            return "it is a cloud's metadata service, which hands out credentials";
    if (class == ADDRESS_LINK_LOCAL)
        return "it is a link-local address, where clouds hand out credentials";
    return class == ADDRESS_RESERVED ? "it is a reserved address" : NULL;
}

const char *targets_obstacle(const struct hosts *hosts, const struct target *target)
{
    const char *obstacle = obstacle_at(target);

    if (target->port == DNS_PORT)
        return "through a name server, anything can be sent anywhere";
    if (target_is_loopback(target) && port_list_has(&hosts->published, target->port))
        return "that port is published, so it leads back into the sandbox";
    EACH(pin, hosts->pins)
        if (!obstacle && text_equal(pin->name, target->name))
            obstacle = obstacle_at(&(struct target){ .address = pin->address });
    return obstacle;
}

static const char *kind_of(const struct address *address)
{
    static const char *const kinds[] = {
        [ADDRESS_PUBLIC] = "a public address",     [ADDRESS_LOOPBACK] = "this machine's loopback",
        [ADDRESS_PRIVATE] = "a private address",   [ADDRESS_LINK_LOCAL] = "a link-local address",
        [ADDRESS_RESERVED] = "a reserved address",
    };
    return kinds[address_class_of(address)];
}

void targets_describe(struct text *out, const struct hosts *hosts, const struct target *target)
{
    char text[TARGET_TEXT_BYTES];

    text_add(out, target_format(target, text));
    if (!target->name[0])
        text_printf(out, " (%s)", kind_of(&target->address));
    EACH(pin, hosts->pins)
        if (text_equal(pin->name, target->name))
            text_printf(out, " (pinned to %s, %s)", address_format(&pin->address, text), kind_of(&pin->address));
}

static bool leads_to(const struct hosts *hosts, const struct target *target, const struct target *place)
{
    EACH(pin, hosts->pins)
        if (text_equal(pin->name, target->name) &&
            targets_are_alike(&(struct target){ .address = pin->address, .port = target->port }, place))
            return true;
    return targets_are_alike(target, place);
}

bool targets_overlap(const struct hosts *hosts, const target_list *list, const struct target *target)
{
    if (targets_include(list, target))
        return true;
    EACH(pin, hosts->pins) {
        struct target by_address = { .address = pin->address, .port = target->port };
        if (!leads_to(hosts, target, &by_address))
            continue;
        EACH(listed, *list)
            if (leads_to(hosts, listed, &by_address))
                return true;
    }
    return false;
}
