/* Looks where Pi looks for extensions, and knows the sandboxes among them by name. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/resolve.h"
#include "cli/setup/pi.h"
#include "config/document.h"
#include "config/places.h"

#define CORDON_PACKAGE "cordon-sandbox"

enum kind { KIND_OTHER, KIND_REPLACED, KIND_CORDON };

/* As packages, repositories or folders. */
static const char *const replaced_names[] = {
    "@yuru7/pi-sandbox", "pi-container-sandbox", "pi-sandbox", "pi-fs-sandbox", "fs-sandbox",
};

static const char *read_text(struct arena *arena, const char *directory, const char *name)
{
    char path[PATH_MAX];
    char *bytes;

    if (path_join(path, directory, name) < 0 || fd_load(arena, AT_FDCWD, path, DOCUMENT_MAX_BYTES, &bytes) < 0)
        return NULL;
    return bytes + (text_starts_with(bytes, "\xef\xbb\xbf") ? 3 : 0);
}

json_t *pi_read_json(struct arena *arena, const char *directory, const char *name)
{
    const char *text = read_text(arena, directory, name);

    return text ? json_loads(text, 0, NULL) : NULL;
}

static bool has_file(const char *directory, const char *name)
{
    char path[PATH_MAX];

    return path_join(path, directory, name) == 0 && access(path, F_OK) == 0;
}

/* Pi then loads the directory as one extension, and nothing else in it. */
static bool is_one_extension(struct arena *arena, const char *directory)
{
    json_auto_t *manifest = pi_read_json(arena, directory, "package.json");

    return has_file(directory, "index.ts") || has_file(directory, "index.js") ||
           json_array_size(json_object_get(json_object_get(manifest, "pi"), "extensions"));
}

static enum kind kind_of_name(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(replaced_names); i++)
        if (strlen(replaced_names[i]) == length && memcmp(replaced_names[i], name, length) == 0)
            return KIND_REPLACED;
    return length == strlen(CORDON_PACKAGE) && text_starts_with(name, CORDON_PACKAGE) ? KIND_CORDON : KIND_OTHER;
}

static enum kind kind_of_package(struct arena *arena, const char *directory)
{
    json_auto_t *manifest = pi_read_json(arena, directory, "package.json");
    const char *name = value_string_at(manifest, "name");

    return name ? kind_of_name(name, strlen(name)) : KIND_OTHER;
}

static enum kind kind_of_path(struct arena *arena, const char *path)
{
    const char *name = path_basename(path);
    char real[PATH_MAX];

    if (!realpath(path, real))
        return KIND_OTHER;
    /* An entry point is at the top of its package, or in a folder such as src. */
    if (file_type_at(AT_FDCWD, real) != FILE_DIRECTORY) {
        path_pop(real);
        if (!has_file(real, "package.json"))
            path_pop(real);
    }
    if (fnmatch("*/extensions/" PI_FOLDER, real, 0) == 0 && pi_folder_is_ours(real))
        return KIND_OTHER;
    enum kind kind = kind_of_package(arena, real);
    return kind ? kind : kind_of_name(name, strlen(name) - (fnmatch("*.[jt]s", name, 0) == 0 ? 3 : 0));
}

/* Pi clones HOST/OWNER/NAME into its git folder. */
static enum kind kind_of_repository(struct arena *arena, const char *base, const char *source)
{
    const char *scheme = strstr(source, "://");
    const char *host = scheme ? scheme + strlen("://") : source + strlen("git:");

    host += strspn(host, " ");
    if (host[strcspn(host, "@/")] == '@')
        host = strchr(host, '@') + 1;
    size_t host_length = strcspn(host, ":/");
    const char *rest = host + (scheme ? strcspn(host, "/") : host_length);
    char *clone = arena_printf(arena, "%s/git/%.*s/%.*s", base, (int)host_length, host,
                               (int)strcspn(rest + !!*rest, "@#"), rest + !!*rest);
    if (!clone)
        return KIND_OTHER;
    size_t length = strlen(clone);
    length -= clone[length - 1] == '/';
    clone[length] = '\0';
    clone[length - (fnmatch("*.git", clone, 0) == 0 ? strlen(".git") : 0)] = '\0';

    const char *name = path_basename(clone);
    enum kind kind = kind_of_package(arena, clone);
    if (!kind && !has_file(clone, "package.json") && text_equal(name, "cordon"))
        return KIND_CORDON;
    return kind ? kind : kind_of_name(name, strlen(name));
}

static const char *local_path(struct arena *arena, const char *base, const char *source)
{
    source += text_starts_with(source, "file:///") ? strlen("file://") : 0;
    const char *anchored = places_anchor(arena, base, source);
    const char *path = anchored ? places_expand(arena, anchored) : NULL;

    return path ? path : "";
}

