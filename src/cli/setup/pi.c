/* cordon setup pi: installs the extension, and sets aside the sandboxes that Pi could not load beside it. */
#include "cli/setup/pi.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/dir.h"
#include "base/path.h"
#include "cli/setup/json_file.h"
#include "cli/setup/receipts.h"

/* For each list that entries were taken from: its text before and after, and a JSON list of those entries. */
#define NOTE_BEFORE "before"
#define NOTE_AFTER "after"
#define NOTE_TAKEN "taken"

static const char *const lists[] = { "packages", "extensions" };

struct pi {
    struct setup *setup;
    const char *agent, *folder;
    struct json_file settings;
    sandboxes found;
    json_t *moves; /* Receipts: for each thing that is set aside, where it was. */
};

static void pi_free(struct pi *pi)
{
    json_file_free(&pi->settings);
}
#define AUTO_PI __attribute__((cleanup(pi_free)))

static int locate(struct setup *setup, const char *name, const char **out)
{
    return setup_locate(setup, "PI_CODING_AGENT_DIR", "~/.pi/agent", name, out);
}

static int open_pi(struct pi *pi)
{
    struct setup *setup = pi->setup;
    const char *settings;

    if (locate(setup, "", &pi->agent) < 0 || locate(setup, "extensions/" PI_FOLDER, &pi->folder) < 0 ||
        locate(setup, "settings.json", &settings) < 0 ||
        json_file_open(setup, settings, DIALECT_STRICT, &pi->settings) < 0)
        return -1;
    pi->moves = receipts_for(setup, pi->agent);
    return pi->moves ? pi_survey(setup, pi->agent, pi->settings.document.root, &pi->found) : -1;
}

static const struct sandbox *find(const struct pi *pi, bool is_cordon)
{
    EACH(sandbox, pi->found)
        if (sandbox->is_cordon == is_cordon)
            return sandbox;
    return NULL;
}

static json_t *noted_entries(const struct json_file *settings, const char *list)
{
    const char *noted = json_file_noted(settings, NOTE_TAKEN, list);

    return json_loads(noted ? noted : "[]", 0, NULL);
}

static bool is_as_left(const struct json_file *settings, const char *list)
{
    const char *after = json_file_noted(settings, NOTE_AFTER, list);
    const char *now = json_file_text(settings, list);

    return after && now && text_equal(after, now);
}

static bool has_entry(const json_t *list, const json_t *entry)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), entry))
            return true;
    return false;
}

static int take_entry(struct pi *pi, const struct sandbox *sandbox)
{
    struct json_file *settings = &pi->settings;
    const char *list = sandbox->list;
    json_auto_t *taken = noted_entries(settings, list);
    const char *place = arena_printf(pi->setup->arena, "%s.%zu", list, sandbox->index);
    AUTO_TEXT struct text note = { 0 };

    /* The text from before is of use only while set-up alone has changed the list. */
    if (!is_as_left(settings, list) &&
        json_file_note(settings, NOTE_BEFORE, list, json_array_size(taken) ? NULL : json_file_text(settings, list)) < 0)
        return -1;
    if (!place || json_array_insert(taken, 0, json_file_get(settings, place)) < 0)
        return error_no_memory(pi->setup->err);
    value_add_to(&note, taken);
    if (note.failed)
        return error_no_memory(pi->setup->err);
    if (json_file_delete_item(settings, place) < 0 || json_file_note(settings, NOTE_TAKEN, list, note.bytes) < 0)
        return -1;
    return json_file_note(settings, NOTE_AFTER, list, json_file_text(settings, list));
}

static int put_back_entries(struct json_file *settings, const char *list)
{
    const char *before = json_file_noted(settings, NOTE_BEFORE, list);
    json_auto_t *taken = noted_entries(settings, list);

    if (before && is_as_left(settings, list))
        return json_file_set_text(settings, list, before);
    for (size_t i = 0; i < json_array_size(taken); i++) {
        json_t *entry = json_array_get(taken, i);
        if (!has_entry(json_file_get(settings, list), entry) &&
            json_file_append(settings, list, json_incref(entry)) < 0)
            return -1;
    }
    return 0;
}

/* Pi passes over a name that starts with a dot. In the same directory, a relative link still leads where it did. */
static int plan_move(struct pi *pi, const char *path)
{
    struct setup *setup = pi->setup;
    const char *name = path_basename(path);
    const char *directory = arena_strndup(setup->arena, path, (size_t)(name - path));
    const char *aside = directory ? arena_printf(setup->arena, "%s.%s.set-aside", directory, name) : NULL;

    if (!aside)
        return error_no_memory(setup->err);
    if (setup_check_path(setup, path) < 0)
        return -1;
    if (file_type_at(AT_FDCWD, aside) != FILE_ABSENT)
        return error_set(setup->err, CORDON_E_CONFIG, "%s is in the way of setting %s aside; move one of them away",
                         aside, name);
    if (access(directory, W_OK) < 0)
        return error_from_errno(setup->err, CORDON_E_CONFIG, "cannot move %s", path);
    return json_object_set_new(pi->moves, aside, json_string(path)) < 0 ? error_no_memory(setup->err) : 0;
}

static int make_moves(struct pi *pi, bool goes_back)
{
    const char *aside;
    json_t *origin;

    json_object_foreach(pi->moves, aside, origin) {
        const char *from = goes_back ? aside : value_string(origin);
        const char *to = goes_back ? value_string(origin) : aside;

        if (!from || !to || file_type_at(AT_FDCWD, from) == FILE_ABSENT)
            continue;
        if (file_type_at(AT_FDCWD, to) != FILE_ABSENT) {
            setup_say("left %s, since %s exists", from, to);
            continue;
        }
        if (rename(from, to) < 0)
            return error_from_errno(pi->setup->err, CORDON_E_CONFIG, "cannot move %s", from);
        pi->setup->has_changed = true;
        setup_say("moved %s to %s", from, to);
    }
    return 0;
}

