/* The parts of cordon setup mcp. */
#pragma once

#include "cli/setup/setup.h"

#define MCP_SERVER_NAME "cordon"

/* Clients give up on a call after a minute or so, which a build or a question to the user outlasts. */
enum { MCP_TIMEOUT_SECONDS = 3600 };

/* The variables that say where cordon's files, and the secrets that it hides, are. Some clients drop them. */
int mcp_variables(struct setup *setup, string_list *out);

/* A new list: `present`, or the bare subcommand for NULL, with the options that were given to set-up. */
int mcp_arguments(struct setup *setup, const json_t *present, json_t **out);
/* Whether an entry with this command starts some cordon. */
bool mcp_is_cordon(const struct setup *setup, const char *command);
int mcp_refuse_stranger(struct setup *setup, const char *path);

/* mcp_codex.c */
int mcp_codex_install(struct setup *setup, const char *path);
int mcp_codex_remove(struct setup *setup, const char *path);
