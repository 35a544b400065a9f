/* The rules that every confined run has: system directories, devices, secrets and guards. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/doubt.h"
#include "base/path.h"
#include "base/text.h"
#include "config/access/access.h"
#include "config/builder.h"
#include "config/config.h"
#include "config/places.h"
#include "system/system.h"

static const struct {
    const char *path;
    enum level level;
    enum rule_kind kind;
    enum file_type type;
} system_paths[] = {
    { "/proc", LEVEL_READ, RULE_PROC, FILE_DIRECTORY },
    { "/dev", LEVEL_HIDE, RULE_DEV, FILE_DIRECTORY }, /* A disk's device node would show root every hidden file. */
    { "/dev/pts", LEVEL_WRITE, RULE_TERMINALS, FILE_DIRECTORY },
    { "/dev/shm", LEVEL_WRITE, RULE_SHARED_MEMORY, FILE_DIRECTORY },
};

static const char *const devices[] = { "null", "zero", "full", "random", "urandom", "tty", "ptmx" };

static const char *const strict_directories[] = {
    "usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "etc", "nix/store", "run/current-system/sw",
};

/* Only root can read these, and --strict should not show them to it. */
static const char *const system_secrets[] = {
    "shadow",
    "shadow-",
    "gshadow",
    "gshadow-",
    "ssl/private",
    "ssh/ssh_host_rsa_key",
    "ssh/ssh_host_ecdsa_key",
    "ssh/ssh_host_ed25519_key",
};

/* A path in the home directory, which a variable can also put elsewhere. */
struct home_path {
    const char *path;
    const char *variable;
    const char *beneath_variable;
};

static const struct home_path secrets[] = {
    { ".ssh", NULL, NULL },
    { ".aws", "AWS_SHARED_CREDENTIALS_FILE", "." },
    { ".azure", "AZURE_CONFIG_DIR", "." },
    { ".gnupg", "GNUPGHOME", "." },
    { ".kube", "KUBECONFIG", "." },
    { ".config/gh", "XDG_CONFIG_HOME", "gh" },
    { ".config/gcloud", "XDG_CONFIG_HOME", "gcloud" },
    { NULL, "GH_CONFIG_DIR", "." },
    { NULL, "CLOUDSDK_CONFIG", "." },
    { ".docker/config.json", "DOCKER_CONFIG", "config.json" },
    { ".netrc", NULL, NULL },
    { ".git-credentials", NULL, NULL },
    { ".config/git/credentials", "XDG_CONFIG_HOME", "git/credentials" },
    { ".pypirc", NULL, NULL },
    { ".cargo/credentials.toml", "CARGO_HOME", "credentials.toml" },
    { ".cargo/credentials", "CARGO_HOME", "credentials" },
    { ".pi/agent/auth.json", "PI_CODING_AGENT_DIR", "auth.json" },
    { ".pi/agent/mcp-auth.json", "PI_CODING_AGENT_DIR", "mcp-auth.json" },
    { ".codex/auth.json", "CODEX_HOME", "auth.json" },
    { ".claude/.credentials.json", "CLAUDE_CONFIG_DIR", ".credentials.json" },
};

static const struct home_path windows_secrets[] = {
    { "AppData/Roaming/GitHub CLI", "APPDATA", "GitHub CLI" },
    { "AppData/Roaming/gcloud", "APPDATA", "gcloud" },
    { "AppData/Roaming/gnupg", "APPDATA", "gnupg" },
    { "_netrc", NULL, NULL },
};

/* The logins of gh and Claude Code are there. */
static const struct home_path macos_secrets[] = { { "Library/Keychains", NULL, NULL } };

static const char *const public_ssh_files[] = { "*.pub", "known_hosts", "config" };

static const struct home_path own_settings[] = {
    { ".config/cordon", "XDG_CONFIG_HOME", "cordon" },
    { ".local/state/cordon", "XDG_STATE_HOME", "cordon" },
};

static const struct home_path settings_of_agents[] = {
    { ".pi", "PI_CODING_AGENT_DIR", "." },
    { ".codex", "CODEX_HOME", "." },
    { ".claude", "CLAUDE_CONFIG_DIR", "." },
    { ".claude.json", NULL, NULL },
};

