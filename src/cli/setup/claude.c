/* cordon setup claude: a launcher, the shell prefix and the hook that start it, and the answer about the network. */
#include "cli/claude/claude.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "cli/setup/json_file.h"
#include "cli/setup/receipts.h"
#include "config/places.h"

#define PREFIX_VARIABLE "CLAUDE_CODE_SHELL_PREFIX"
#define PREFIX "env." PREFIX_VARIABLE
#define NETWORK "network"
#define LAUNCHER_FILE "cordon-launcher"
#define LAUNCHER_HEAD "#!/bin/sh\n# Written by `cordon setup claude`"

#define NOTE_WAS "was" /* The text of the user's value, which set-up replaced. */
#define NOTE_SET "set" /* The answer that set-up stored. */

static const struct event {
    const char *place;
    const char *matcher; /* NULL if the event has nothing to match. */
} events[] = {
    { "hooks." CLAUDE_TOOL_EVENT, CLAUDE_HOOK_MATCHER },
    { "hooks." CLAUDE_PROMPT_EVENT, NULL },
};

struct files {
    struct json_file settings, config;
    struct user_file launcher;
};

static void files_free(struct files *files)
{
    json_file_free(&files->settings);
    json_file_free(&files->config);
}
#define AUTO_FILES __attribute__((cleanup(files_free)))

static int open_files(struct setup *setup, struct files *files)
{
    const char *config = places_config_file(setup->arena, CLAUDE_CONFIG_FILE);
    const char *settings, *launcher;

    if (!config)
        return error_set(setup->err, CORDON_E_PATH, "there is no home directory; set HOME or XDG_CONFIG_HOME");
    if (setup_locate(setup, "CLAUDE_CONFIG_DIR", "~/.claude", "settings.json", &settings) < 0 ||
        setup_locate(setup, "CLAUDE_CONFIG_DIR", "~/.claude", LAUNCHER_FILE, &launcher) < 0 ||
        json_file_open(setup, settings, DIALECT_STRICT, &files->settings) < 0 ||
        json_file_open(setup, config, DIALECT_CORDON, &files->config) < 0)
        return -1;
    return user_file_read(setup, launcher, &files->launcher);
}

static bool is_our_launcher(const struct user_file *launcher)
{
    return text_starts_with(launcher->bytes, LAUNCHER_HEAD);
}

/* For any sh, which text_add_shell_word() is not. */
static void add_quoted(struct text *out, const char *word)
{
    text_add(out, "'");
    for (; *word; word++)
        if (*word == '\'')
            text_add(out, "'\\''");
        else
            text_append(out, word, 1);
    text_add(out, "'");
}

static int write_launcher(struct setup *setup, const struct user_file *launcher)
{
    AUTO_TEXT struct text script = { 0 };

    text_add(&script, LAUNCHER_HEAD ". Any status but 2 would let Claude Code's file tools run.\ncordon_program=");
    add_quoted(&script, setup->program);
    text_add(&script, "\n[ \"${1-}\" = " CLAUDE_HOOK_OPTION " ] || set -- " CLAUDE_SHELL_OPTION " \"$@\"");
    text_add(&script, "\n[ -f \"$cordon_program\" ] && [ -x \"$cordon_program\" ] && exec \"$cordon_program\" \"$@\"\n"
                      "printf 'cordon: %s is missing, so nothing may run; "
                      "install cordon, and run `cordon setup claude` in a terminal\\n' \"$cordon_program\" >&2\n"
                      "exit 2\n");
    if (user_file_write(launcher, &script, 0755) < 0)
        return -1;
    if (access(launcher->target, X_OK) == 0)
        return 0;
    if (chmod(launcher->target, 0755) < 0 || access(launcher->target, X_OK) < 0)
        return error_from_errno(setup->err, CORDON_E_CONFIG, "cannot make %s executable", launcher->target);
    setup->has_changed = true;
    setup_say("made %s executable", launcher->path);
    return 0;
}

/* Puts back what set-up replaced, or else deletes what it added. */
static int give_back(struct json_file *file, const char *place)
{
    const char *was = json_file_noted(file, NOTE_WAS, place);

    return was ? json_file_set_text(file, place, was) : json_file_delete(file, place);
}

