/* Claude Code's hook for tool calls and prompts. It blocks a call, has the user asked, or says nothing; it never
 * allows. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/claude/claude.h"
#include "cli/claude/notes.h"
#include "cli/claude/origin.h"
#include "cli/claude/request.h"
#include "cli/cli.h"

/* After any other failure Claude Code lets the call run. */
enum { EXIT_BLOCKED = 2 };

static int read_event(struct call *call, json_t **event)
{
    AUTO_TEXT struct text bytes = { 0 };
    char piece[64 * 1024];

    for (ssize_t length; (length = read(STDIN_FILENO, piece, sizeof piece)) > 0;)
        text_append(&bytes, piece, (size_t)length);
    *event = json_loadb(text_string(&bytes), bytes.length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, NULL);

    call->event = value_string_at(*event, "hook_event_name");
    if (call->event && text_equal(call->event, CLAUDE_PROMPT_EVENT))
        return 0;
    call->tool = value_string_at(*event, "tool_name");
    call->cwd = value_string_at(*event, "cwd");
    call->input = json_object_get(*event, "tool_input");
    if (!call->event || !text_equal(call->event, CLAUDE_TOOL_EVENT) || !call->tool || !call->cwd || *call->cwd != '/' ||
        !json_is_object(call->input))
        return error_set(call->err, CORDON_E_USAGE,
                         "the hook's input is no well-formed " CLAUDE_TOOL_EVENT
                         " event; check the call's arguments, or run `cordon setup claude`");
    return 0;
}

/* A fault in the configuration blocks only what needs it. */
static int begin_session(struct call *call)
{
    const char *project = getenv("CLAUDE_PROJECT_DIR");

    if (!project || *project != '/')
        return error_set(call->err, CORDON_E_USAGE, "CLAUDE_PROJECT_DIR names no project; update Claude Code");
    int is_first = session_begin(&call->session, project, call->err);
    if (is_first > 0 && call_prepare(call) == 0) {
        EACH(warning, call->confinement.settings.warnings) {
            text_add_line(&call->warnings, "cordon: warning: ");
            text_add_visible(&call->warnings, *warning);
        }
    }
    return is_first < 0 ? -1 : 0;
}

static int judge_command(struct call *call)
{
    const char *command = value_string_at(call->input, "command");

    if (!command)
        return call_refuse(call, "\"command\" must be a string without NUL.");
    if (!origin_was_prefixed())
        return error_set(call->err, CORDON_E_CONFIG,
                         "CLAUDE_CODE_SHELL_PREFIX does not lead to cordon, so the command would run unconfined; "
                         "remove it from the project's .claude settings, or run `cordon setup claude`");
    if (request_void_tickets(&call->session, command, call->err) < 0)
        return -1;
    if (!request_is_attempted(command))
        return instructions_judge_command(call, command);
    return call_prepare(call) < 0 ? -1 : request_ask(call, command);
}

/* Why the tool would get round the policy, or NULL. */
static const char *way_round(const struct call *call)
{
    const char *isolation = value_string_at(call->input, "isolation");

    if (text_equal(call->tool, "PowerShell"))
        return "PowerShell would run unconfined. Use Bash.";
    if (text_equal(call->tool, "EnterWorktree") || (isolation && text_equal(isolation, "worktree")))
        return "the workspace is fixed for this session, and a new worktree would be read-only. "
               "Work in place, or have the user start `claude --worktree`.";
    return NULL;
}

/* Only a plain host and port, which every parser of URLs reads alike. */
static bool read_websocket_host(const char *url, struct target *out)
{
    enum { HTTPS_PORT = 443 };
    bool is_secure = url && text_starts_with(url, "wss://");
    char text[TARGET_TEXT_BYTES];

    if (!is_secure && !(url && text_starts_with(url, "ws://")))
        return false;
    const char *host = strstr(url, "://") + strlen("://");
    return target_parse(host, strcspn(host, "/?#"), is_secure ? HTTPS_PORT : HTTP_PORT, out) &&
           targets_parse(target_format(out, text), out);
}

