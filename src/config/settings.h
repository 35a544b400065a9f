/* What the user asked for, before any path is resolved. Zero is the default everywhere. carry.c lists every pointer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "config/codex/codex.h"
#include "config/limits.h"
#include "policy/policy.h"

enum backend_id {
    BACKEND_AUTO,
    BACKEND_NAMESPACES,
    BACKEND_LANDLOCK,
    BACKEND_SEATBELT,
    BACKEND_WINDOWS,
    BACKEND_RUNNER,
    BACKEND_NONE, /* Only ever the result of danger-full-access; it cannot be asked for. */
};

enum network_setting { NETWORK_DEFAULT, NETWORK_OFF, NETWORK_ON };

enum isolation { ISOLATION_UNSET, ISOLATION_NONE, ISOLATION_WORKTREE, ISOLATION_OVERLAY };

enum rule_trait {
    TRAIT_WITHHOLDS = 1 << 0, /* With LEVEL_READ: it takes writing away, and shows nothing that is hidden. */
    TRAIT_UNHIDES = 1 << 1,   /* With LEVEL_READ: it shows what is hidden, and takes no writing away. */
    TRAIT_DOMINANT = 1 << 2,  /* It beats more specific rules too. */
    TRAIT_YIELDS = 1 << 3,    /* A rule of its own file that unhides beats it, even a less specific one. */
    TRAIT_ROOT = 1 << 4,      /* It stands in for the workspace, so it is writable only in workspace-write. */
    TRAIT_LITERAL = 1 << 5,   /* It is no pattern. */
    TRAIT_APPROVED = 1 << 6,  /* A canonical path. It lapses if a symlink has since come into it. */
    TRAIT_CLIPPED = 1 << 7,   /* It allows writing only where the mode alone would. */
};

struct rule_setting {
    enum level level;
    const char *text;
    unsigned traits;
    const char *base;   /* Where a relative path starts, or NULL for the working directory. */
    const char *source; /* These two are NULL for an option. */
    const char *file;
};

typedef LIST_OF(struct rule_setting) rule_settings;

enum approval_mode { APPROVAL_AUTO_REVIEW, APPROVAL_HUMAN, APPROVAL_ALLOW_ALL, APPROVAL_INVALID };

enum { DEFAULT_REVIEW_TIMEOUT_MS = 90000, DEFAULT_PROBE_TIMEOUT_MS = 5000 };

struct review_settings {
    const char *model; /* NULL for the agent's own, as is the next. */
    const char *thinking_level;
    string_list command;
    int64_t timeout_ms; /* Negative if a file gave a bad one. */
};

enum file_format { FORMAT_CORDON, FORMAT_PI_SETTINGS, FORMAT_PI_SANDBOX, FORMAT_FS_SANDBOX, FORMAT_CODEX };

struct config_file {
    const char *path;
    enum file_format format;
    bool is_trusted;
};

/* The process that holds a session, and what tells it from a later one with its number. */
struct session_address {
    pid_t holder; /* 0 for no session. */
    uint64_t device, inode;
};

struct settings {
    enum mode mode;
    enum mode mode_when_enabled; /* What danger-full-access has replaced. */
    const char *workspace;
    const char *cwd;                                /* Canonical, where it is not the process's own. */
    const char *checkout;                           /* The name of one to run in. */
    const char *checkout_directory, *checkout_root; /* Once it is entered: its storage, and what it is a copy of. */
    bool is_on_overlay;
    struct session_address session;
    bool may_linger; /* What the command leaves running stays in the session. */
    rule_settings rules;
    bool strict;
    bool no_git_root;
    bool only_named_roots; /* Neither the workspace nor the temporary directories have a rule of their own. */
    bool shows_secrets;
    bool follows_fs_sandbox; /* A trusted file has that format, and with it its ways for ssh and for asking. */
    struct codex_settings codex;
    struct {
        bool is_present, is_read_only, is_off;
    } block; /* The "sandbox" of Pi's settings, whether it is enabled or not. */
    enum network_setting network;
    struct hosts hosts;
    bool may_be_granted_hosts; /* Somebody other than --ask can allow one, so denials must name them. */
    rule_settings allow_sockets, allow_devices; /* With no level. */
    enum caches_setting caches;
    const char *agent;        /* The name of one that is confined whole. */
    string_list guarded;      /* Absolute paths of configuration, and of programs that approve. */
    string_list sealed;       /* Absolute paths that no rule and no approval makes writable. */
    bool confines_children;   /* A harness's child agents have stricter settings. */
    enum isolation isolation; /* Of those children. */
    /* A path that may be approved. The policy then has every guard that it would meet, and unhides nothing. */
    const char *candidate;

