/* Claude Code gives the prefix both the model's commands and the user's own programs. This tells them apart. */
#pragma once

#include <stdbool.h>

/* Whether the string is a hook, the status line or an MCP server. In doubt, it is not. */
bool origin_is_user(const char *string);
bool origin_has_one_output(void);

/* The hook is one of those, and so can see whether Claude Code still uses the prefix. */
int origin_mark_prefixed(void);
bool origin_was_prefixed(void);
