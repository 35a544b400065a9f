/* The subcommands. Each returns cordon's exit status. */
#pragma once

#include "cli/options.h"

enum { EXIT_CORDON_FAILED = 125, EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127 };

int cli_run(struct invocation *invocation);
int cli_check(struct invocation *invocation);
int cli_plan(struct invocation *invocation);
int cli_doctor(struct invocation *invocation);

/* Prints the error, and returns EXIT_CORDON_FAILED. */
int cli_fail(const struct cordon_error *err);
/* Writes to standard output, and returns `status` if that worked. */
int cli_print(const struct text *text, int status);
/* Adds a rule as `plan` lists it: its level, its path and where it came from. */
void cli_add_rule(struct text *out, const struct rule *rule);
