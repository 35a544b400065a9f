/* The files of the three sandboxes for Pi. Where several are configured, all apply, and the stricter wins. */
#include <stdlib.h>

#include "config/loader.h"
#include "config/places.h"

struct merger {
    struct loader *loader;
    const struct pi_config *pi;
    const char *agent_dir;
    enum mode base_mode; /* Each sandbox starts from it. */
    const char *base_source;
    bool has_mode;
    enum mode mode; /* The strictest so far. */
    const char *mode_source;
    struct {
        size_t first_rule, end_rule;
        const char *earlier_save_path;
    } fs_sandbox;
};

static size_t begin_sandbox(struct merger *merger)
{
    struct settings *settings = &merger->loader->settings;

    settings->mode = merger->base_mode;
    settings->set_by.mode = merger->base_source;
    return settings->files.count;
}

/* Returns whether the sandbox had a file of its own format. */
static bool end_sandbox(struct merger *merger, size_t first_file, enum file_format format)
{
    const struct settings *settings = &merger->loader->settings;

    if (settings->files.count == first_file)
        return false;
    if (!merger->has_mode || mode_is_wider(merger->mode, settings->mode)) {
        merger->mode = settings->mode;
        merger->mode_source = settings->set_by.mode;
    }
    merger->has_mode = true;
    return settings->files.items[first_file].format == format;
}

/* The user's files of these names, then the project's. */
static int add_layers(struct merger *merger, const char *const names[], size_t count, bool are_settings)
{
    struct loader *loader = merger->loader;
    const char *directories[] = { merger->agent_dir, ".pi" };
    const enum standing standings[] = { TRUSTED, merger->pi->trusts_project ? TRUSTED_BY_HARNESS : OF_PROJECT };

    for (size_t layer = 0; layer < COUNT_OF(directories); layer++) {
        for (size_t i = 0; i < count; i++) {
            const char *path = arena_printf(loader->arena, "%s/%s", directories[layer], names[i]);
            if (!path)
                return error_no_memory(loader->err);
            if (loader_add_file(loader, path, standings[layer], are_settings) < 0)
                return -1;
        }
    }
    return 0;
}

/* For when another sandbox would not let commands write wherever allowWrite says. */
static void clip_fs_sandbox(const struct merger *merger)
{
    struct settings *settings = &merger->loader->settings;

    for (size_t i = merger->fs_sandbox.first_rule; i < merger->fs_sandbox.end_rule; i++)
        settings->rules.items[i].traits |= settings->rules.items[i].level == LEVEL_WRITE ? TRAIT_CLIPPED : 0;
    /* An answer that was saved in allowWrite would be clipped too. */
    settings->save_path = merger->fs_sandbox.earlier_save_path;
}

static int load_extensions(struct merger *merger, bool *has_fs_sandbox)
{
    static const char *const names[] = { "sandbox.json", "pi-sandbox.json" };
    struct settings *settings = &merger->loader->settings;
    size_t first_file = begin_sandbox(merger);

    merger->fs_sandbox.earlier_save_path = settings->save_path;
    if (add_layers(merger, names, COUNT_OF(names), false) < 0)
        return -1;
    bool keeps_to_usual_roots =
        end_sandbox(merger, first_file, FORMAT_PI_SANDBOX) && settings->mode != MODE_FULL_ACCESS;

    merger->fs_sandbox.first_rule = settings->rules.count;
    first_file = begin_sandbox(merger);
    if (loader_add_file(merger->loader, "~/.pi/fs-sandbox/config.json", TRUSTED, false) < 0)
        return -1;
    merger->fs_sandbox.end_rule = settings->rules.count;
    *has_fs_sandbox = end_sandbox(merger, first_file, FORMAT_FS_SANDBOX);
    if (keeps_to_usual_roots && *has_fs_sandbox)
        clip_fs_sandbox(merger);
    return 0;
}

static int confine_child(struct merger *merger, bool has_other_roots)
{
    static const char name[] = "orchestration.sandboxed";
    struct loader *loader = merger->loader;
    struct rule_setting agent_dir = { LEVEL_READ, merger->agent_dir, TRAIT_LITERAL, .source = name };

    if (rule_settings_add(loader->arena, &loader->settings.rules, agent_dir) < 0)
        return error_no_memory(loader->err);
    return loader_add_text(loader, name,
                           has_other_roots ? "{\"sandbox\": {\"enabled\": true}}"
                                           : "{\"sandbox\": {\"enabled\": true, \"allowedPaths\": [\".\"]}}");
}

static int load_settings(struct merger *merger, bool *is_in_force)
{
    static const char *const names[] = { "settings.json" };
    struct settings *settings = &merger->loader->settings;
    struct settings before = *settings;
    size_t first_file = begin_sandbox(merger);

    if (add_layers(merger, names, COUNT_OF(names), true) < 0 ||
        (merger->pi->is_child && settings->confines_children && confine_child(merger, before.only_named_roots) < 0))
        return -1;
    *is_in_force = settings->block.is_present;
    /* A block that is switched off must not make another sandbox strict. */
    if (*is_in_force && merger->has_mode && settings->mode == MODE_FULL_ACCESS) {
        before.confines_children = settings->confines_children;
        before.isolation = settings->isolation;
        before.guarded = settings->guarded;
        before.warnings = settings->warnings;
        *settings = before;
        *is_in_force = false;
    }
    if (*is_in_force)
        end_sandbox(merger, first_file, FORMAT_PI_SETTINGS);
    return 0;
}

static int seal_directories(struct merger *merger)
{
    struct loader *loader = merger->loader;
    const char *directories[] = { merger->agent_dir, places_expand(loader->arena, "~/.pi"),
                                  places_anchor(loader->arena, loader->workspace, ".pi") };

    for (size_t i = 0; i < COUNT_OF(directories); i++)
        if (string_list_add(loader->arena, &loader->settings.sealed, directories[i]) < 0)
            return error_no_memory(loader->err);
    return 0;
}

int pi_load(struct loader *loader, const struct pi_config *pi)
{
    struct settings *settings = &loader->settings;
    const char *moved = getenv("PI_CODING_AGENT_DIR");
    enum network_setting network = settings->network;
    struct merger merger = {
        .loader = loader,
        .pi = pi,
        .agent_dir = moved && *moved == '/' ? moved : places_expand(loader->arena, "~/.pi/agent"),
        .base_mode = settings->mode,
        .base_source = settings->set_by.mode,
        .mode = settings->mode,
        .mode_source = settings->set_by.mode,
    };
    bool has_fs_sandbox, has_block;

    if (!merger.agent_dir)
        return error_set(loader->err, CORDON_E_PATH, "there is no home directory to find Pi's files in; set HOME");
    if (load_extensions(&merger, &has_fs_sandbox) < 0)
        return -1;
    settings->network = network;
    if (load_settings(&merger, &has_block) < 0)
        return -1;

    if (has_block && has_fs_sandbox && settings->mode != MODE_FULL_ACCESS)
        clip_fs_sandbox(&merger);
    if (!has_block && settings->network == NETWORK_DEFAULT)
        settings->network = NETWORK_ON;
    settings->shows_secrets &= !has_fs_sandbox && !has_block;
    settings->mode = merger.mode;
    settings->set_by.mode = merger.mode_source;
    if (settings->mode == MODE_FULL_ACCESS)
        settings_waive(settings, settings);
    return seal_directories(&merger);
}