/* Claude Code opens the WebSocket itself, and so knows of no pins. */
static int judge_connection(struct call *call)
{
    AUTO_TEXT struct text step = { 0 };
    char text[TARGET_TEXT_BYTES];
    struct target host;

    if (call_prepare(call) < 0)
        return -1;
    const struct policy *policy = call->confinement.policy;
    bool has_host = read_websocket_host(value_string_at(json_object_get(call->input, "ws"), "url"), &host);
    EACH(pin, policy->hosts.pins)
        has_host = has_host && !text_equal(pin->name, host.name);
    if (policy->network || (has_host && hosts_allow(&policy->hosts, &host)))
        return 0;
    if (has_host) {
        notes_add_host_step(&step, &call->confinement, &host);
        return call_refuse(call, "denied connect %s. %s", target_format(&host, text), text_string(&step));
    }
    return call_refuse(call,
                       "the network is off. If the task needs it, ask the user by running exactly `" REQUEST_COMMAND
                       " " REQUEST_NETWORK "` with the Bash tool, then retry.");
}

static int judge(struct call *call)
{
    if (!call->tool)
        return instructions_judge_project(call);
    if (text_equal(call->tool, "Monitor") && json_is_object(json_object_get(call->input, "ws")) &&
        judge_connection(call) < 0)
        return -1;
    if (text_starts_with(call->tool, "mcp__"))
        return 0;
    if (text_equal(call->tool, "Bash") ||
        (text_equal(call->tool, "Monitor") && json_object_get(call->input, "command")))
        return judge_command(call);
    /* A skill, say, runs commands that the hook never sees. */
    if (!file_tools_include(call->tool) && request_void_tickets(&call->session, NULL, call->err) < 0)
        return -1;
    if (way_round(call) && call_prepare(call) < 0)
        return -1;
    if (way_round(call) && call->confinement.policy->mode != MODE_FULL_ACCESS)
        return call_refuse(call, "%s", way_round(call));
    return text_equal(call->tool, "Skill") ? skills_judge(call) : file_tools_judge(call);
}

static void add_field(struct text *out, const char *key, const struct text *value)
{
    text_add_json_field(out, key, value->length ? value->bytes : NULL);
    out->failed |= value->failed;
}

static int answer(const struct call *call)
{
    AUTO_TEXT struct text out = { 0 };

    if (!call->question.length && !call->question.failed && !call->input_is_changed && !call->context.length &&
        !call->warnings.length)
        return 0;
    text_printf(&out, "{\"hookSpecificOutput\":{\"hookEventName\":\"%s\"", call->event);
    text_add_json_field(&out, "permissionDecision", call->question.length ? "ask" : NULL);
    add_field(&out, "permissionDecisionReason", &call->question);
    add_field(&out, "additionalContext", &call->context);
    if (call->input_is_changed) {
        text_add(&out, ",\"updatedInput\":");
        value_add_to(&out, call->input);
    }
    text_add(&out, "}");
    add_field(&out, "systemMessage", &call->warnings);
    text_add(&out, "}\n");
    if (call->is_incomplete)
        return error_no_memory(call->err);
    return text_write(&out, STDOUT_FILENO) < 0 ? error_from_errno(call->err, CORDON_E_OUTPUT, "cannot answer") : 0;
}

int cli_claude_hook(char **arguments)
{
    AUTO_ARENA struct arena arena = { 0 };
    json_auto_t *event = NULL;
    struct cordon_error err;
    struct call call = { .err = &err };

    (void)error_no_memory(&err);
    if (arguments[0])
        error_format(&err, CORDON_E_USAGE, 0, CLAUDE_HOOK_OPTION " takes no arguments; run `cordon setup claude`");
    bool blocks = arguments[0] || read_event(&call, &event) < 0 || session_identify(&arena, &call.session, &err) < 0 ||
                  begin_session(&call) < 0 || judge(&call) < 0 ||
                  notes_take_postponed(&call.session, &call.context, &err) < 0 || answer(&call) < 0;
    if (blocks && !call.refusal.length)
        notes_add_error(&call.refusal, &err);
    if (blocks)
        text_write(&call.refusal, STDERR_FILENO);
    confinement_close(&call.confinement);
    text_free(&call.refusal);
    text_free(&call.question);
    text_free(&call.context);
    text_free(&call.warnings);
    return blocks ? EXIT_BLOCKED : 0;
}
