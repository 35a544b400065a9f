/* What is in force for a Claude Code session. */
#include "cli/claude/confinement.h"

#include <stdlib.h>
#include <sys/auxv.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "cli/claude/claude.h"
#include "cli/claude/directories.h"
#include "cli/claude/request.h"
#include "config/config.h"
#include "config/places.h"

/* Every call loads the configuration anew, so the hook tells its warnings just once. */
static void keep_quiet(void *context, int64_t agent_id, const char *message)
{
    (void)context, (void)agent_id, (void)message;
}

static const struct broker_host host = { .now_ms = clock_since_boot_ms, .notify = keep_quiet };

static int guard(struct arena *arena, struct settings *options, const char *path)
{
    return path && *path == '/' ? string_list_add(arena, &options->guarded, arena_strdup(arena, path)) : 0;
}

/* These run outside the sandbox for every later call. Claude Code also runs itself as its ripgrep. */
static int guard_programs(const struct session *session, struct settings *options)
{
    char link[FD_NAME_BYTES];
    char own[PATH_MAX];
    char claude[PATH_MAX];
    const char *paths[] = {
        (const char *)getauxval(AT_EXECFN), /* As the launcher spells it, with any symlinks. */
        realpath("/proc/self/exe", own),
        realpath(fd_numbered_name(link, "/proc/", (unsigned)session->pid, "/exe"), claude),
    };

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (guard(session->arena, options, paths[i]) < 0)
            return -1;
    return 0;
}

/* Claude Code reads output back from its directory, and a symlink there would show the model any file. */
static int guard_temporaries(struct arena *arena, struct settings *options)
{
    const char *socket = getenv("CLAUDE_CODE_MESSAGING_SOCKET");
    const char *users = directory_of_user(arena);

    return !users || guard(arena, options, users) < 0 ? -1 : guard(arena, options, socket);
}

/* It takes servers, skills and agents from the directories above the project too. */
static int guard_above(struct arena *arena, struct settings *options)
{
    static const char *const names[] = { ".claude", ".mcp.json" };
    char directory[PATH_MAX] = "/";
    char path[PATH_MAX];

    for (path_copy(directory, options->workspace), path_pop(directory); directory[1]; path_pop(directory))
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (path_join(path, directory, names[i]) == 0 && guard(arena, options, path) < 0)
                return -1;
    return 0;
}

/* The model is told to read background output in one, and to keep temporary files in the other. */
static int open_session_directories(const struct session *session, struct settings *settings)
{
    const char *directory = directory_of_session(session);
    struct rule_setting rule = { LEVEL_READ, directory, TRAIT_APPROVED, .source = "Claude Code's session directory" };

    if (!directory)
        return 0;
    if (settings->strict && rule_settings_add(session->arena, &settings->rules, rule) < 0)
        return -1;
    rule.level = LEVEL_WRITE;
    rule.text = arena_printf(session->arena, "%s/scratchpad", directory);
    if (settings->mode != MODE_WORKSPACE_WRITE)
        return 0;
    return rule.text ? rule_settings_add(session->arena, &settings->rules, rule) : -1;
}

int confinement_open(const struct session *session, struct confinement *out, struct cordon_error *err)
{
    struct arena *arena = session->arena;
    struct config_file file = { places_config_file(arena, CLAUDE_CONFIG_FILE), .is_trusted = true };
    struct extra_config extra = { .files = { &file, file.path ? 1 : 0, 1 } };
    struct settings options = { 0 };
    const char *workspace;

    out->session = session;
    if (session_workspace(session, &options.workspace, err) < 0 ||
        config_find_workspace(arena, &options, &workspace, err) < 0)
        return -1;
    if (guard_programs(session, &options) < 0 || guard_temporaries(arena, &options) < 0 ||
        guard_above(arena, &options) < 0)
        return error_no_memory(err);
    if (agent_open(&host, 0, &options, &extra, &out->agent, err) < 0 ||
        agent_settings(out->agent, arena, workspace, false, &out->settings, err) < 0)
        return -1;
    if (out->settings.mode == MODE_FULL_ACCESS)
        return 0;
    if (open_session_directories(session, &out->settings) < 0)
        return error_no_memory(err);
    return request_apply_approved(session, &out->settings, err);
}

int confinement_make_policy(struct confinement *confinement, struct cordon_error *err)
{
    if (confinement->policy)
        return 0;
    return config_make_policy(confinement->session->arena, &confinement->settings, NULL, &confinement->policy, err);
}

void confinement_close(struct confinement *confinement)
{
    if (confinement->agent)
        agent_close(confinement->agent);
    confinement->agent = NULL;
}
