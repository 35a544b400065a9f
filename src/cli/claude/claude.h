/* What Claude Code's settings name, and the parts of cordon that they start. */
#pragma once

/*
 * CLAUDE_CODE_SHELL_PREFIX must be a file's name and nothing more: Claude Code starts MCP servers with the whole value
 * as the program, so `LAUNCHER --claude-shell` would stop them all. The launcher adds this option itself, unless its
 * first argument is CLAUDE_HOOK_OPTION.
 */
#define CLAUDE_SHELL_OPTION "--claude-shell"
#define CLAUDE_HOOK_OPTION "--claude-hook"
#define CLAUDE_HOOK_MATCHER "*"
#define CLAUDE_TOOL_EVENT "PreToolUse"
#define CLAUDE_PROMPT_EVENT "UserPromptSubmit"
/* Beside the user's own configuration, and read after it. */
#define CLAUDE_CONFIG_FILE "claude.json"
