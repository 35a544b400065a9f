/* Devices that the user allows. Each gets the rule that /dev/null has: it can be used, but not changed or removed. */
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "config/access/access.h"
#include "config/builder.h"
#include "config/places.h"

enum { MAX_DEPTH = 4 };

/* In /dev: NVIDIA's nodes, AMD's compute node, those of every driver with DRI, and WSL's. */
static const char *const gpu_names[] = { "nvidia*", "kfd", "dri", "dxg", NULL };
static const char *const every_name[] = { "*", NULL };

/* Where the drivers' libraries find the cards. */
static const char *const gpu_descriptions[] = { "/sys/bus", "/sys/class", "/sys/dev", "/sys/devices", "/sys/module" };

struct allowance {
    struct builder *builder;
    const char *source;
    size_t count;
};

static int allow(struct allowance *allowance, const char *path)
{
    struct rule rule = { .level = LEVEL_WRITE, .kind = RULE_DEVICE, .source = allowance->source };

    allowance->count++;
    return builder_add(allowance->builder, &(struct resolved){ .path = path, .type = FILE_SPECIAL }, rule);
}

static bool matches(const char *const *patterns, const char *name)
{
    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    return *patterns;
}

/* It follows no symlink, and leaves out disks, which show every file. */
static int allow_beneath(struct allowance *allowance, const char *directory, const char *const *patterns, int depth)
{
    AUTO_DIR struct dir dir;
    struct stat status;

    dir_open(&dir, AT_FDCWD, directory);
    while (depth < MAX_DEPTH && dir_next(&dir)) {
        if (!matches(patterns, dir.name) || fstatat(dir.fd, dir.name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        const char *path = arena_printf(allowance->builder->arena, "%s/%s", directory, dir.name);
        if (!path)
            return error_no_memory(allowance->builder->err);
        if ((S_ISCHR(status.st_mode) && allow(allowance, path) < 0) ||
            (S_ISDIR(status.st_mode) && allow_beneath(allowance, path, every_name, depth + 1) < 0))
            return -1;
    }
    return 0;
}

static int show_gpu_descriptions(const struct allowance *allowance)
{
    struct builder *builder = allowance->builder;
    struct rule rule = { .level = LEVEL_READ, .source = allowance->source };

    for (size_t i = 0; i < COUNT_OF(gpu_descriptions); i++) {
        struct resolved where = { .path = gpu_descriptions[i], .type = file_type_at(AT_FDCWD, gpu_descriptions[i]) };
        bool is_unnamed = policy_decide(builder->policy, where.path).rule == builder->policy->root->rule;
        if (where.type == FILE_DIRECTORY && is_unnamed && builder_add(builder, &where, rule) < 0)
            return -1;
    }
    return 0;
}

/* One configuration file may serve machines with a card and without. */
static int allow_gpu(struct allowance *allowance, bool is_option)
{
    if (allow_beneath(allowance, "/dev", gpu_names, 0) < 0)
        return -1;
    if (!allowance->count && is_option)
        return error_set(allowance->builder->err, CORDON_E_PATH,
                         "%s: /dev has no NVIDIA, AMD or DRI device; load the driver, or drop the option",
                         allowance->source);
    return allowance->count && allowance->builder->policy->strict ? show_gpu_descriptions(allowance) : 0;
}

/* No device works on the sandbox's other mounts, and its terminals and shared memory are its own. */
static bool is_place_for_devices(const char *path)
{
    return text_starts_with(path, "/dev/") && !path_within(path, "/dev/pts") && !path_within(path, "/dev/shm");
}

static int allow_resolved(struct allowance *allowance, const struct resolved *where)
{
    struct stat status;

    if (!is_place_for_devices(where->path) || lstat(where->path, &status) < 0)
        return 0;
    if (S_ISDIR(status.st_mode))
        return allow_beneath(allowance, where->path, every_name, 0);
    return S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode) ? allow(allowance, where->path) : 0;
}

static int allow_named(struct allowance *allowance, const struct rule_setting *setting)
{
    struct builder *builder = allowance->builder;
    const char *path = setting->base ? places_anchor(builder->arena, setting->base, setting->text) : setting->text;
    struct resolved where;

    if (!path)
        return error_no_memory(builder->err);
    if (builder_resolve_typed(builder, path, &where) < 0)
        return -1;
    /* An earlier run may have had any tree but /dev writable. */
    EACH(link, where.links)
        if (!is_place_for_devices(link->path) || policy_is_plantable(builder->policy, link->path))
            return builder_refuse_link(builder, link, &where, allowance->source);
    if (allow_resolved(allowance, &where) < 0)
        return -1;
    if (!allowance->count)
        return error_set(builder->err, CORDON_E_PATH,
                         "%s: there is no such device; name one inside /dev (but not in pts or shm), a directory of "
                         "them, or gpu",
                         allowance->source);
    return builder_show_links(builder, &where);
}

int devices_add(struct builder *builder)
{
    EACH(setting, builder->settings->allow_devices) {
        struct allowance allowance = { builder, setting->source, 0 };
        if (!allowance.source && !(allowance.source = arena_printf(builder->arena, "--allow-device %s", setting->text)))
            return error_no_memory(builder->err);
        if ((text_equal(setting->text, "gpu") ? allow_gpu(&allowance, !setting->source)
                                              : allow_named(&allowance, setting)) < 0)
            return builder_blame(builder, setting);
    }
    return 0;
}
