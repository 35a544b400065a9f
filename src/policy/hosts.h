/* What can be reached while the host's network cannot, and the function that decides. No I/O. */
#pragma once

#include "base/arena.h"
#include "policy/target.h"

struct host_rule {
    const char *text; /* As it was given. */
    const char *name; /* NULL for a range of addresses. */
    bool is_suffix;   /* It is for the names beneath, and not for the name. */
    struct address range;
    unsigned prefix_bits;
    uint16_t first_port, last_port; /* Both 0 if it names none. */
};

typedef LIST_OF(struct host_rule) host_rules;

struct pin {
    const char *name;
    struct address address;
};

typedef LIST_OF(uint16_t) port_list;

struct hosts {
    host_rules allowed;
    LIST_OF(struct pin) pins;
    port_list ports;     /* On the host's loopback. */
    port_list published; /* The sandbox's, offered there. */
};

/* Adds "HOST[:PORT[-PORT]]", which it keeps. Gives -1 with errno EINVAL or ENOMEM. */
int host_rules_add(struct arena *arena, host_rules *rules, const char *text);
bool host_rule_matches(const struct host_rule *rule, const struct target *target);
bool port_list_has(const port_list *list, uint16_t port);

/* A rule opens the port of DNS only by naming it alone, or lookups could carry anything out. */
bool hosts_allow(const struct hosts *hosts, const struct target *target);
/* Whether an allowed name may be reached at the address that a lookup gave. */
bool hosts_allow_resolved(const struct hosts *hosts, const struct address *address, uint16_t port);
/* Whether the name is pinned, or allowed on any port. */
bool hosts_know_name(const struct hosts *hosts, const char *name);
/* The name of the rule by which any other target is denied. */
const char *hosts_name_refusal(const struct hosts *hosts);
