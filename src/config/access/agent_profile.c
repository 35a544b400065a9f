/*
 * What a whole agent needs. Its directory stays a guard, and only the state that is listed here is opened, so a
 * setting that a later version adds is safe. The rules are patterns: those follow no symlink,
 * and have no mount that would stop a file from being replaced.
 */
#include "config/access/access.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/store.h"
#include "base/text.h"
#include "config/builder.h"
#include "config/places.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Shell snapshots are left out: an unconfined agent that is running beside this one would execute them. */
static const struct profile {
    const char *name, *directory, *variable;
    const char *const *state;
    const char *kept; /* Instructions among the state. No link can stand in for a match of the pattern above. */
    const char *const *logins; /* Besides the one that every run hides. */
} profiles[] = {
    { "claude", ".claude", "CLAUDE_CONFIG_DIR",
      NAMES(".credentials.json*", ".oauth_refresh.lock", "history.jsonl*", "projects/*", "sessions", "file-history",
            "todos", "tasks", "plans", "paste-cache", "image-cache", "debug", "statsig", "telemetry",
            "stats-cache.json*"),
      "projects/*/memory", NAMES(".claude.json", "backups") },
    { "codex", ".codex", "CODEX_HOME",
      NAMES("auth.json", "history.jsonl", "session_index.jsonl", "sessions", "archived_sessions", "log", "*.sqlite",
            "*.sqlite-*", "*-locks", "installation_id", "version.json"),
      NULL, NAMES(".credentials.json") },
    /* Pi runs a key in auth.json that starts with "!", so that file is a setting. */
    { "pi", ".pi/agent", "PI_CODING_AGENT_DIR", NAMES("sessions", "*.lock", "pi-debug.log"), NULL,
      NAMES("models.json") },
};

/* Agents look for these in the directory where they start, and in those above it. */
static const char *const instructions[] = {
    "AGENTS.md", "AGENTS.MD", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.MD", "CLAUDE.local.md", ".agents",
};

static const struct profile *find(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(profiles); i++)
        if (text_equal(name, profiles[i].name))
            return &profiles[i];
    return NULL;
}

/* A provider may cancel the old token when it issues a new one, which Pi could then not save. */
static int warn_of_renewal(struct arena *arena, struct settings *settings, const struct profile *pi)
{
    enum { MAX_BYTES = 1 << 20 };
    const char *moved = getenv(pi->variable);
    const char *path =
        moved && *moved ? arena_printf(arena, "%s/auth.json", moved) : places_expand(arena, "~/.pi/agent/auth.json");
    char *logins;

    if (!path || fd_load(arena, AT_FDCWD, path, MAX_BYTES, &logins) < 0 || !strstr(logins, "\"oauth\""))
        return 0;
    return string_list_add(arena, &settings->warnings,
                           "Pi's auth.json can name commands and stays read-only, so a subscription that Pi renews "
                           "in this run needs a new login outside; an API key avoids that");
}

int agent_profile_settle(struct arena *arena, struct settings *settings, struct cordon_error *err)
{
    const struct profile *profile = find(settings->agent);

    if (!settings->agent)
        return 0;
    if (!profile)
        return error_set(err, CORDON_E_USAGE, "--agent %s is not known; give claude, codex or pi", settings->agent);
    if (settings->strict)
        return error_set(err, CORDON_E_USAGE, "--agent needs the home directory, which %s%s hides; drop one of them",
                         settings->set_by.strict ? "\"strict\" in " : "--strict",
                         settings->set_by.strict ? settings->set_by.strict : "");
    if (settings->mode == MODE_FULL_ACCESS)
        return error_set(err, CORDON_E_USAGE,
                         "--agent cannot guard the agent's settings in danger-full-access; choose another mode");
    if (settings->network == NETWORK_DEFAULT)
        settings->network = NETWORK_ON;
    return text_equal(profile->name, "pi") && warn_of_renewal(arena, settings, profile) < 0 ? error_no_memory(err) : 0;
}

bool agent_profile_owns(const struct settings *settings, const char *variable)
{
    const struct profile *profile = find(settings->agent);
    return profile && variable && text_equal(variable, profile->variable);
}

static int find_directory(struct builder *builder, const struct profile *profile, struct resolved *out)
{
    const char *moved = getenv(profile->variable);

    if (moved && *moved == '/')
        return builder_resolve(builder, "/", moved, out);
    if (!builder->policy->homes.count)
        return error_set(builder->err, CORDON_E_PATH, "--agent needs a home directory; set HOME");
    return builder_resolve(builder, builder->policy->homes.items[0], profile->directory, out);
}