static enum kind kind_of_source(struct arena *arena, const char *base, const char *source)
{
    if (text_starts_with(source, "npm:")) {
        const char *name = source + strlen("npm:") + strspn(source + strlen("npm:"), " ");
        return *name ? kind_of_name(name, 1 + strcspn(name + 1, "@ ")) : KIND_OTHER;
    }
    if (text_starts_with(source, "git:") || (strstr(source, "://") && !text_starts_with(source, "file:")))
        return kind_of_repository(arena, base, source);
    return kind_of_path(arena, local_path(arena, base, source));
}

static int add(struct setup *setup, sandboxes *found, enum kind kind, struct sandbox sandbox)
{
    if (kind == KIND_OTHER)
        return 0;
    EACH(known, *found)
        if (!known->list && !sandbox.list && text_equal(known->name, sandbox.name))
            return 0;
    sandbox.is_cordon = kind == KIND_CORDON;
    sandbox.name = arena_strdup(setup->arena, sandbox.name);
    struct sandbox *added = sandbox.name ? LIST_ADD(setup->arena, *found) : NULL;
    if (!added)
        return error_no_memory(setup->err);
    *added = sandbox;
    return 0;
}

static int survey_folder(struct setup *setup, const char *folder, sandboxes *found)
{
    char real[PATH_MAX], path[PATH_MAX];
    AUTO_DIR struct dir dir = { .fd = -1 };

    if (!realpath(folder, real) || is_one_extension(setup->arena, real) || dir_open(&dir, AT_FDCWD, real) < 0)
        return 0;
    while (dir_next(&dir)) {
        if (*dir.name == '.' || path_join(path, real, dir.name) < 0 ||
            (text_equal(dir.name, PI_FOLDER) && pi_folder_is_ours(path)))
            continue;
        if ((fnmatch("*.[jt]s", dir.name, 0) == 0 || is_one_extension(setup->arena, path)) &&
            add(setup, found, kind_of_path(setup->arena, path), (struct sandbox){ .name = path }) < 0)
            return -1;
    }
    return 0;
}

/* cordon's package has one extension, so that is the one which an exclusion means. */
static bool is_filtered_out(enum kind kind, const json_t *filter)
{
    const char *first = value_string(json_array_get(filter, 0));

    return json_is_array(filter) &&
           (!json_array_size(filter) || (kind == KIND_CORDON && first && (*first == '-' || *first == '!')));
}

static int survey_list(struct setup *setup, const char *base, const json_t *settings, const char *key, sandboxes *found)
{
    const json_t *list = json_object_get(settings, key);

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        const char *source = json_is_object(entry) ? value_string_at(entry, "source") : value_string(entry);

        if (!source || strchr("!+-", *source)) /* These switch extensions off, or on again. */
            continue;
        enum kind kind = kind_of_source(setup->arena, base, source);
        if (is_filtered_out(kind, json_object_get(entry, "extensions")))
            continue;
        if (add(setup, found, kind, (struct sandbox){ .name = source, .list = key, .index = i }) < 0 ||
            (!kind && text_equal(key, "extensions") &&
             survey_folder(setup, local_path(setup->arena, base, source), found) < 0))
            return -1;
    }
    return 0;
}

int pi_survey(struct setup *setup, const char *base, const json_t *settings, sandboxes *out)
{
    if (survey_list(setup, base, settings, "packages", out) < 0 ||
        survey_list(setup, base, settings, "extensions", out) < 0)
        return -1;
    return survey_folder(setup, local_path(setup->arena, base, "extensions"), out);
}

static bool ignores_folder(struct arena *arena, const char *folder, const char *name)
{
    char *rest = (char *)read_text(arena, folder, name);
    bool is_ignored = false;

    for (char *line; (line = strsep(&rest, "\r\n"));) {
        const char *pattern = line + (*line == '!');
        pattern += *pattern == '/';
        if (fnmatch(pattern, PI_FOLDER, 0) == 0 || fnmatch(pattern, PI_FOLDER "/", FNM_PATHNAME) == 0)
            is_ignored = *line != '!';
    }
    return is_ignored;
}

int pi_check_discovery(struct setup *setup, const char *agent, const json_t *settings)
{
    static const char *const ignore_files[] = { ".gitignore", ".ignore", ".fdignore" };
    const char *folder = local_path(setup->arena, agent, "extensions");
    const json_t *list = json_object_get(settings, "extensions");

    if (is_one_extension(setup->arena, folder))
        return error_set(setup->err, CORDON_E_CONFIG,
                         "Pi loads %s as one extension, and would pass over cordon; move its files into a folder there",
                         folder);
    for (size_t i = 0; i < COUNT_OF(ignore_files); i++)
        if (ignores_folder(setup->arena, folder, ignore_files[i]))
            return error_set(setup->err, CORDON_E_CONFIG, "%s/%s would make Pi pass over cordon; add the line !%s",
                             folder, ignore_files[i], PI_FOLDER);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *entry = value_string(json_array_get(list, i));
        if (entry && (*entry == '-' || *entry == '!') && strstr(entry, "extensions/" PI_FOLDER "/"))
            return error_set(setup->err, CORDON_E_CONFIG,
                             "the entry %s in Pi's settings switches cordon off; switch it on with `pi config`", entry);
    }
    return 0;
}
