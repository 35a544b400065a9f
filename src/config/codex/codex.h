/* Codex's policy JSON, in both of its generations. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

struct builder;
struct cordon_error;
struct document;
struct reading;
struct settings;

enum codex_generation { CODEX_SANDBOX_POLICY, CODEX_PERMISSION_PROFILE };

struct codex_settings {
    bool is_in_force; /* Each writable root has Codex's guards. */
    /* Set before reading. cordon stands in for Codex's helper, and adds no rules of its own to the policy. */
    bool is_helper;
    bool is_routed;    /* Set before reading. The network is off, whatever the policy says. */
    bool hides_system; /* With `strict`: not even the system's directories are there unless a rule names them. */
    bool guards_aws;
    enum codex_generation generation; /* Of the policy that was read last. */
    string_list yielding_roots;       /* Canonical. These lift no guard that they lie in. */
};

bool codex_is_policy(const struct document *document);
int codex_read(struct reading *reading, struct settings *settings);
/* These allow the ports of the proxies that the environment names. The second reads the value of --managed-network. */
int codex_route_to_any_proxy(struct arena *arena, struct settings *settings, struct cordon_error *err);
int codex_route_to_managed_proxies(struct reading *reading, struct settings *settings);
/* What is read-only in each writable root. It comes after the user's rules and cordon's own guards. */
int codex_add_guards(struct builder *builder);