static int confirm_replacing(struct pi *pi)
{
    struct setup *setup = pi->setup;
    AUTO_TEXT struct text names = { 0 };
    bool may_replace;

    EACH(sandbox, pi->found)
        if (!sandbox->is_cordon)
            text_printf(&names, "%s%s", names.length ? " and " : "", sandbox->name);
    const char *question =
        arena_printf(setup->arena, "Pi cannot start with cordon beside %s. Set that aside? Nothing is deleted.",
                     text_string(&names));
    if (!question || names.failed)
        return error_no_memory(setup->err);
    if (setup_confirm(setup, question, &may_replace) < 0)
        return -1;
    if (may_replace)
        return 0;
    if (find(pi, true))
        return error_set(setup->err, CORDON_E_CONFIG,
                         "Pi cannot start with both %s and %s; pass --yes, or take one out with `pi remove`",
                         find(pi, true)->name, text_string(&names));
    /* The other sandbox came after an earlier set-up, and is the one that the user keeps. */
    if (pi_folder_remove(setup, pi->folder) < 0)
        return -1;
    return error_set(setup->err, CORDON_E_CONFIG, "Pi keeps %s, and does not use cordon; pass --yes to replace that",
                     text_string(&names));
}

static int plan_replacing(struct pi *pi)
{
    /* From the end, so that the indexes of the rest hold. */
    for (size_t i = pi->found.count; i-- > 0;) {
        const struct sandbox *sandbox = &pi->found.items[i];
        if (!sandbox->is_cordon && (sandbox->list ? take_entry(pi, sandbox) : plan_move(pi, sandbox->name)) < 0)
            return -1;
    }
    return json_file_check_writable(&pi->settings);
}

/* A project's files are shared with others, so they are only pointed out. */
static int mention_project(struct pi *pi)
{
    json_auto_t *settings = pi_read_json(pi->setup->arena, ".pi", "settings.json");
    char project[PATH_MAX];
    sandboxes found = { 0 };

    if (!realpath(".pi", project) || text_equal(project, pi->agent))
        return 0;
    if (pi_survey(pi->setup, project, settings, &found) < 0)
        return -1;
    EACH(sandbox, found)
        if (!sandbox->is_cordon || !find(pi, true))
            setup_say("This project's .pi loads %s, so Pi cannot start here. %s.", sandbox->name,
                      !sandbox->list                        ? "Move it away"
                      : text_equal(sandbox->list, lists[0]) ? "Take it out with `pi remove -l`"
                                                            : "Take it out of .pi/settings.json");
    return 0;
}

int setup_pi(struct setup *setup)
{
    AUTO_PI struct pi pi = { .setup = setup };

    if (open_pi(&pi) < 0)
        return -1;
    const struct sandbox *own = find(&pi, true);
    bool replaces = find(&pi, false);
    if (!own &&
        (pi_check_discovery(setup, pi.agent, pi.settings.document.root) < 0 || pi_folder_check(setup, pi.folder) < 0))
        return -1;
    if (replaces && (confirm_replacing(&pi) < 0 || plan_replacing(&pi) < 0))
        return -1;
    /* cordon comes before the other goes, so that Pi never starts with no sandbox. */
    if (receipts_save(setup) < 0 ||
        (own ? pi_folder_remove(setup, pi.folder) : pi_folder_install(setup, pi.folder)) < 0 ||
        json_file_save(&pi.settings) < 0 || (replaces && make_moves(&pi, false) < 0))
        return -1;
    if (own)
        setup_say("Pi loads cordon from %s already, so it gets no second copy.", own->name);
    else
        setup_say(setup->has_changed ? "Pi uses cordon from its next start." : "Nothing to change: Pi uses cordon.");
    if (replaces)
        setup_say("`cordon setup pi --remove` brings back what was set aside. Its configuration is untouched.");
    return mention_project(&pi);
}

static int put_back(struct pi *pi)
{
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (put_back_entries(&pi->settings, lists[i]) < 0)
            return -1;
    if (json_file_save(&pi->settings) < 0 || make_moves(pi, true) < 0)
        return -1;
    json_object_clear(pi->settings.notes);
    json_object_clear(pi->moves);
    return receipts_save(pi->setup);
}

int setup_pi_remove(struct setup *setup)
{
    AUTO_PI struct pi pi = { .setup = setup };

    if (open_pi(&pi) < 0 || pi_folder_check_removable(setup, pi.folder) < 0)
        return -1;
    const struct sandbox *own = find(&pi, true);
    if ((!pi.found.count && put_back(&pi) < 0) || pi_folder_remove(setup, pi.folder) < 0)
        return -1;
    if (own)
        setup_say("Pi still loads cordon from %s, which set-up did not install. %s.", own->name,
                  own->list && text_equal(own->list, lists[0]) ? "Take it out with `pi remove`" : "Take it out there");
    else
        setup_say(setup->has_changed ? "Pi no longer uses cordon. Restart it where it is running."
                                     : "Nothing to change: Pi does not use cordon.");
    if (pi.found.count && (json_object_size(pi.moves) || json_object_size(pi.settings.notes)))
        setup_say("What was set aside stays so, since Pi loads %s. Without that, run this again to get it back.",
                  pi.found.items[0].name);
    return 0;
}