static int add_pattern(struct builder *builder, const struct resolved *directory, const char *pattern, enum level level)
{
    bool is_state = level == LEVEL_WRITE;
    struct rule rule = { .pattern = pattern,
                         .level = level,
                         .kind = is_state ? RULE_PLAIN : RULE_GUARD,
                         .source = is_state ? "the agent's state" : "guard" };
    char path[PATH_MAX];

    if (is_state && (path_join(path, directory->path, pattern) < 0 || builder_users_objection(builder->policy, path)))
        return 0;
    if (is_state && builder->is_for_run && strchr(pattern, '/') && store_make_parents(path) < 0)
        return error_from_errno(builder->err, CORDON_E_PATH, "cannot make the directory for %s", path);
    return builder_add(builder, directory, rule);
}

/* Pi makes this file when it starts, and gives up if it cannot. */
static int make_empty_login(struct builder *builder, const char *directory)
{
    char path[PATH_MAX];
    AUTO_CLOSE int fd =
        path_join(path, directory, "auth.json") < 0 ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd < 0 ? errno == EEXIST : fd_write_all(fd, "{}", 2) == 0)
        return 0;
    return error_from_errno(builder->err, CORDON_E_PATH, "cannot make auth.json in %s", directory);
}

static int open_state(struct builder *builder, const struct profile *profile)
{
    const char *moved = getenv(profile->variable);
    struct resolved where;

    if (moved && *moved && *moved != '/')
        return error_set(builder->err, CORDON_E_PATH, "%s is relative, so it cannot be guarded; make it absolute",
                         profile->variable);
    if (find_directory(builder, profile, &where) < 0)
        return -1;
    const struct link *link = builder_escaping_link(builder, &where);
    if (link)
        return builder_refuse_link(builder, link, &where, "the agent's directory");
    if (where.type != FILE_DIRECTORY && builder->is_for_run &&
        (store_make_parents(where.path) < 0 || (mkdir(where.path, 0700) < 0 && errno != EEXIST)))
        return error_from_errno(builder->err, CORDON_E_PATH, "cannot make the agent's directory %s", where.path);
    if (builder->is_for_run && text_equal(profile->name, "pi") && make_empty_login(builder, where.path) < 0)
        return -1;
    where.type = FILE_DIRECTORY;
    where.missing = 0;
    for (const char *const *pattern = profile->state; *pattern; pattern++)
        if (add_pattern(builder, &where, *pattern, LEVEL_WRITE) < 0)
            return -1;
    return profile->kept ? add_pattern(builder, &where, profile->kept, LEVEL_READ) : 0;
}

static int hide_login(struct builder *builder, const char *directory, const char *name)
{
    struct rule rule = { .level = LEVEL_HIDE, .kind = RULE_SECRET, .source = "secret" };
    struct resolved where;

    if (builder_try_resolve(builder, directory, name, &where) < 0 || !resolved_may_exist(&where) ||
        where.type == FILE_SPECIAL)
        return 0;
    return builder_add_protection(builder, &where, rule);
}

/* Claude Code keeps .claude.json beside its directory, unless that is moved. */
static int hide_logins(struct builder *builder, const struct profile *profile)
{
    struct resolved where;

    if (find_directory(builder, profile, &where) < 0)
        return -1;
    for (const char *const *name = profile->logins; where.type == FILE_DIRECTORY && *name; name++)
        if (hide_login(builder, where.path, *name) < 0)
            return -1;
    EACH(home, builder->policy->homes)
        if (text_equal(profile->name, "claude") && hide_login(builder, *home, ".claude.json") < 0)
            return -1;
    return 0;
}

/* Where the directory is read-only, a link in it may still lead to a writable file. */
static int guard_instructions(struct builder *builder, const char *start)
{
    char directory[PATH_MAX];

    for (path_copy(directory, start); !text_equal(directory, "/"); path_pop(directory)) {
        if (builtin_guard_project(builder, directory) < 0)
            return -1;
        for (size_t i = 0; i < COUNT_OF(instructions); i++)
            if (builder_guard(builder, directory, instructions[i]) < 0)
                return -1;
    }
    return 0;
}

/* Pi loads its extensions from compiled copies, which it keeps in the temporary directory. */
static int guard_compiled_extensions(struct builder *builder)
{
    const char *tmpdir = getenv("TMPDIR");
    const char *path = arena_printf(builder->arena, "%s/jiti", tmpdir && *tmpdir == '/' ? tmpdir : "/tmp");

    return path ? builder_guard(builder, "/", path) : error_no_memory(builder->err);
}

int agent_profile_add(struct builder *builder)
{
    const struct profile *own = find(builder->settings->agent);
    const struct policy *policy = builder->policy;

    if (!own)
        return 0;
    for (size_t i = 0; i < COUNT_OF(profiles); i++)
        if (&profiles[i] == own ? open_state(builder, own) < 0 : hide_logins(builder, &profiles[i]) < 0)
            return -1;
    if (!text_equal(policy->cwd, policy->workspace) && guard_instructions(builder, policy->workspace) < 0)
        return -1;
    return guard_instructions(builder, policy->cwd) < 0 ? -1 : guard_compiled_extensions(builder);
}
