/* What --remove must know to give a file back as it was. */
#include "cli/setup/receipts.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/dir.h"
#include "base/fd.h"
#include "base/store.h"
#include "config/places.h"

#define RECEIPTS_FILE "setup.json"
enum { VERSION = 1 };

static int locate(struct setup *setup, const char **out)
{
    *out = places_state_file(setup->arena, RECEIPTS_FILE);
    return *out ? 0 : error_set(setup->err, CORDON_E_PATH, "there is no home directory; set HOME or XDG_STATE_HOME");
}

static bool is_well_formed(json_t *stored)
{
    json_t *files = json_object_get(stored, "files");
    const char *path;
    json_t *notes;

    json_object_foreach(files, path, notes)
        if (!json_is_object(notes))
            return false;
    return json_is_object(files) && json_integer_value(json_object_get(stored, "version")) == VERSION;
}

/* Gives a new reference, or NULL. */
static json_t *read_stored(struct setup *setup, const char *path)
{
    bool exists = file_type_at(AT_FDCWD, path) != FILE_ABSENT;
    json_auto_t *stored = exists ? json_load_file(path, 0, NULL) : json_pack("{si s{}}", "version", VERSION, "files");

    if (is_well_formed(stored))
        return json_incref(stored);
    error_format(setup->err, CORDON_E_STATE, 0,
                 "%s is unreadable, damaged or from a newer cordon; use that cordon, or remove the file", path);
    return NULL;
}

json_t *receipts_for(struct setup *setup, const char *path)
{
    json_t *notes = json_object_get(setup->receipts, path);
    const char *own_path;

    if (notes)
        return notes;
    json_auto_t *stored = locate(setup, &own_path) < 0 ? NULL : read_stored(setup, own_path);
    if (!stored)
        return NULL;
    notes = json_object_get(json_object_get(stored, "files"), path);
    if (!setup->receipts)
        setup->receipts = json_object();
    if (json_object_set_new(setup->receipts, path, notes ? json_incref(notes) : json_object()) < 0)
        (void)error_no_memory(setup->err);
    return json_object_get(setup->receipts, path);
}

/* Another set-up may have stored its own meanwhile. Returns whether this one's differ from those stored, or -1. */
static int merge(struct setup *setup, json_t *files)
{
    bool differs = false;
    const char *path;
    json_t *notes;

    json_object_foreach(setup->receipts, path, notes) {
        if (!json_object_size(notes)) {
            differs |= json_object_del(files, path) == 0;
            continue;
        }
        differs |= !json_equal(notes, json_object_get(files, path));
        if (json_object_set(files, path, notes) < 0)
            return error_no_memory(setup->err);
    }
    return differs;
}

int receipts_save(struct setup *setup)
{
    AUTO_TEXT struct text content = { 0 };
    const char *path;

    if (locate(setup, &path) < 0)
        return -1;
    AUTO_CLOSE int lock = store_lock(path);
    if (lock < 0 && errno != ENOENT)
        return error_from_errno(setup->err, CORDON_E_STATE, "cannot open the directory of %s", path);
    json_auto_t *stored = read_stored(setup, path);
    json_t *files = json_object_get(stored, "files");
    int differs = stored ? merge(setup, files) : -1;
    if (differs <= 0)
        return differs;
    value_add_to(&content, stored);
    text_add(&content, "\n");
    if (json_object_size(files) ? store_make_parents(path) < 0 || store_replace(path, &content, 0600) < 0
                                : unlink(path) < 0)
        return error_from_errno(setup->err, CORDON_E_STATE, "cannot write %s", path);
    return 0;
}
