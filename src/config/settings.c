/* The names of settings' values, and what holds for settings from any source. */
#include "config/settings.h"

#include <limits.h>

#include "base/text.h"
#include "config/places.h"

const char *backend_name(enum backend_id backend)
{
    static const char *const names[] = {
        [BACKEND_AUTO] = "auto",         [BACKEND_NAMESPACES] = "namespaces", [BACKEND_LANDLOCK] = "landlock",
        [BACKEND_SEATBELT] = "seatbelt", [BACKEND_WINDOWS] = "windows",       [BACKEND_RUNNER] = "runner",
        [BACKEND_NONE] = "none",
    };
    return names[backend];
}

const char *approval_mode_name(enum approval_mode mode)
{
    static const char *const names[] = {
        [APPROVAL_AUTO_REVIEW] = "auto-review",
        [APPROVAL_HUMAN] = "human",
        [APPROVAL_ALLOW_ALL] = "allow-all",
        [APPROVAL_INVALID] = "invalid",
    };
    return names[mode];
}

const char *isolation_name(enum isolation isolation)
{
    return isolation == ISOLATION_WORKTREE ? "worktree" : isolation == ISOLATION_OVERLAY ? "overlayfs" : "none";
}

const char *file_format_name(enum file_format format)
{
    static const char *const names[] = {
        [FORMAT_CORDON] = "cordon",         [FORMAT_PI_SETTINGS] = "pi-settings",
        [FORMAT_PI_SANDBOX] = "pi-sandbox", [FORMAT_FS_SANDBOX] = "pi-fs-sandbox",
        [FORMAT_CODEX] = "codex",
    };
    return names[format];
}

bool settings_parse_mode(const char *name, enum mode *out)
{
    for (enum mode mode = MODE_WORKSPACE_WRITE; name && mode <= MODE_FULL_ACCESS; mode++) {
        if (text_equal(name, mode_name(mode))) {
            *out = mode;
            return true;
        }
    }
    return false;
}

bool settings_parse_backend(const char *name, enum backend_id *out)
{
    for (enum backend_id backend = BACKEND_AUTO; name && backend < BACKEND_NONE; backend++) {
        if (text_equal(name, backend_name(backend))) {
            *out = backend;
            return true;
        }
    }
    return false;
}

bool settings_parse_caches(const char *name, enum caches_setting *out)
{
    static const char *const names[] = { [CACHES_PRIVATE] = "private", "shared", "off" };

    for (enum caches_setting caches = CACHES_PRIVATE; name && caches <= CACHES_OFF; caches++) {
        if (text_equal(name, names[caches])) {
            *out = caches;
            return true;
        }
    }
    return false;
}

bool settings_parse_seconds(double seconds, int64_t *out_ms)
{
    if (!(seconds > 0 && seconds <= INT_MAX))
        return false;
    *out_ms = (int64_t)(seconds * 1000) + 1;
    return true;
}

bool mode_is_wider(enum mode mode, enum mode other)
{
    return mode != other && (mode == MODE_FULL_ACCESS || other == MODE_READ_ONLY);
}

void settings_waive(struct settings *settings, const struct settings *earlier)
{
    settings->waived.rules = earlier->rules.count;
    settings->waived.strict = earlier->strict;
    settings->waived.network = earlier->network == NETWORK_OFF;
}

int rule_settings_add(struct arena *arena, rule_settings *list, struct rule_setting rule)
{
    struct rule_setting *added = LIST_ADD(arena, *list);

    if (!added)
        return -1;
    *added = rule;
    return 0;
}

/* A list that is full is copied when it next grows. */
int settings_anchor(struct arena *arena, struct settings *settings, const char *base)
{
    rule_settings *lists[] = { &settings->rules, &settings->allow_sockets, &settings->allow_devices };

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        EACH(rule, *lists[i])
            rule->base = rule->base ? rule->base : base;
    if (settings->config_path && !(settings->config_path = places_anchor(arena, base, settings->config_path)))
        return -1;
    return base ? 0 : -1;
}

struct settings settings_share(const struct settings *settings)
{
    struct settings copy = *settings;
    string_list *lists[] = { &copy.confined_unset_env, &copy.guarded,  &copy.env,
                             &copy.unset_env,          &copy.only_env, &copy.warnings };

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        lists[i]->capacity = lists[i]->count;
    copy.rules.capacity = copy.rules.count;
    copy.allow_sockets.capacity = copy.allow_sockets.count;
    copy.allow_devices.capacity = copy.allow_devices.count;
    copy.hosts.allowed.capacity = copy.hosts.allowed.count;
    copy.hosts.pins.capacity = copy.hosts.pins.count;
    copy.hosts.ports.capacity = copy.hosts.ports.count;
    copy.hosts.published.capacity = copy.hosts.published.count;
    copy.files.capacity = copy.files.count;
    return copy;
}
