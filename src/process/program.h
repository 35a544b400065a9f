/* The command's program: everything is prepared before the fork, and the search happens inside the sandbox. */
#pragma once

#include "base/error.h"
#include "policy/policy.h"

struct command {
    char **argv;
    const char *shell_string; /* Used if there is no argv. */
};

struct program {
    string_list candidates;
    char **argv;
    char **script_argv; /* For a file with no `#!`, which execvp() gives to the shell. */
    char **envp;
};

int program_prepare(const struct command *command, const struct policy *policy, char **envp, struct program *out,
                    struct cordon_error *err);

/* The paths that execvp() would try. Fails only when memory runs out. */
int program_list_candidates(struct arena *arena, char **envp, const char *name, string_list *out);

/* Returns errno if no candidate could be executed. */
int program_exec(const struct program *program);

/* Words a failed exec, naming the file if the policy hides it. */
void program_explain(const struct program *program, const struct policy *policy, int os_error,
                     struct cordon_error *err);
