/* The files of the three sandboxes for Pi. Where several are configured, all apply, and the stricter wins. */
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

static int add_users_file(struct merger *merger, const char *name, bool is_settings)
{
    struct loader *loader = merger->loader;
    const char *path = arena_printf(loader->arena, "%s/%s", merger->agent_dir, name);

    return path ? loader_add_file(loader, path, TRUSTED, is_settings) : error_no_memory(loader->err);
}

static int add_projects_file(struct merger *merger, const char *path, bool is_settings)
{
    return loader_add_file(merger->loader, path, merger->pi->trusts_project ? TRUSTED_BY_HARNESS : OF_PROJECT,
                           is_settings);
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
    struct settings *settings = &merger->loader->settings;
    size_t first_file = begin_sandbox(merger);

    merger->fs_sandbox.earlier_save_path = settings->save_path;
    if (add_users_file(merger, "sandbox.json", false) < 0 || add_users_file(merger, "pi-sandbox.json", false) < 0 ||
        add_projects_file(merger, ".pi/sandbox.json", false) < 0 ||
        add_projects_file(merger, ".pi/pi-sandbox.json", false) < 0)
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

static bool block_is_off(const struct settings *settings)
{
    return settings->block.is_off && settings->mode == MODE_FULL_ACCESS;
}

/* A block that is switched off must not make another sandbox strict. */
static void drop_block(struct settings *settings, struct settings before)
{
    before.confines_children = settings->confines_children;
    before.isolation = settings->isolation;
    before.guarded = settings->guarded;
    before.warnings = settings->warnings;
    *settings = before;
}

/* `is_trusted` tells whether the user asked for it. If only the project did, a child gets nothing new. */
static int confine_child(struct merger *merger, bool keeps_roots, bool is_trusted)
{
    static const char name[] = "orchestration.sandboxed";
    struct loader *loader = merger->loader;
    struct rule_setting agent_dir = { LEVEL_READ, merger->agent_dir, TRAIT_LITERAL, .source = name };

    keeps_roots |= !is_trusted && loader->settings.only_named_roots;
    if (is_trusted && rule_settings_add(loader->arena, &loader->settings.rules, agent_dir) < 0)
        return error_no_memory(loader->err);
    return loader_add_text(loader, name,
                           keeps_roots ? "{\"sandbox\": {\"enabled\": true}}"
                                       : "{\"sandbox\": {\"enabled\": true, \"allowedPaths\": [\".\"]}}");
}

static int add_settings_files(struct merger *merger, const struct settings *before)
{
    static const char projects[] = ".pi/settings.json";
    struct settings *settings = &merger->loader->settings;

    if (add_users_file(merger, "settings.json", true) < 0)
        return -1;
    struct settings users = *settings;
    if (add_projects_file(merger, projects, true) < 0)
        return -1;
    bool is_trusted = settings->files.count == users.files.count || settings->files.items[users.files.count].is_trusted;
    bool user_confines = merger->pi->is_child && (is_trusted ? settings : &users)->confines_children;

    /* The project may switch a block on, but not what the user's own, which has given way, would allow. */
    if (!is_trusted && !user_confines && merger->has_mode && block_is_off(&users)) {
        drop_block(&users, *before);
        *settings = users;
        begin_sandbox(merger);
        if (add_projects_file(merger, projects, true) < 0)
            return -1;
    }
    if (merger->pi->is_child && settings->confines_children)
        return confine_child(merger, before->only_named_roots, user_confines);
    return 0;
}

static int load_settings(struct merger *merger, bool *is_in_force)
{
    struct settings *settings = &merger->loader->settings;
    struct settings before = *settings;
    size_t first_file = begin_sandbox(merger);

    if (add_settings_files(merger, &before) < 0)
        return -1;
    *is_in_force = settings->block.is_present && !(merger->has_mode && block_is_off(settings));
    if (!*is_in_force) {
        if (settings->block.is_present)
            drop_block(settings, before);
        return 0;
    }
    /* Without "enabled" it is on, whatever mode cordon's own file has. */
    if (settings->mode == MODE_FULL_ACCESS && !settings->block.is_off && settings->files.count > first_file) {
        settings->mode = MODE_WORKSPACE_WRITE;
        settings->set_by.mode = settings->files.items[first_file].path;
    }
    end_sandbox(merger, first_file, FORMAT_PI_SETTINGS);
    return 0;
}

/* Links are followed from each directory that is named, and no deeper. */
static int seal_directories(struct merger *merger)
{
    struct loader *loader = merger->loader;
    const char *directories[] = {
        merger->agent_dir,
        places_anchor(loader->arena, merger->agent_dir, "extensions"),
        places_expand(loader->arena, "~/.pi"),
        places_anchor(loader->arena, loader->workspace, ".pi"),
        places_anchor(loader->arena, loader->workspace, ".pi/extensions"),
    };

    for (size_t i = 0; i < COUNT_OF(directories); i++)
        if (string_list_add(loader->arena, &loader->settings.sealed, directories[i]) < 0)
            return error_no_memory(loader->err);
    return 0;
}

int pi_load(struct loader *loader, const struct pi_config *pi)
{
    struct settings *settings = &loader->settings;
    enum network_setting network = settings->network;
    struct merger merger = {
        .loader = loader,
        .pi = pi,
        .agent_dir = places_pi_agent_dir(loader->arena),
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
    /* Those formats leave it on, which a "sandbox" block may yet take away. */
    if (settings->network != NETWORK_OFF)
        settings->network = network;
    if (load_settings(&merger, &has_block) < 0)
        return -1;

    if (has_block && has_fs_sandbox && settings->mode != MODE_FULL_ACCESS)
        clip_fs_sandbox(&merger);
    loader->opens_network = !has_block;
    settings->shows_secrets &= !has_fs_sandbox && !has_block;
    settings->mode = merger.mode;
    settings->set_by.mode = merger.mode_source;
    if (settings->mode == MODE_FULL_ACCESS)
        settings_waive(settings, settings);
    return seal_directories(&merger);
}
