/* Directories that an agent may write, and hosts that it may reach, until the user's request ends. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "broker/task.h"

enum { CHECK_INTERVAL_MS = 1000 };

struct grant {
    struct grant *older;
    int64_t made_ms;
    bool has_lapsed;
    size_t made;        /* How many of the path's last components were made for it. */
    struct target host; /* Its port is 0 for a directory. */
    char path[];
};

static bool is_in_force(const struct agent *agent, const struct grant *grant)
{
    return agent->host->has_turns || agent->host->now_ms() - grant->made_ms < GRANT_LIFETIME_MS;
}

/* Follows no symlink, since a command could have put one in place of a directory. */
static void remove_if_empty(char *path, size_t count)
{
    for (; count > 0; count--) {
        char name[NAME_MAX + 1] = "";
        strncpy(name, path_basename(path), NAME_MAX);
        path_pop(path);
        AUTO_CLOSE int parent = fd_open_exact(AT_FDCWD, path);
        if (parent < 0 || (unlinkat(parent, name, AT_REMOVEDIR) < 0 && errno != ENOENT))
            return;
    }
}

/* Newest first, since a later grant may lie in a directory that an earlier one made. */
static void drop_from(struct grant **link)
{
    for (struct grant *grant; (grant = *link);) {
        *link = grant->older;
        remove_if_empty(grant->path, grant->made);
        free(grant);
    }
}

static bool has_grants(const struct task *task)
{
    return task->has_grants;
}

void grants_end(struct agent *agent)
{
    agent_cancel_tasks(agent, has_grants);
    tenants_evict(&agent->tenants, true);
    drop_from(&agent->grants);
    loop_remove(&agent->grant_timer);
}

/* A call that began in time may finish, so its directories stay until none is running. */
static void on_timer(void *context, short events)
{
    struct agent *agent = context;
    bool is_in_use = is_in_force(agent, agent->grants);

    (void)events;
    for (struct grant *grant = agent->grants; grant; grant = grant->older) {
        if (!grant->has_lapsed && !is_in_force(agent, grant))
            tenants_evict(&agent->tenants, true);
        grant->has_lapsed = !is_in_force(agent, grant);
    }
    for (const struct task *task = agent->tasks; task; task = task->next)
        is_in_use |= task->has_grants;
    if (is_in_use)
        agent->grant_timer.deadline_ms = clock_now_ms() + CHECK_INTERVAL_MS;
    else
        grants_end(agent);
}

static int start_timer(struct agent *agent)
{
    if (agent->host->has_turns || agent->grant_timer.loop)
        return 0;
    agent->grant_timer = (struct watcher){ -1, .deadline_ms = clock_now_ms(), .ready = on_timer, .context = agent };
    return loop_add(agent->host->loop, &agent->grant_timer);
}

/* Cuts the path back to the part that exists. */
static void keep_existing(char *path)
{
    while (path[1] && file_type_at(AT_FDCWD, path) == FILE_ABSENT)
        path_pop(path);
}

int grants_add(struct agent *agent, const char *directory, struct cordon_error *err)
{
    struct grant *grant = malloc(sizeof *grant + strlen(directory) + 1);

    if (!grant)
        return error_no_memory(err);
    *grant = (struct grant){ .made_ms = agent->host->now_ms() };
    stpcpy(grant->path, directory);
    AUTO_CLOSE int fd = dir_make_path(directory, &grant->made);
    if (fd < 0 || start_timer(agent) < 0) {
        error_format(err, CORDON_E_PATH, errno, "cannot make the directory %s", directory);
        keep_existing(grant->path);
        drop_from(&grant);
        return -1;
    }
    grant->older = agent->grants;
    agent->grants = grant;
    return 0;
}

int grants_add_host(struct agent *agent, const struct target *host, struct cordon_error *err)
{
    struct grant *grant = calloc(1, sizeof *grant + TARGET_TEXT_BYTES);

    if (!grant || start_timer(agent) < 0) {
        free(grant);
        return error_no_memory(err);
    }
    *grant = (struct grant){ agent->grants, agent->host->now_ms(), .host = *host };
    target_format(host, grant->path);
    agent->grants = grant;
    return 0;
}

/* The user's refusal beats an earlier grant. */
static bool opens_host(const struct agent *agent, const struct grant *grant)
{
    return grant->host.port && !family_has_refused(agent->family, &grant->host);
}

bool grants_have_host(const struct agent *agent, const struct target *host)
{
    for (const struct grant *grant = agent->grants; grant && is_in_force(agent, grant); grant = grant->older)
        if (opens_host(agent, grant) && targets_are_alike(&grant->host, host))
            return true;
    return false;
}

int grants_add_rules(const struct agent *agent, struct arena *arena, struct settings *settings)
{
    for (const struct grant *grant = agent->grants; grant && is_in_force(agent, grant); grant = grant->older) {
        if (opens_host(agent, grant) && targets_allow(arena, &settings->hosts, &grant->host) < 0)
            return -1;
        if (grant->host.port)
            continue;
        struct rule_setting rule = { LEVEL_WRITE, arena_strdup(arena, grant->path), TRAIT_APPROVED, .source = "grant" };
        if (!rule.text || rule_settings_add(arena, &settings->rules, rule) < 0)
            return -1;
    }
    return 0;
}

json_t *grants_list(const struct agent *agent, bool of_hosts)
{
    json_t *list = json_array();

    for (const struct grant *grant = agent->grants; grant && is_in_force(agent, grant); grant = grant->older)
        if (of_hosts ? opens_host(agent, grant) : !grant->host.port)
            json_array_insert_new(list, 0, value_from_string(grant->path));
    return list;
}
