/* What the user asked for, before any path is resolved. Zero is the default everywhere. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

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

struct rule_setting {
    enum level level;
    const char *text;
};

struct settings {
    enum mode mode;
    const char *workspace;
    LIST_OF(struct rule_setting) rules;
    bool strict;
    bool no_git_root;
    enum network_setting network;
    string_list allow_sockets;

    string_list env; /* "K=V", or "K" to keep the caller's value. */
    string_list unset_env;
    bool clear_env;
    int64_t timeout_ms;

    enum backend_id backend;
    bool best_effort;
    bool require;
    bool no_proc;
    bool no_supervisor;
    bool watch_reads;
    bool ask;
    const char *ask_command;
    string_list ask_command_paths; /* Each place where the search for it looks, up to the one that has it. */

    const char *report_path;
    bool has_report_fd;
    int report_fd;
    bool quiet;
};