static const char *const startup_files[] = {
    ".profile", ".bashrc",   ".bash_profile", ".bash_login",  ".bash_logout", ".bash_aliases",
    ".zshenv",  ".zprofile", ".zshrc",        ".zlogin",      ".zlogout",     ".kshrc",
    ".cshrc",   ".tcshrc",   ".login",        ".config/fish", ".gitconfig",   ".config/git/config",
};

/* OneDrive moves the folder of documents. */
static const char *const windows_startup_files[] = {
    "Documents/PowerShell",
    "Documents/WindowsPowerShell",
    "OneDrive/Documents/PowerShell",
    "OneDrive/Documents/WindowsPowerShell",
    "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup",
};

static const char *const macos_startup_files[] = { "Library/LaunchAgents" };

static const char *const project_files[] = { ".cordon.json", ".pi", ".codex", ".claude", ".mcp.json" };

static const struct rule secret_rule = { .level = LEVEL_HIDE, .kind = RULE_SECRET, .source = "secret" };
static const struct rule system_rule = { .level = LEVEL_READ, .source = "system" };

static int add_if_present(struct builder *builder, const char *base, const char *text, struct rule rule)
{
    struct resolved where;

    if (builder_resolve(builder, base, text, &where) < 0)
        return -1;
    if (where.type == FILE_ABSENT)
        return 0;
    return builder_show_links(builder, &where) < 0 ? -1 : builder_add(builder, &where, rule);
}

static int add_strict_system(struct builder *builder)
{
    bool is_shown = !builder->settings->codex.hides_system;

    for (size_t i = 0; is_shown && i < COUNT_OF(strict_directories); i++)
        if (add_if_present(builder, "/", strict_directories[i], system_rule) < 0)
            return -1;
    for (size_t i = 0; geteuid() == 0 && i < COUNT_OF(system_secrets); i++)
        if (add_if_present(builder, "/etc", system_secrets[i], secret_rule) < 0)
            return -1;
    /* It is often a link into /run. */
    return is_shown && policy_is_online(builder->policy) ? add_if_present(builder, "/etc", "resolv.conf", system_rule)
                                                         : 0;
}

int builtin_add_system(struct builder *builder)
{
    struct rule device = { .level = LEVEL_WRITE, .kind = RULE_DEVICE, .source = "system" };

    if (system_traits.has_drives)
        return 0;
    for (size_t i = 0; i < COUNT_OF(system_paths); i++) {
        struct resolved where = { .path = system_paths[i].path, .type = system_paths[i].type };
        struct rule rule = { .level = system_paths[i].level, .kind = system_paths[i].kind, .source = "system" };
        if (builder_add(builder, &where, rule) < 0)
            return -1;
    }
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        if (add_if_present(builder, "/dev", devices[i], device) < 0)
            return -1;
    return builder->policy->strict ? add_strict_system(builder) : 0;
}

static bool is_public_ssh_file(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(public_ssh_files); i++)
        if (fnmatch(public_ssh_files[i], name, 0) == 0)
            return true;
    return false;
}

/* Dotfile managers keep the real file elsewhere and put a symlink in the secret directory. */
static int add_secret_entry(struct builder *builder, const char *directory, const char *name, bool is_public)
{
    struct resolved where;

    if (builder_try_resolve(builder, directory, name, &where) < 0 ||
        (where.type != FILE_REGULAR && (is_public || !where.locked_length)))
        return 0;
    if (!is_public)
        return path_within(where.path, directory) ? 0 : builder_add_protection(builder, &where, secret_rule);
    if (where.links.count)
        return builder_show_links(builder, &where);
    return builder_add(builder, &where, (struct rule){ .level = LEVEL_READ, .source = "public ssh file" });
}

static int add_secret_entries(struct builder *builder, const char *directory, bool has_public_files)
{
    AUTO_DIR struct dir dir;

    dir_open(&dir, AT_FDCWD, directory);
    while (dir_next(&dir)) {
        bool is_public = is_public_ssh_file(dir.name);
        if (is_public ? !has_public_files : dir.type != FILE_SYMLINK)
            continue;
        if (add_secret_entry(builder, directory, dir.name, is_public) < 0)
            return -1;
    }
    return 0;
}

