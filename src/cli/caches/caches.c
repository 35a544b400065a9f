/* cordon caches: shows the size of the private caches, or removes them. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "cli/cli.h"
#include "config/caches/store.h"
#include "config/config.h"
#include "config/places.h"

enum { MAX_DEPTH = 128, BLOCK_BYTES = 512 };

struct entry {
    const char *path, *owner;
    uint64_t bytes;
};

typedef LIST_OF(struct entry) entry_list;

/* What it takes on disk. A link to the host's caches counts as a link. */
static uint64_t measure(int parent_fd, const char *name, int depth)
{
    AUTO_DIR struct dir dir = { .fd = -1 };
    struct stat status;

    if (fstatat(parent_fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return 0;
    uint64_t bytes = (uint64_t)status.st_blocks * BLOCK_BYTES;
    if (S_ISDIR(status.st_mode) && depth < MAX_DEPTH && dir_open(&dir, parent_fd, name) == 0)
        while (dir_next(&dir))
            bytes += measure(dir.fd, dir.name, depth + 1);
    return bytes;
}

static void add_size(struct text *out, uint64_t bytes)
{
    const char *unit = "KMGT";
    double size = (double)bytes / 1024;

    for (; size >= 1024 && unit[1]; unit++)
        size /= 1024;
    text_printf(out, "%7.1f%c", size, *unit);
}

/* The entry that a run from here would use. */
static int find_own(struct invocation *invocation, const char *store, const char **out, struct cordon_error *err)
{
    struct policy *policy;

    if (cli_load_config(invocation->arena, &invocation->settings, err) < 0)
        return -1;
    struct settings settings = { .workspace = invocation->settings.workspace,
                                 .no_git_root = invocation->settings.no_git_root,
                                 .caches = CACHES_OFF };
    if (config_make_policy(invocation->arena, &settings, NULL, &policy, err) < 0)
        return -1;
    *out = caches_entry(invocation->arena, store, caches_owner(policy));
    return *out ? 0 : error_no_memory(err);
}

static int find_entries(struct invocation *invocation, entry_list *out, struct cordon_error *err)
{
    struct arena *arena = invocation->arena;
    const char *store = places_state_file(arena, CACHES_STORE);
    const char *own = NULL;
    string_list paths = { 0 };
    AUTO_DIR struct dir dir = { .fd = -1 };
    char owner[PATH_MAX];
    char files[PATH_MAX];

    if (!store)
        return 0;
    if (!invocation->global && find_own(invocation, store, &own, err) < 0)
        return -1;
    AUTO_CLOSE int fd = open(store, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || dir_open(&dir, fd, ".") < 0)
        return errno == ENOENT ? 0 : error_from_errno(err, CORDON_E_STATE, "cannot list %s", store);
    while (dir_next(&dir))
        if (dir.type == FILE_DIRECTORY && (!own || text_equal(dir.name, path_basename(own))) &&
            string_list_add(arena, &paths, arena_printf(arena, "%s/%s", store, dir.name)) < 0)
            return error_no_memory(err);
    string_list_sort(&paths);
    EACH(path, paths) {
        struct entry *entry = LIST_ADD(arena, *out);
        if (!entry || !(entry->owner = arena_strdup(arena, caches_read_owner(*path, owner) < 0 ? "?" : owner)))
            return error_no_memory(err);
        if (path_join(files, *path, CACHES_FILES) == 0)
            caches_mend_files(files);
        entry->path = *path;
        entry->bytes = measure(AT_FDCWD, *path, 0);
    }
    return 0;
}

static void add_json(struct text *out, const entry_list *entries)
{
    text_add(out, "[");
    EACH(entry, *entries) {
        text_printf(out, "%s{\"bytes\":%" PRIu64, entry == entries->items ? "" : ",", entry->bytes);
        text_add_json_field(out, "workspace", entry->owner);
        text_add_json_field(out, "path", entry->path);
        text_add(out, "}");
    }
    text_add(out, "]\n");
}

static void add_lines(struct text *out, const entry_list *entries, bool are_removed)
{
    EACH(entry, *entries) {
        add_size(out, entry->bytes);
        text_add(out, "  ");
        text_add_visible(out, entry->owner);
        text_add(out, are_removed ? " (removed)\n" : access(entry->owner, F_OK) < 0 ? " (gone)\n" : "\n");
    }
    if (!entries->count)
        text_add(out, "no caches\n");
}

int cli_caches(struct invocation *invocation)
{
    const char *action = invocation->operands[0] ? invocation->operands[0] : "list";
    bool cleans = text_equal(action, "clean");
    AUTO_TEXT struct text out = { 0 };
    entry_list entries = { 0 };
    struct cordon_error err;

    if (!cleans && !text_equal(action, "list")) {
        error_format(&err, CORDON_E_USAGE, 0, "unknown action '%s'; give list or clean", action);
        return cli_fail(&err);
    }
    if (find_entries(invocation, &entries, &err) < 0)
        return cli_fail(&err);
    EACH(entry, entries) {
        if (cleans && dir_remove_tree(AT_FDCWD, entry->path) < 0 && errno != ENOENT) {
            error_format(&err, CORDON_E_CACHES, 0,
                         "cannot remove all of %s; stop the commands that use it, and try again outside any sandbox",
                         entry->path);
            return cli_fail(&err);
        }
    }
    if (invocation->json)
        add_json(&out, &entries);
    else
        add_lines(&out, &entries, cleans);
    return cli_print(&out, 0);
}
