/* The subcommands. Each returns cordon's exit status. */
#pragma once

#include "base/exit_status.h"
#include "cli/options.h"
#include "process/program.h"

int cli_run(struct invocation *invocation);
int cli_check(struct invocation *invocation);
int cli_plan(struct invocation *invocation);
int cli_session(struct invocation *invocation);
int cli_checkout(struct invocation *invocation);
int cli_try(struct invocation *invocation);
int cli_caches(struct invocation *invocation);
int cli_completions(struct invocation *invocation);
int cli_doctor(struct invocation *invocation);
int cli_init(struct invocation *invocation);
int cli_trust(struct invocation *invocation);
int cli_log(struct invocation *invocation);
int cli_serve(struct invocation *invocation);
int cli_mcp(struct invocation *invocation);
int cli_setup(struct invocation *invocation);

/* `cordon plan` for another system, once the configuration is loaded. */
int cli_plan_seatbelt(const struct invocation *invocation);
int cli_plan_windows(const struct invocation *invocation);

/* What other programs, and cordon itself, start. Gives -1 if `argv` is for none of those. */
int cli_other_entry(int argc, char **argv);
/* Each takes what follows its name. */
int cli_codex(char **arguments);
int cli_claude_shell(char **arguments);
int cli_claude_hook(char **arguments);

/* `cordon run` for a server's job, whose configuration is loaded already. */
int cli_run_job(struct arena *arena, const struct settings *settings, const struct command *command);
/* The same for `cordon checkout --json`. */
int cli_checkout_job(struct arena *arena, const struct settings *settings, const struct command *command);

/* Whether the invocation has one command. */
int cli_check_command(const struct invocation *invocation, struct cordon_error *err);
/* If the loaded settings name a checkout, moves this process there. */
int cli_enter_checkout(struct settings *settings, struct cordon_error *err);
void cli_leave_checkout(void);

/* Puts the options of --session's start beneath the invocation's own. A failure becomes its mistake. */
void cli_adopt_session(struct invocation *invocation, enum subcommand subcommand);

/* Layers the configuration beneath the options, and prints its warnings. */
int cli_load_config(struct arena *arena, struct settings *settings, struct cordon_error *err);

struct subcommand_description {
    const char *name, *usage, *summary;
    enum subcommand id;
};

/* Returns false past the last. */
bool cli_describe(size_t number, struct subcommand_description *out);

/* Prints the error, and returns EXIT_CORDON_FAILED. */
int cli_fail(const struct cordon_error *err);
/* For `doctor --undo`, where runs change nothing for good. */
int cli_refuse_undo(void);
/* Writes to standard output, and returns `status` if that worked. */
int cli_print(const struct text *text, int status);
/* Adds a rule as `plan` lists it: its level, its path and where it came from. */
void cli_add_rule(struct text *out, const struct rule *rule);
