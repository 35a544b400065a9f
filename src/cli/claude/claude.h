/* What Claude Code's settings name, and the parts of cordon that they start. */
#pragma once

#define CLAUDE_SHELL_OPTION "--claude-shell"
#define CLAUDE_HOOK_OPTION "--claude-hook"
#define CLAUDE_HOOK_MATCHER "*"
/* Beside the user's own configuration, and read after it. */
#define CLAUDE_CONFIG_FILE "claude.json"