static bool is_our_prefix(const char *prefix)
{
    return prefix && text_starts_with(path_basename(prefix), LAUNCHER_FILE);
}

static bool has_our_prefix(const struct json_file *settings)
{
    return is_our_prefix(value_string(json_file_get(settings, PREFIX)));
}

static int confirm_prefix(struct setup *setup, const struct json_file *settings, const char *other)
{
    const char *question = arena_printf(
        setup->arena,
        "Claude Code takes one shell prefix, and has %s. Replace it until `cordon setup claude --remove`?", other);
    bool may_replace;

    if (!question)
        return error_no_memory(setup->err);
    if (setup_confirm(setup, question, &may_replace) < 0)
        return -1;
    return may_replace ? 0
                       : error_set(setup->err, CORDON_E_CONFIG,
                                   "%s has another shell prefix, so nothing was changed; pass --yes to replace it",
                                   settings->stored.path);
}

static int add_prefix(struct setup *setup, struct json_file *settings, const char *launcher)
{
    if (!has_our_prefix(settings)) {
        const char *other = json_file_text(settings, PREFIX);
        if ((other && !text_equal(other, "\"\"") && confirm_prefix(setup, settings, other) < 0) ||
            json_file_note(settings, NOTE_WAS, PREFIX, other) < 0)
            return -1;
    }
    return json_file_set(settings, PREFIX, json_string(launcher)); /* Claude Code quotes it. */
}

static bool is_our_hook(const json_t *hook)
{
    const char *command = value_string_at(hook, "command");

    return command && strstr(command, "/" LAUNCHER_FILE "' " CLAUDE_HOOK_OPTION);
}

static bool has_value(const json_t *object, const char *key, const char *wanted)
{
    const char *value = value_string_at(object, key);

    return value && text_equal(value, wanted);
}

/* Removes cordon's hooks, but for a whole one that has the command `wanted`. Returns whether there is one, or -1. */
static int remove_hooks(struct json_file *settings, const struct event *event, const char *wanted)
{
    bool is_kept = false;
    char place[80];

    for (size_t group = json_array_size(json_file_get(settings, event->place)); group-- > 0;) {
        json_auto_t *entry = json_incref(json_array_get(json_file_get(settings, event->place), group));
        const json_t *hooks = json_object_get(entry, "hooks");
        bool matches_all = !event->matcher || has_value(entry, "matcher", event->matcher);
        size_t left = json_array_size(hooks);

        for (size_t i = left; i-- > 0;) {
            const json_t *hook = json_array_get(hooks, i);
            if (!is_our_hook(hook))
                continue;
            if (wanted && !is_kept && matches_all && has_value(hook, "command", wanted) &&
                has_value(hook, "onFailure", "block")) {
                is_kept = true;
                continue;
            }
            if (--left)
                snprintf(place, sizeof place, "%s.%zu.hooks.%zu", event->place, group, i);
            else
                snprintf(place, sizeof place, "%s.%zu", event->place, group);
            if (json_file_delete(settings, place) < 0)
                return -1;
        }
    }
    return is_kept;
}

/* Without onFailure, Claude Code goes ahead when the hook cannot be started or takes too long. */
static int add_hook(struct json_file *settings, const struct event *event, const char *command)
{
    int is_there = remove_hooks(settings, event, command);

    if (is_there)
        return is_there < 0 ? -1 : 0;
    return json_file_append(settings, event->place,
                            json_pack("{ss* s[{ss ss ss}]}", "matcher", event->matcher, "hooks", "type", "command",
                                      "command", command, "onFailure", "block"));
}

static int add_hooks(struct setup *setup, struct json_file *settings, const char *launcher)
{
    AUTO_TEXT struct text command = { 0 };

    if (json_is_true(json_file_get(settings, "disableAllHooks")))
        return error_set(setup->err, CORDON_E_CONFIG,
                         "%s has disableAllHooks, which would leave the file tools unconfined; take it out",
                         settings->stored.path);
    add_quoted(&command, launcher);
    text_add(&command, " " CLAUDE_HOOK_OPTION " || exit 2");
    if (command.failed)
        return error_no_memory(setup->err);
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (add_hook(settings, &events[i], text_string(&command)) < 0)
            return -1;
    return 0;
}

