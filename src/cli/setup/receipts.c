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

int receipts_load(struct setup *setup)
{
    const char *path;

    if (locate(setup, &path) < 0)
        return -1;
    if (file_type_at(AT_FDCWD, path) == FILE_ABSENT) {
        setup->receipts = json_object();
        return setup->receipts ? 0 : error_no_memory(setup->err);
    }
    json_auto_t *stored = json_load_file(path, 0, NULL);
    if (!is_well_formed(stored))
        return error_set(setup->err, CORDON_E_STATE,
                         "%s is unreadable, damaged or from a newer cordon; use that cordon, or remove the file", path);
    setup->receipts = json_incref(json_object_get(stored, "files"));
    return 0;
}

json_t *receipts_for(struct setup *setup, const char *path)
{
    if (!json_object_get(setup->receipts, path))
        json_object_set_new(setup->receipts, path, json_object());
    return json_object_get(setup->receipts, path);
}

int receipts_save(struct setup *setup)
{
    AUTO_TEXT struct text content = { 0 };
    json_auto_t *stored = json_pack("{si s{}}", "version", VERSION, "files");
    json_t *files = json_object_get(stored, "files");
    const char *path, *name;
    json_t *notes;

    json_object_foreach(setup->receipts, name, notes)
        if (json_object_size(notes) && json_object_set(files, name, notes) < 0)
            return error_no_memory(setup->err);
    if (locate(setup, &path) < 0)
        return -1;
    if (!json_object_size(files)) {
        unlink(path);
        return 0;
    }
    json_auto_t *before = json_load_file(path, 0, NULL);
    if (json_equal(before, stored))
        return 0;
    value_add_to(&content, stored);
    text_add(&content, "\n");
    AUTO_CLOSE int lock = store_make_parents(path) < 0 ? -1 : store_lock(path);
    return lock < 0 || store_replace(path, &content, 0600) < 0
               ? error_from_errno(setup->err, CORDON_E_STATE, "cannot write %s", path)
               : 0;
}
