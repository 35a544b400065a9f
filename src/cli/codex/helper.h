/* The command line and the exit statuses of Codex's helper, in both of its generations. */
#pragma once

#include "base/error.h"

enum { EXIT_HELPER_USAGE = 2, EXIT_HELPER_FAILED = 101 };

/* Each is the flag's value, "" for a flag that takes none, or NULL if it was not given. */
struct helper_arguments {
    const char *policy_cwd, *command_cwd;
    const char *sandbox_policy, *permission_profile;
    const char *allow_network_for_proxy, *managed_network;
    const char *no_proc, *inherit_pid_namespace, *use_bwrap_sandbox, *use_legacy_landlock, *help;
    char **command;
};

/* A mistake has the code CORDON_E_USAGE, and a flag that cordon cannot honour CORDON_E_UNSUPPORTED. */
int helper_parse(char **arguments, struct helper_arguments *out, struct cordon_error *err);