    /* What was set before danger-full-access was, and so is no reason to refuse that mode. */
    struct {
        size_t rules;
        bool strict, network;
    } waived;

    char **inherited_env; /* In place of the process's own, or NULL. */
    string_list env;      /* "K=V", or "K" to keep the caller's value. */
    string_list unset_env;
    bool clear_env;
    /* These two apply only under confinement. Without PATH, say, a shell would run a program from the workspace. */
    string_list confined_unset_env;
    string_list only_env;    /* If there are any, only the variables that match these are inherited. */
    bool wants_plain_errors; /* Where denials are not recorded, messages must be English to be recognised. */
    int64_t timeout_ms;
    struct limits limits;

    enum backend_id backend;
    bool best_effort;
    bool require;
    bool no_proc;
    bool no_supervisor;
    bool watch_reads;
    bool ask;
    const char *ask_command;
    int ask_fd; /* Where a server's job asks about hosts, or 0. */

    enum approval_mode approval_mode;
    struct review_settings review;
    bool asks_on_connect;
    int64_t ask_on_connect_timeout_ms;
    string_list runner_command;
    string_list runner_failure_signatures;
    int64_t probe_timeout_ms;

    const char *report_path;
    bool has_report_fd;
    int report_fd;
    bool has_lifeline_fd;
    int lifeline_fd;
    bool quiet;
    bool errors_to_report;

    /* Only options set these. */
    bool has_mode, has_backend, has_network;
    const char *config_path;
    bool no_config;

    /* What loading found. */
    LIST_OF(struct config_file) files;
    struct {
        const char *mode, *strict, *network, *runner, *disabled;
    } set_by;              /* The file that changed each last, or NULL. */
    const char *save_path; /* Where a rule can be saved so that these settings would have it, or NULL. */
    string_list warnings;
};

const char *backend_name(enum backend_id backend);
const char *approval_mode_name(enum approval_mode mode);
const char *isolation_name(enum isolation isolation);
const char *file_format_name(enum file_format format);

/* These return false for a name that they do not know. */
bool settings_parse_mode(const char *name, enum mode *out);
bool settings_parse_backend(const char *name, enum backend_id *out);
bool settings_parse_caches(const char *name, enum caches_setting *out);
bool settings_parse_seconds(double seconds, int64_t *out_ms);

static inline bool settings_have_network(const struct settings *settings)
{
    return settings->mode == MODE_FULL_ACCESS || settings->network == NETWORK_ON;
}

/* Whether `mode` allows something that `other` does not. */
bool mode_is_wider(enum mode mode, enum mode other);
/* Notes that danger-full-access was chosen after, and so in spite of, all that `earlier` restricts. */
void settings_waive(struct settings *settings, const struct settings *earlier);

/* Fails only when memory runs out. */
int rule_settings_add(struct arena *arena, rule_settings *list, struct rule_setting rule);

/* Makes the relative paths of the options start at `base`, which is kept. Fails only when memory runs out. */
int settings_anchor(struct arena *arena, struct settings *settings, const char *base);

/* A copy whose lists can grow without harm to the original. It shares the strings. */
struct settings settings_share(const struct settings *settings);