static int remove_all_hooks(struct json_file *settings)
{
    for (size_t i = COUNT_OF(events); i-- > 0;)
        if (remove_hooks(settings, &events[i], NULL) < 0)
            return -1;
    return 0;
}

static bool has_our_answer(const struct json_file *config)
{
    const char *set = json_file_noted(config, NOTE_SET, NETWORK);
    const char *present = value_string(json_file_get(config, NETWORK));

    return set && present && text_equal(set, present);
}

static int choose_network(struct setup *setup, struct json_file *config, bool *is_on)
{
    enum network_setting option = setup->invocation->settings.network;
    const json_t *stored = json_file_get(config, NETWORK);
    const char *present = json_is_true(stored) ? "on" : json_is_false(stored) ? "off" : value_string(stored);

    *is_on = option ? option == NETWORK_ON : present && text_equal(present, "on");
    if (!option && setup_ask(setup, "May Claude Code's commands use the network?", "--net on|off", is_on) < 0)
        return -1;
    const char *answer = *is_on ? "on" : "off";
    if (present && text_equal(present, answer))
        return 0;
    if (!has_our_answer(config) && json_file_note(config, NOTE_WAS, NETWORK, json_file_text(config, NETWORK)) < 0)
        return -1;
    return json_file_note(config, NOTE_SET, NETWORK, answer) < 0 ? -1
                                                                 : json_file_set(config, NETWORK, json_string(answer));
}

int setup_claude(struct setup *setup)
{
    AUTO_FILES struct files files = { 0 };
    bool has_network;

    if (open_files(setup, &files) < 0)
        return -1;
    const char *launcher = files.launcher.path;
    if (strstr(launcher, " -"))
        return error_set(setup->err, CORDON_E_PATH,
                         "Claude Code would cut %s short at ' -'; set CLAUDE_CONFIG_DIR to a path without that",
                         launcher);
    if (files.launcher.exists && !is_our_launcher(&files.launcher))
        return error_set(setup->err, CORDON_E_CONFIG, "%s is not cordon's; move it away", launcher);
    if (add_hooks(setup, &files.settings, launcher) < 0 || add_prefix(setup, &files.settings, launcher) < 0 ||
        json_file_check_writable(&files.settings) < 0 || choose_network(setup, &files.config, &has_network) < 0 ||
        json_file_check_writable(&files.config) < 0)
        return -1;
    /* The settings come last, so that they never name what is not there yet. */
    if (receipts_save(setup) < 0 || json_file_save(&files.config) < 0 || write_launcher(setup, &files.launcher) < 0 ||
        json_file_save(&files.settings) < 0)
        return -1;
    setup_say("%s, with the network %s.",
              setup->has_changed ? "Claude Code uses cordon from its next start"
                                 : "Nothing to change: Claude Code uses cordon",
              has_network ? "on" : "off");
    if (files.settings.stored.exists)
        setup_say("It skips settings that have an invalid value, and cordon with them. `claude doctor` names any.");
    const char *exported = getenv(PREFIX_VARIABLE);
    if (exported && *exported && !is_our_prefix(exported))
        setup_say("Your environment sets " PREFIX_VARIABLE " to %s. Claude Code takes only one prefix; unset that one.",
                  exported);
    return 0;
}

int setup_claude_remove(struct setup *setup)
{
    AUTO_FILES struct files files = { 0 };

    if (open_files(setup, &files) < 0 || (has_our_prefix(&files.settings) && give_back(&files.settings, PREFIX) < 0) ||
        remove_all_hooks(&files.settings) < 0 ||
        (has_our_answer(&files.config) && give_back(&files.config, NETWORK) < 0))
        return -1;
    json_object_clear(files.settings.notes);
    json_object_clear(files.config.notes);
    if (json_file_check_writable(&files.config) < 0 || json_file_save(&files.settings) < 0 ||
        (is_our_launcher(&files.launcher) && user_file_delete(&files.launcher) < 0) ||
        json_file_save(&files.config) < 0 || receipts_save(setup) < 0)
        return -1;
    setup_say(setup->has_changed ? "Claude Code no longer uses cordon. Restart it where it is running."
                                 : "Nothing to change: Claude Code does not use cordon.");
    return 0;
}
