/* The user's own proxies, through which allowed connections go on. No I/O. */
#pragma once

#include "policy/hosts.h"

enum upstream_kind { UPSTREAM_NONE, UPSTREAM_HTTP, UPSTREAM_SOCKS, UPSTREAM_UNUSABLE };

struct upstream {
    enum upstream_kind kind;
    const char *variable; /* Its value may hold a password, so messages name only this. */
    struct target where;
    const char *user, *password; /* Both NULL, or neither. */
};

struct upstreams {
    struct upstream http, https;
    host_rules skipped;
    bool skips_all;
};

/* Reads http_proxy, https_proxy, all_proxy and no_proxy, in either case. Fails only when memory runs out. */
int upstreams_read(struct arena *arena, char *const *environment, const struct hosts *hosts, struct upstreams *out);
bool upstreams_exist(const struct upstreams *upstreams);

enum traffic { TRAFFIC_UNKNOWN, TRAFFIC_HTTP, TRAFFIC_TUNNEL };

/* The proxy to go through, or NULL. */
const struct upstream *upstream_for(const struct upstreams *upstreams, const struct target *target,
                                    enum traffic traffic);
