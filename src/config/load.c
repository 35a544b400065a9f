/* Layers configuration files beneath the options. Later wins, and lists add up. */
#include "config/loader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/doubt.h"
#include "base/path.h"
#include "base/store.h"
#include "config/access/access.h"
#include "config/keys.h"
#include "config/network.h"
#include "config/places.h"
#include "config/trust.h"

static int keep(struct loader *loader, string_list *list, const char *text)
{
    return string_list_add(loader->arena, list, text) < 0 ? error_no_memory(loader->err) : 0;
}

/* A layer's choices beat the earlier ones that they contradict. */
static void settle(struct settings *settings, const struct settings *earlier)
{
    if (settings->mode == MODE_FULL_ACCESS && earlier->mode != MODE_FULL_ACCESS &&
        settings->waived.rules <= earlier->rules.count) {
        settings->waived.rules = earlier->rules.count;
        settings->waived.strict |= earlier->strict;
        settings->waived.network |= earlier->network == NETWORK_OFF;
    }
    if (settings->mode == MODE_FULL_ACCESS && earlier->mode != MODE_FULL_ACCESS)
        settings->mode_when_enabled = settings->block.is_read_only ? MODE_READ_ONLY : earlier->mode;
    if (settings->best_effort && settings->require)
        *(earlier->require ? &settings->require : &settings->best_effort) = false;
}

static void note_changes(struct settings *settings, const struct settings *earlier, const char *file)
{
    if (settings->mode != earlier->mode)
        settings->set_by.mode = file;
    if (settings->strict != earlier->strict)
        settings->set_by.strict = file;
    if (settings->network != earlier->network)
        settings->set_by.network = file;
    if (settings->runner_command.items != earlier->runner_command.items ||
        settings->runner_failure_signatures.items != earlier->runner_failure_signatures.items)
        settings->set_by.runner = file;
}

static int warn_of_ignored(struct reading *reading, enum trust trust, bool is_nearest, struct settings *settings)
{
    AUTO_TEXT struct text message = { 0 };
    const char *path = reading->document->path;

    text_printf(&message, "%s %s, so these keys are ignored: ", path,
                trust == TRUST_OUTDATED ? "has changed since it was trusted" : "is not trusted");
    EACH(key, reading->ignored)
        text_printf(&message, "%s%s", key == reading->ignored.items ? "" : ", ", *key);
    text_add(&message, "; read it, then run `cordon trust");
    if (!text_equal(path_basename(path), PROJECT_FILE) || !is_nearest) {
        text_add(&message, " ");
        text_add_shell_word(&message, path);
    }
    text_add(&message, "`");
    return message.failed ||
                   string_list_add(reading->arena, &settings->warnings, arena_strdup(reading->arena, message.bytes)) < 0
               ? error_no_memory(reading->err)
               : 0;
}

static int apply(struct loader *loader, const struct document *document, const char *base, enum trust trust,
                 bool may_be_secret, bool is_pis_settings)
{
    struct settings *settings = &loader->settings;
    struct settings earlier = *settings;
    struct reading reading = {
        .arena = loader->arena,
        .document = document,
        .base = base,
        .format = is_pis_settings ? FORMAT_PI_SETTINGS : format_of(document),
        .has_foreign_keys = is_pis_settings,
        .is_trusted = trust == TRUST_CURRENT,
        .may_be_secret = may_be_secret,
        .err = loader->err,
    };

    if (format_read(&reading, settings) < 0 ||
        (reading.ignored.count && warn_of_ignored(&reading, trust, text_equal(base, loader->workspace), settings) < 0))
        return -1;
    settle(settings, &earlier);
    note_changes(settings, &earlier, document->path);
    if (settings->block.is_present && !earlier.block.is_present)
        loader->opens_network = false;
    return 0;
}

