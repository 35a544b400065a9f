/* The options and keys that open parts of the network. */
#include "config/network.h"

#include <errno.h>
#include <string.h>

enum { MAX_HOSTS = 10000, MAX_PORTS = 256 };

static const char out_of_memory[] = "";

static const char *add_host(struct arena *arena, struct settings *settings, const char *text)
{
    if (settings->hosts.allowed.count == MAX_HOSTS)
        return "no more than 10,000 hosts; use *.suffix or ranges";
    /* A list says that nothing else is reachable, whatever an earlier layer or a format's default says. */
    settings->network = NETWORK_OFF;
    if (host_rules_add(arena, &settings->hosts.allowed, text) == 0)
        return NULL;
    if (errno == ENOMEM)
        return out_of_memory;
    if (strstr(text, "://"))
        return "the host alone, with no scheme or path, such as example.org:443";
    return strcmp(text, "*") == 0 ? "hosts by name; to allow all, turn the network on"
                                  : "a name in ASCII, *.suffix, an address or a range such as 10.0.0.0/8, perhaps "
                                    "with :PORT or :FIRST-LAST; an IPv6 address before a port needs [brackets]";
}

static const char *add_hosts(struct arena *arena, struct settings *settings, const char *text)
{
    if (*text != '@')
        return add_host(arena, settings, text);
    const char *const *set = host_set_named(text + 1);
    const char *wanted = NULL;
    if (!set)
        return host_set_names();
    for (; !wanted && *set; set++)
        wanted = add_host(arena, settings, *set);
    return wanted;
}

static const char *add_pin(struct arena *arena, struct hosts *hosts, const char *text)
{
    size_t length = strcspn(text, "=");
    char name[HOST_NAME_BYTES];
    struct target target;

    if (!text[length] || !target_parse_name(text, length, name) ||
        !target_parse_host(text + length + 1, strlen(text + length + 1), &target) || target.name[0])
        return "NAME=ADDRESS, such as db.test=127.0.0.1";
    if (hosts->pins.count == MAX_HOSTS)
        return "no more than 10,000 names";
    const char *kept = arena_strdup(arena, name);
    struct pin *pin = kept ? LIST_ADD(arena, hosts->pins) : NULL;
    if (pin)
        *pin = (struct pin){ kept, target.address };
    return pin ? NULL : out_of_memory;
}

static int keep_port(struct arena *arena, port_list *list, uint16_t port)
{
    if (port_list_has(list, port))
        return 0;
    uint16_t *added = LIST_ADD(arena, *list);
    if (added)
        *added = port;
    return added ? 0 : -1;
}

static const char *add_port(struct arena *arena, port_list *list, const char *text)
{
    uint16_t port;

    if (!target_parse_port(text, strlen(text), &port))
        return "a port from 1 to 65535";
    if (list->count == MAX_PORTS)
        return "no more than 256 ports";
    return keep_port(arena, list, port) < 0 ? out_of_memory : NULL;
}

const char *network_add(struct arena *arena, struct settings *settings, enum network_list list, const char *text)
{
    struct hosts *hosts = &settings->hosts;

    if (!text)
        return out_of_memory;
    if (list == ALLOWED_HOSTS)
        return add_hosts(arena, settings, text);
    if (list == PINNED_NAMES)
        return add_pin(arena, hosts, text);
    return add_port(arena, list == ALLOWED_PORTS ? &hosts->ports : &hosts->published, text);
}

void network_switch(struct settings *settings, enum network_setting network)
{
    settings->network = network;
    settings->hosts = (struct hosts){ .pins = settings->hosts.pins };
}

static bool is_pinned(const struct hosts *hosts, const char *name)
{
    EACH(pin, hosts->pins)
        if (strcmp(pin->name, name) == 0)
            return true;
    return false;
}

/* A name may have several pins, but an option's replace a file's. */
static int apply_pins(struct arena *arena, struct hosts *hosts, const struct hosts *options)
{
    struct hosts merged = { .pins = { options->pins.items, options->pins.count, options->pins.count } };

    EACH(pin, hosts->pins) {
        if (is_pinned(options, pin->name))
            continue;
        struct pin *kept = LIST_ADD(arena, merged.pins);
        if (!kept)
            return -1;
        *kept = *pin;
    }
    hosts->pins = merged.pins;
    return 0;
}

int network_apply_options(struct arena *arena, struct settings *settings, const struct settings *options)
{
    struct hosts *hosts = &settings->hosts;

    if (options->has_network)
        network_switch(settings, options->network);
    if (options->network)
        settings->network = options->hosts.allowed.count ? NETWORK_OFF : options->network;
    EACH(rule, options->hosts.allowed)
        if (host_rules_add(arena, &hosts->allowed, rule->text) < 0)
            return -1;
    EACH(port, options->hosts.ports)
        if (keep_port(arena, &hosts->ports, *port) < 0)
            return -1;
    EACH(port, options->hosts.published)
        if (keep_port(arena, &hosts->published, *port) < 0)
            return -1;
    return apply_pins(arena, hosts, &options->hosts);
}
