/* What is in force for a Claude Code session. */
#include "cli/claude/confinement.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/resolve.h"
#include "cli/claude/claude.h"
#include "cli/claude/directories.h"
#include "cli/claude/find.h"
#include "cli/claude/request.h"
#include "config/config.h"
#include "config/places.h"
#include "plan/plan.h"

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

/* Each of these can name a hook, and is often a link to a shared folder. A guard follows only the links in its top. */
static int guard_link_targets(struct arena *arena, struct settings *options, const char *directory)
{
    static const char *const patterns[] = {
        "skills/*", "skills/*/SKILL.md", "agents/*", "agents/*/*", "commands/*", "commands/*/*", "hooks/*",
    };
    string_list paths = { 0 };

    for (size_t i = 0; directory && i < COUNT_OF(patterns); i++)
        if (find_matches(arena, directory, patterns[i], &paths) < 0)
            return -1;
    EACH(path, paths)
        if (file_type_at(AT_FDCWD, *path) == FILE_SYMLINK && guard(arena, options, *path) < 0)
            return -1;
    return 0;
}

static int guard_project(struct arena *arena, struct settings *options, const char *directory)
{
    const char *settings = arena_printf(arena, "%s/.claude", directory);
    const char *servers = arena_printf(arena, "%s/.mcp.json", directory);

    if (!settings || !servers || guard(arena, options, settings) < 0 || guard(arena, options, servers) < 0)
        return -1;
    return guard_link_targets(arena, options, settings);
}

/* It takes servers, skills and agents from the directories above the project too. */
static int guard_projects(struct arena *arena, struct settings *options)
{
    char directory[PATH_MAX] = "/";

    for (path_copy(directory, options->workspace); directory[1]; path_pop(directory))
        if (guard_project(arena, options, directory) < 0)
            return -1;
    return guard_link_targets(arena, options, directory_of_config(arena));
}

/* Any of them may be given to `--add-dir`, which loads its skills. */
static int guard_writable(struct arena *arena, struct settings *options, const struct settings *in_force)
{
    struct resolved where;

    EACH(rule, in_force->rules) {
        const char *text = rule->level == LEVEL_WRITE ? places_expand(arena, rule->text) : NULL;
        if (text && resolve_path(arena, rule->base ? rule->base : in_force->cwd, text, &where) == 0 &&
            where.type == FILE_DIRECTORY && guard_project(arena, options, where.path) < 0)
            return -1;
    }
    return 0;
}

/* Set-up stores an answer about the network for everyone, so that one does not contradict the mode. */
static int waive_answer(struct confinement *confinement, const struct settings *options, const char *file,
                        struct cordon_error *err)
{
    struct arena *arena = confinement->session->arena;
    struct settings *settings = &confinement->settings;
    struct settings others = *options;

    if (settings->network != NETWORK_OFF || settings->waived.network)
        return 0;
    if (config_load(arena, NULL, &others, err) < 0)
        return -1;
    if (others.network == NETWORK_OFF && (others.mode != MODE_FULL_ACCESS || !others.waived.network))
        return 0;
    settings->waived.network = true;
    const char *warning = arena_printf(
        arena, "danger-full-access confines nothing, so commands have the network although %s turns it off", file);
    return string_list_add(arena, &settings->warnings, warning) < 0 ? error_no_memory(err) : 0;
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

static int fail_to_guard(struct cordon_error *err)
{
    return error_from_errno(err, CORDON_E_PATH, "cannot guard Claude Code's skills, agents and commands");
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
        guard_projects(arena, &options) < 0)
        return fail_to_guard(err);
    if (agent_open(&host, 0, &options, &extra, &out->agent, err) < 0 ||
        agent_settings(out->agent, arena, workspace, false, &out->settings, err) < 0)
        return -1;
    if (out->settings.mode == MODE_FULL_ACCESS)
        return waive_answer(out, &options, file.path, err);
    if (request_apply_approved(session, &out->settings, err) < 0)
        return -1;
    /* The family's settings are those by which a request is vetted. */
    struct family *family = out->agent->family;
    if (guard_writable(&family->arena, &family->settings, &out->settings) < 0)
        return fail_to_guard(err);
    out->settings.guarded = settings_share(&family->settings).guarded;
    return open_session_directories(session, &out->settings) < 0 ? error_no_memory(err) : 0;
}

int confinement_make_policy(struct confinement *confinement, struct cordon_error *err)
{
    struct policy *policy;
    struct plan plan;

    if (confinement->policy)
        return 0;
    if (config_make_policy(confinement->session->arena, &confinement->settings, NULL, &policy, err) < 0)
        return -1;
    /* That mode's policy drops every rule. The plan notices, and needs to know nothing of the host. */
    if (policy->mode == MODE_FULL_ACCESS &&
        plan_make(policy, &confinement->settings, &(struct host){ 0 }, &plan, err) < 0)
        return -1;
    confinement->policy = policy;
    return 0;
}

void confinement_close(struct confinement *confinement)
{
    if (confinement->agent)
        agent_close(confinement->agent);
    confinement->agent = NULL;
}
