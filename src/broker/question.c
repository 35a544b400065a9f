/* The questions that a human is asked. What an agent wrote is escaped, so it stays on its own line. */
#include "broker/redact.h"
#include "broker/task.h"
#include "policy/pattern.h"

enum { MAX_DENIALS_SHOWN = 5, MAX_JUSTIFICATION_BYTES = 500 };

static void add_field(struct text *out, const char *label, const char *value)
{
    text_printf(out, "\n%s: ", label);
    text_add_visible(out, value);
}

static void add_denials(struct text *out, const struct petition *petition)
{
    size_t count = 0;

    EACH(denial, petition->record->denials) {
        if ((petition->directory && !ledger_denial_concerns(denial, petition->directory)) ||
            count++ >= MAX_DENIALS_SHOWN)
            continue;
        text_add(out, "\nDenied: ");
        denial_add_subject(out, denial);
    }
    if (count > MAX_DENIALS_SHOWN)
        text_add(out, "\nThere were more denials.");
}

json_t *question_for_petition(const struct task *task, const struct petition *petition)
{
    const struct attempt *attempt = &petition->record->attempt;
    const char *who = task->agent->parent ? "A subagent" : "The agent";
    AUTO_TEXT struct text justification = { 0 };
    AUTO_TEXT struct text message = { 0 };

    if (petition->directory) {
        text_printf(&message, "%s asks to write in a directory, and all beneath it, %s.\n", who,
                    task->agent->host->has_turns ? "until your request ends" : "for ten minutes");
        add_field(&message, "Directory", petition->directory);
    } else if (attempt->target) {
        text_printf(&message, "%s asks to %s a file that the sandbox protects, once.\n", who,
                    text_equal(attempt->tool, "edit") ? "edit" : "write");
        add_field(&message, "File", attempt->target);
    } else {
        text_printf(&message, "%s asks to run a command once, %s.\n", who,
                    petition->mode == MODE_FULL_ACCESS ? "with no sandbox at all (danger-full-access)"
                                                       : "in workspace-write mode");
        add_field(&message, "Command", value_string_at(attempt->arguments, "command"));
        add_field(&message, "Working directory", attempt->cwd);
    }
    add_denials(&message, petition);
    /* A long one could push the command out of sight. */
    redact_head(&justification, petition->justification, MAX_JUSTIFICATION_BYTES);
    add_field(&message, "Its reason", text_string(&justification));
    return json_pack("{ss so s[{ss ss} {ss ss}]}", "kind", petition->directory ? "grant" : "escalation", "message",
                     value_from_text(&message), "choices", "id", "allow", "label",
                     petition->directory ? "Allow" : "Allow once", "id", "deny", "label", "Deny");
}

json_t *question_for_path(enum level wanted, const char *path)
{
    AUTO_TEXT struct text message = { 0 };
    AUTO_TEXT struct text editable = { 0 };
    json_t *choices = json_array();

    for (size_t i = 0; i < request_outcome_count; i++)
        json_array_append_new(choices, json_pack("{ss ss sb}", "id", request_outcomes[i].id, "label",
                                                 request_outcomes[i].label, "editsPath", request_outcomes[i].edits));
    text_printf(&message, "The agent asks to %s a path, and all beneath it.\n", level_name(wanted));
    add_field(&message, "Path", path);
    pattern_add_literal(&editable, path);
    return json_pack("{ss so so so}", "kind", "request", "message", value_from_text(&message), "choices", choices,
                     "path", value_from_text(&editable));
}