static int load_file(struct loader *loader, const char *path, const char *base, enum standing standing,
                     bool is_pis_settings)
{
    AUTO_DOCUMENT struct document document = { .path = path };
    struct settings *settings = &loader->settings;

    /* A project's link to nothing has no rules to lose, and is guarded like an absent file. */
    if (document_read(&document, standing == NAMED_BY_OPTION, loader->err) < 0)
        return standing == OF_PROJECT && (loader->err->os_error == ENOENT || loader->err->os_error == ELOOP)
                   ? keep(loader, &settings->guarded, path)
                   : -1;
    enum trust trust = standing == OF_PROJECT ? trust_of(&document) : TRUST_CURRENT;
    bool may_be_secret = trust != TRUST_CURRENT && file_type_at(AT_FDCWD, path) == FILE_SYMLINK;
    if (document_parse(&document, loader->err) < 0 ||
        apply(loader, &document, base, trust, may_be_secret, is_pis_settings) < 0) {
        /* The message quotes the file, and a repository's link can lead to a secret. */
        if (may_be_secret)
            error_format(loader->err, CORDON_E_CONFIG, 0,
                         "%s is a symlink to something that is no valid configuration; "
                         "remove it, or run `cordon trust` to see the mistake",
                         path);
        return -1;
    }

    if (is_pis_settings && !json_object_get(document.root, "sandbox") &&
        !json_object_get(document.root, "orchestration"))
        return keep(loader, &settings->guarded, path);
    struct config_file *file = LIST_ADD(loader->arena, settings->files);
    if (!file)
        return error_no_memory(loader->err);
    *file = (struct config_file){ path, is_pis_settings ? FORMAT_PI_SETTINGS : format_of(&document),
                                  trust == TRUST_CURRENT };
    if (standing <= TRUSTED && document.is_regular && format_key_for(file->format, LEVEL_WRITE, 0))
        settings->save_path = path;
    return document.is_regular ? keep(loader, &settings->guarded, path) : 0;
}

static const char *directory_of(struct arena *arena, const char *path)
{
    char *directory = arena_strdup(arena, path);

    if (directory)
        path_pop(directory);
    return directory;
}

static int load_project_files(struct loader *loader)
{
    string_list paths = { 0 };

    if (config_find_project_files(loader->arena, loader->workspace, &paths, loader->err) < 0)
        return -1;
    EACH(path, paths) {
        const char *base = directory_of(loader->arena, *path);
        if (!base)
            return error_no_memory(loader->err);
        if (load_file(loader, *path, base, OF_PROJECT, false) < 0)
            return -1;
    }
    return 0;
}

int loader_add_file(struct loader *loader, const char *typed, enum standing standing, bool is_pis_settings)
{
    const char *path;

    if (config_locate(loader->arena, loader->workspace, typed, &path, loader->err) < 0)
        return -1;
    return config_file_exists(path) ? load_file(loader, path, loader->workspace, standing, is_pis_settings)
                                    : keep(loader, &loader->settings.guarded, path);
}

int loader_add_text(struct loader *loader, const char *name, const char *json)
{
    AUTO_DOCUMENT struct document document = { .path = name };

    text_add(&document.stored, json);
    if (document.stored.failed)
        return error_no_memory(loader->err);
    if (document_parse(&document, loader->err) < 0)
        return -1;
    return apply(loader, &document, loader->workspace, TRUST_CURRENT, false, false);
}

static int load_extra_files(struct loader *loader, const struct extra_config *extra)
{
    if (extra->pi.is_wanted && pi_load(loader, &extra->pi) < 0)
        return -1;
    EACH(file, extra->files)
        if (loader_add_file(loader, file->path, file->is_trusted ? TRUSTED : OF_PROJECT, false) < 0)
            return -1;
    EACH(path, extra->guarded)
        if (keep(loader, &loader->settings.guarded, arena_strdup(loader->arena, *path)) < 0)
            return -1;
    return 0;
}

/* As after `sudo cordon init --global`. */
static int warn_if_locked(struct loader *loader, const char *path)
{
    const char *directory = errno == EACCES ? directory_of(loader->arena, path) : NULL;

    if (!directory || file_type_at(AT_FDCWD, directory) == FILE_ABSENT)
        return 0;
    return keep(loader, &loader->settings.warnings,
                arena_printf(loader->arena,
                             "%s cannot be looked for, so none of its rules applies; make its directory your own",
                             path));
}