static int add_secret(struct builder *builder, const char *base, const char *text, bool only_if_present)
{
    struct resolved where;

    if (builder_try_resolve(builder, base, text, &where) < 0)
        return builder_protect(builder, base, text, secret_rule);
    /* People switch a tool's file off by linking it to /dev/null. */
    if (where.type == FILE_SPECIAL || (only_if_present && !resolved_may_exist(&where)))
        return 0;

    bool was_visible = policy_decide(builder->policy, where.path).level != LEVEL_HIDE;
    if (builder_add_protection(builder, &where, secret_rule) < 0)
        return -1;
    struct verdict now = policy_decide(builder->policy, where.path);
    if (where.type != FILE_DIRECTORY || now.level != LEVEL_HIDE)
        return 0;
    /* The public files are an exception to this rule alone, not to --strict or the user's --hide. */
    return add_secret_entries(builder, where.path, was_visible && text_equal(text, ".ssh"));
}

/* The absolute path that the entry's variable gives, or NULL. */
static const char *moved_path(const struct home_path *entry, char buffer[PATH_MAX])
{
    const char *directory = entry->variable ? getenv(entry->variable) : NULL;
    return directory && *directory == '/' && path_join(buffer, directory, entry->beneath_variable) == 0 ? buffer : NULL;
}

static int add_secrets(struct builder *builder, const struct home_path *paths, size_t count)
{
    const string_list *homes = &builder->policy->homes;
    char buffer[PATH_MAX];

    for (size_t i = 0; i < count; i++) {
        if (agent_profile_owns(builder->settings, paths[i].variable))
            continue;
        EACH(home, *homes)
            if (paths[i].path && add_secret(builder, *home, paths[i].path, home != homes->items) < 0)
                return -1;
        if (moved_path(&paths[i], buffer) && add_secret(builder, "/", buffer, false) < 0)
            return -1;
    }
    return 0;
}

int builtin_add_secrets(struct builder *builder)
{
    if (add_secrets(builder, secrets, COUNT_OF(secrets)) < 0 ||
        (system_traits.has_library && add_secrets(builder, macos_secrets, COUNT_OF(macos_secrets)) < 0))
        return -1;
    return system_traits.has_drives ? add_secrets(builder, windows_secrets, COUNT_OF(windows_secrets)) : 0;
}

/* They hold copies of files that rules hide. */
static int hide_store(struct builder *builder, const char *name)
{
    const char *store = places_state_file(builder->arena, name);
    struct rule rule = { .level = LEVEL_HIDE, .kind = RULE_SECRET, .source = name };
    struct resolved where;

    if (!store || doubt_note(access(store, F_OK), store) < 0 || builder_try_resolve(builder, "/", store, &where) < 0)
        return 0;
    return builder_add_protection(builder, &where, rule);
}

int builtin_hide_stores(struct builder *builder)
{
    return hide_store(builder, PLACES_CHECKOUTS) < 0 ? -1 : hide_store(builder, PLACES_SESSIONS);
}

int builtin_guard_project(struct builder *builder, const char *directory)
{
    for (size_t i = 0; i < COUNT_OF(project_files); i++)
        if (builder_guard(builder, directory, project_files[i]) < 0)
            return -1;
    return 0;
}

static int guard_if_writable(struct builder *builder, const char *home, const char *const *files, size_t count)
{
    bool expects_grants = builder->settings->ask || builder->settings->ask_command || builder->settings->candidate;
    char path[PATH_MAX];

    for (size_t i = 0; i < count; i++) {
        if (path_join(path, home, files[i]) < 0)
            continue;
        /* The user's own rule on it does not reach where the links in it lead. */
        struct verdict verdict = policy_decide(builder->policy, path);
        if (!expects_grants && verdict.level != LEVEL_WRITE && verdict.rule->origin != ORIGIN_USER)
            continue;
        if (builder_guard(builder, home, files[i]) < 0)
            return -1;
    }
    return 0;
}

