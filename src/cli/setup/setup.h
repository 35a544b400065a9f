/* cordon setup: what its parts share. Functions return 0, or -1 with `setup->err` filled in. */
#pragma once

#include "base/value.h"
#include "cli/options.h"

struct setup {
    struct arena *arena;
    const struct invocation *invocation;
    const char *program; /* This one, by its absolute path. */
    json_t *receipts;    /* Of the files that this run has opened. */
    bool has_changed;
    struct cordon_error *err;
};

/* One for each agent. Each reads and checks all of its files before it changes the first. */
int setup_claude(struct setup *setup);
int setup_claude_remove(struct setup *setup);
int setup_pi(struct setup *setup);
int setup_pi_remove(struct setup *setup);
int setup_mcp(struct setup *setup);
int setup_mcp_remove(struct setup *setup);

/* setup.c: `name` in the directory that the variable names, or else in `usual`. "" gives the directory. */
int setup_locate(struct setup *setup, const char *variable, const char *usual, const char *name, const char **out);
/* Refuses a path that a settings file could not hold. */
int setup_check_path(struct setup *setup, const char *path);

/* console.c: prints a line, in which nothing can steer the terminal. */
void setup_say(const char *format, ...) PRINTF_LIKE(1);
/* `*answer` comes in as the default. `option` is how to answer without being asked. */
int setup_ask(struct setup *setup, const char *question, const char *option, bool *answer);
/* Asks for leave to replace something of the user's, unless --yes gives it. */
int setup_confirm(struct setup *setup, const char *question, bool *answer);