static int load_files(struct loader *loader, const struct settings *options, const struct extra_config *extra)
{
    bool has_usual = !options->no_config && !options->config_path;
    const char *path = has_usual ? places_config_file(loader->arena, GLOBAL_FILE) : NULL;

    loader->settings.save_path = path;
    if (path && (config_file_exists(path) ? load_file(loader, path, loader->workspace, TRUSTED, false)
                                          : warn_if_locked(loader, path)) < 0)
        return -1;
    if (options->config_path &&
        (config_locate(loader->arena, options->cwd, options->config_path, &path, loader->err) < 0 ||
         load_file(loader, path, loader->workspace, NAMED_BY_OPTION, false) < 0))
        return -1;
    if ((extra && load_extra_files(loader, extra) < 0) || (has_usual && load_project_files(loader) < 0))
        return -1;
    if (!extra || !extra->object)
        return 0;

    AUTO_TEXT struct text json = { 0 };
    value_add_to(&json, extra->object);
    return json.failed ? error_no_memory(loader->err)
                       : loader_add_text(loader, "the client's config", text_string(&json));
}

static int add_lists(struct loader *loader, const struct settings *options)
{
    struct settings *settings = &loader->settings;
    string_list *lists[] = { &settings->env, &settings->unset_env, &settings->guarded };
    const string_list *added[] = { &options->env, &options->unset_env, &options->guarded };

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        EACH(text, *added[i])
            if (keep(loader, lists[i], *text) < 0)
                return -1;
    EACH(socket, options->allow_sockets)
        if (rule_settings_add(loader->arena, &settings->allow_sockets, *socket) < 0)
            return error_no_memory(loader->err);
    EACH(device, options->allow_devices)
        if (rule_settings_add(loader->arena, &settings->allow_devices, *device) < 0)
            return error_no_memory(loader->err);
    EACH(rule, options->rules)
        if (rule_settings_add(loader->arena, &settings->rules, *rule) < 0)
            return error_no_memory(loader->err);
    return 0;
}

/* These are the fields that both options and files set. */
static void clear_shared_fields(struct settings *settings)
{
    settings->mode = MODE_WORKSPACE_WRITE;
    settings->backend = BACKEND_AUTO;
    settings->network = NETWORK_DEFAULT;
    settings->hosts = (struct hosts){ 0 };
    settings->timeout_ms = 0;
    settings->strict = settings->no_git_root = settings->clear_env = settings->best_effort = settings->require = false;
    settings->env = settings->unset_env = settings->guarded = (string_list){ 0 };
    settings->rules = settings->allow_sockets = settings->allow_devices = (rule_settings){ 0 };
    settings->caches = CACHES_DEFAULT;
    settings->limits = (struct limits){ 0 };
}

static int apply_options(struct loader *loader, const struct settings *options)
{
    struct settings *settings = &loader->settings;
    struct settings earlier = *settings;

    settings->mode = options->has_mode ? options->mode : settings->mode;
    settings->backend = options->has_backend ? options->backend : settings->backend;
    if (network_apply_options(loader->arena, settings, options) < 0)
        return error_no_memory(loader->err);
    settings->timeout_ms = options->timeout_ms ? options->timeout_ms : settings->timeout_ms;
    settings->caches = options->caches ? options->caches : settings->caches;
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (options->limits.values[limit])
            settings->limits.values[limit] = options->limits.values[limit];
    settings->strict |= options->strict;
    settings->no_git_root |= options->no_git_root;
    settings->clear_env |= options->clear_env;
    settings->best_effort |= options->best_effort;
    settings->require |= options->require;
    if (options->has_mode)
        earlier.mode = MODE_WORKSPACE_WRITE;
    settings->set_by.strict = options->strict ? NULL : settings->set_by.strict;
    settings->set_by.network = options->network ? NULL : settings->set_by.network;
    settle(settings, &earlier);
    settings->waived.strict &= !options->strict;
    settings->waived.network &= options->network != NETWORK_OFF;
    return add_lists(loader, options);
}