static int guard_startup_files(struct builder *builder, const char *home)
{
    if (guard_if_writable(builder, home, startup_files, COUNT_OF(startup_files)) < 0 ||
        (system_traits.has_library &&
         guard_if_writable(builder, home, macos_startup_files, COUNT_OF(macos_startup_files)) < 0))
        return -1;
    return system_traits.has_drives
               ? guard_if_writable(builder, home, windows_startup_files, COUNT_OF(windows_startup_files))
               : 0;
}

int builtin_guard_startup_files(struct builder *builder)
{
    const char *zsh = getenv("ZDOTDIR");
    struct resolved where;

    if (builder->settings->codex.is_helper)
        return 0;
    EACH(home, builder->policy->homes)
        if (guard_startup_files(builder, *home) < 0)
            return -1;
    if (!zsh || *zsh != '/' || builder_try_resolve(builder, "/", zsh, &where) < 0 || where.type != FILE_DIRECTORY)
        return 0;
    return guard_startup_files(builder, where.path);
}

static int guard_settings(struct builder *builder, const struct home_path *paths, size_t count)
{
    char buffer[PATH_MAX];

    for (size_t i = 0; i < count; i++) {
        EACH(home, builder->policy->homes)
            if (builder_guard(builder, *home, paths[i].path) < 0)
                return -1;
        if (moved_path(&paths[i], buffer) && builder_guard(builder, "/", buffer) < 0)
            return -1;
    }
    return 0;
}

static int guard_in_temporary(struct builder *builder, const char *name)
{
    const char *directories[] = { getenv("TMPDIR"), places_shared_temporary() };
    char path[PATH_MAX];

    for (size_t i = 0; i < COUNT_OF(directories); i++)
        if (directories[i] && *directories[i] == '/' && path_join(path, directories[i], name) == 0 &&
            builder_guard_cache(builder, "/", path) < 0)
            return -1;
    return 0;
}

/* Pi runs the compiled extensions in one, cordon's among them. The other tells macOS's /usr/bin/git what to run. */
static int guard_temporary_caches(struct builder *builder)
{
    const char *agent_dir = places_pi_agent_dir(builder->arena);

    if (agent_dir && doubt_note(access(agent_dir, F_OK), agent_dir) == 0 && guard_in_temporary(builder, "jiti") < 0)
        return -1;
    return system_traits.has_library ? guard_in_temporary(builder, "xcrun_db") : 0;
}

int builtin_add_guards(struct builder *builder)
{
    const struct codex_settings *codex = &builder->settings->codex;

    /* Codex's policy cannot know of cordon's own settings, which decide what later runs may do. */
    if (codex->is_helper)
        return codex->is_in_force ? guard_settings(builder, own_settings, COUNT_OF(own_settings)) : 0;
    if (guard_settings(builder, own_settings, COUNT_OF(own_settings)) < 0 ||
        guard_settings(builder, settings_of_agents, COUNT_OF(settings_of_agents)) < 0 ||
        builtin_guard_startup_files(builder) < 0 || guard_temporary_caches(builder) < 0)
        return -1;
    return builtin_guard_project(builder, builder->policy->workspace);
}

static int list_variables(struct arena *arena, const struct home_path *paths, size_t count, string_list *out)
{
    for (size_t i = 0; i < count; i++) {
        bool is_new = paths[i].variable;
        EACH(name, *out)
            is_new = is_new && !text_equal(*name, paths[i].variable);
        if (is_new && string_list_add(arena, out, paths[i].variable) < 0)
            return -1;
    }
    return 0;
}

int config_list_place_variables(struct arena *arena, string_list *out)
{
    if (list_variables(arena, own_settings, COUNT_OF(own_settings), out) < 0 ||
        list_variables(arena, settings_of_agents, COUNT_OF(settings_of_agents), out) < 0 ||
        list_variables(arena, secrets, COUNT_OF(secrets), out) < 0)
        return -1;
    return string_list_add(arena, out, "GIT_CONFIG_GLOBAL") < 0 ? -1 : string_list_add(arena, out, "ZDOTDIR");
}
