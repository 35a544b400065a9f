/* The log of decisions. */
#include "broker/audit.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/store.h"
#include "broker/redact.h"
#include "config/places.h"

#define CURRENT "audit-1.jsonl"
#define OLD "audit-1.old.jsonl"

enum { MAX_FIELD_BYTES = 2048 };

static void add_redacted(struct text *line, const char *key, const char *value)
{
    AUTO_TEXT struct text safe = { 0 };

    if (!value)
        return;
    redact_head(&safe, value, MAX_FIELD_BYTES);
    text_add_json_field(line, key, text_string(&safe));
}

static void add_line(struct text *line, const struct audit_entry *entry)
{
    time_t now = time(NULL);
    char stamp[32] = "";
    struct tm parts;

    if (gmtime_r(&now, &parts))
        strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", &parts);
    text_printf(line, "{\"time\":\"%s\"", stamp);
    text_add_json_field(line, "workspace", entry->workspace);
    text_add_json_field(line, "kind", entry->kind);
    text_add_json_field(line, "requested", entry->requested);
    add_redacted(line, "subject", entry->subject);
    add_redacted(line, "justification", entry->justification);
    text_add_json_field(line, "decision", entry->decision);
    text_add_json_field(line, "by", entry->by);
    text_add(line, "}\n");
}

/* A full disk can leave half a line, which must not take the next one with it. */
static bool ends_mid_line(int fd)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char last = '\n';

    return size > 0 && pread(fd, &last, 1, size - 1) == 1 && last != '\n';
}

int audit_append(const struct audit_entry *entry, struct cordon_error *err)
{
    AUTO_ARENA struct arena arena = { 0 };
    AUTO_TEXT struct text line = { 0 };
    const char *path = places_state_file(&arena, CURRENT);
    const char *old = places_state_file(&arena, OLD);
    struct stat status;

    if (!path || !old)
        return error_set(err, CORDON_E_STATE, "there is no home directory for the log; set HOME or XDG_STATE_HOME");
    add_line(&line, entry);
    store_make_parents(path);
    AUTO_CLOSE int lock = store_lock(path);
    bool is_full = lock >= 0 && lstat(path, &status) == 0 && (size_t)status.st_size + line.length > AUDIT_MAX_BYTES;
    AUTO_CLOSE int fd = is_full && rename(path, old) < 0
                            ? -1
                            : open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (fd < 0 || (ends_mid_line(fd) && fd_write_all(fd, "\n", 1) < 0) || text_write(&line, fd) < 0)
        return error_from_errno(err, CORDON_E_STATE, "cannot add to the log %s", path);
    return 0;
}

int audit_read(struct text *out, struct cordon_error *err)
{
    static const char *const names[] = { OLD, CURRENT };
    AUTO_ARENA struct arena arena = { 0 };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = places_state_file(&arena, names[i]);
        char *bytes;
        ssize_t length = path ? fd_load(&arena, AT_FDCWD, path, 4 * AUDIT_MAX_BYTES, &bytes) : 0;
        if (length < 0 && errno != ENOENT)
            return error_from_errno(err, CORDON_E_STATE, "cannot read the log %s", path);
        if (length > 0) {
            text_append(out, bytes, (size_t)length);
            text_add(out, bytes[length - 1] == '\n' ? "" : "\n");
        }
    }
    return out->failed ? error_no_memory(err) : 0;
}
