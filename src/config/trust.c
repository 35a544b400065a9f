/* Which project files the user has trusted. */
#include "config/trust.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/store.h"
#include "config/places.h"

/* Two paths with one hash only take each other's trust away. */
static const char *record_path(struct arena *arena, const char *path)
{
    const char *name = arena_printf(arena, "trust-1/%016" PRIx64, store_hash(path));
    return name ? places_state_file(arena, name) : NULL;
}

enum trust trust_of(const struct document *document)
{
    AUTO_ARENA struct arena arena = { 0 };
    const char *path = record_path(&arena, document->path);
    const struct text *stored = &document->stored;
    size_t head = strlen(document->path) + 1;
    char *record;
    ssize_t length = path ? fd_load(&arena, AT_FDCWD, path, PATH_MAX + DOCUMENT_MAX_BYTES, &record) : -1;

    if (length < 0 || !text_equal(record, document->path))
        return TRUST_NONE;
    return (size_t)length == head + stored->length && memcmp(record + head, text_string(stored), stored->length) == 0
               ? TRUST_CURRENT
               : TRUST_OUTDATED;
}

static int no_home(struct cordon_error *err)
{
    return error_set(err, CORDON_E_STATE, "there is no home directory to keep trust in; set HOME or XDG_STATE_HOME");
}

int trust_record(const struct document *document, struct cordon_error *err)
{
    AUTO_ARENA struct arena arena = { 0 };
    AUTO_TEXT struct text record = { 0 };
    const char *path = record_path(&arena, document->path);

    if (!path)
        return no_home(err);
    text_append(&record, document->path, strlen(document->path) + 1);
    text_append(&record, text_string(&document->stored), document->stored.length);
    AUTO_CLOSE int lock = store_make_parents(path) < 0 ? -1 : store_lock(path);
    return lock < 0 || store_replace(path, &record, 0600) < 0
               ? error_from_errno(err, CORDON_E_STATE, "cannot write %s", path)
               : 0;
}

int trust_revoke(const char *path, struct cordon_error *err)
{
    AUTO_ARENA struct arena arena = { 0 };
    const char *record = record_path(&arena, path);

    if (!record)
        return no_home(err);
    if (unlink(record) == 0)
        return 1;
    return errno == ENOENT ? 0 : error_from_errno(err, CORDON_E_STATE, "cannot remove %s", record);
}