/* A command that could change the reviewer, or a script that it is given, could approve itself. */
static int guard_command(struct loader *loader, string_list *argv)
{
    if (!argv->count)
        return 0;
    const char *program = argv->items[0];

    if (!(argv->items[0] = places_expand(loader->arena, program)))
        return places_fail(program, loader->err);
    EACH(word, *argv) {
        const char *path = **word == '-' && strchr(*word, '=') ? strchr(*word, '=') + 1 : *word;
        if (!(path = places_import(loader->arena, path)) || *path != '/')
            continue;
        enum file_type type = file_type_at(AT_FDCWD, path);
        bool may_be_file = type == FILE_ABSENT ? errno == EACCES : type == FILE_REGULAR || type == FILE_SYMLINK;
        if ((may_be_file || word == argv->items) && keep(loader, &loader->settings.guarded, path) < 0)
            return -1;
    }
    return 0;
}

/* A command that opened the new content before it is renamed would hold the configuration itself. */
static int guard_saving(struct loader *loader)
{
    const char *path = loader->settings.save_path;
    char target[PATH_MAX];

    if (!loader->settings.files.count || !path || doubt_note(realpath(path, target) ? 0 : -1, path) < 0)
        return 0;
    return keep(loader, &loader->settings.guarded, arena_printf(loader->arena, "%s" STORE_NEW_SUFFIX, target));
}

static int finish(struct loader *loader)
{
    struct settings *settings = &loader->settings;

    if (!settings->runner_command.count != !settings->runner_failure_signatures.count)
        return error_set(loader->err, CORDON_E_CONFIG,
                         "%s: \"runnerCommand\" and \"runnerFailureSignatures\" need each other; set both, or neither",
                         settings->set_by.runner);
    if (settings->set_by.disabled && settings->mode == MODE_FULL_ACCESS &&
        keep(loader, &settings->warnings,
             arena_printf(loader->arena, "%s has \"enabled\": false, so commands run unconfined",
                          settings->set_by.disabled)) < 0)
        return -1;
    if (loader->opens_network && settings->network == NETWORK_DEFAULT)
        settings->network = NETWORK_ON;
    if (settings->runner_command.count && settings->backend == BACKEND_AUTO)
        settings->backend = BACKEND_RUNNER;
    if (guard_command(loader, &settings->review.command) < 0 || guard_command(loader, &settings->runner_command) < 0)
        return -1;
    return agent_profile_settle(loader->arena, settings, loader->err) < 0 ? -1 : guard_saving(loader);
}

int config_load(struct arena *arena, const struct extra_config *extra, struct settings *settings,
                struct cordon_error *err)
{
    struct loader loader = { .arena = arena, .settings = *settings, .err = err };
    unsigned doubts = doubt_count();

    clear_shared_fields(&loader.settings);
    if (config_find_workspace(arena, settings, &loader.workspace, err) < 0 ||
        load_files(&loader, settings, extra) < 0 || apply_options(&loader, settings) < 0 || finish(&loader) < 0 ||
        doubt_check(doubts, err) < 0)
        return -1;
    *settings = loader.settings;
    return 0;
}

int config_trust(struct arena *arena, const char *path, string_list *keys, struct cordon_error *err)
{
    AUTO_DOCUMENT struct document document = { .path = path };
    /* Beside the narrowest settings, every key that could allow more stands out. */
    struct settings settings = {
        .mode = MODE_READ_ONLY, .strict = true, .no_git_root = true, .clear_env = true, .require = true, .timeout_ms = 1
    };

    if (document_read(&document, false, err) < 0 || document_parse(&document, err) < 0)
        return -1;
    struct reading reading = { arena,      &document,
                               "/",        format_of(&document),
                               .err = err, .walking_rules = -CONFIG_MAX_RULES };
    if (format_read(&reading, &settings) < 0)
        return -1;
    const char *more = format_meaning_under_trust(reading.format, &document);
    if (more && string_list_add(arena, &reading.ignored, more) < 0)
        return error_no_memory(err);
    *keys = reading.ignored;
    return trust_record(&document, err);
}
