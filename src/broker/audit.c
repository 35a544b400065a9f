/* The log of decisions. */
#include "broker/audit.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/store.h"
#include "broker/redact.h"
#include "config/places.h"

#define CURRENT "audit-1.jsonl"
#define OLD "audit-1.old.jsonl"

enum { MAX_SUBJECT_BYTES = 8192, MAX_JUSTIFICATION_BYTES = 512, CARRIED_BYTES = AUDIT_MAX_BYTES / 2 };

/* A long text loses its middle, and says so. */
static void add_subject(struct text *line, const char *subject)
{
    const size_t limit = MAX_SUBJECT_BYTES;
    AUTO_TEXT struct text safe = { 0 };
    AUTO_TEXT struct text cut = { 0 };

    redact_command(&safe, subject);
    if (safe.length > limit)
        text_printf(&cut, "%.*s … (%zu bytes in all) … %s", (int)text_boundary(safe.bytes, limit / 2), safe.bytes,
                    safe.length, safe.bytes + text_boundary(safe.bytes, safe.length - limit / 2));
    text_add_json_field(line, "subject", text_string(safe.length > limit ? &cut : &safe));
}

static void add_line(struct text *line, const struct audit_entry *entry)
{
    AUTO_TEXT struct text justification = { 0 };
    time_t now = time(NULL);
    char stamp[32] = "";
    struct tm parts;

    if (gmtime_r(&now, &parts))
        strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", &parts);
    text_printf(line, "{\"time\":\"%s\"", stamp);
    text_add_json_field(line, "workspace", entry->workspace);
    text_add_json_field(line, "kind", entry->kind);
    text_add_json_field(line, "requested", entry->requested);
    add_subject(line, entry->subject);
    redact_head(&justification, entry->justification ? entry->justification : "", MAX_JUSTIFICATION_BYTES);
    text_add_json_field(line, "justification", entry->justification ? text_string(&justification) : NULL);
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

static int add_file(struct text *out, const char *path)
{
    AUTO_ARENA struct arena arena = { 0 };
    char *bytes;
    ssize_t length = fd_load(&arena, AT_FDCWD, path, 8 * AUDIT_MAX_BYTES, &bytes);

    if (length > 0) {
        text_append(out, bytes, (size_t)length);
        text_add(out, bytes[length - 1] == '\n' ? "" : "\n");
    }
    return length < 0 && errno != ENOENT ? -1 : 0;
}

static bool is_full(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_size >= AUDIT_MAX_BYTES;
}

/* An agent can have any number of requests refused, which must not push out what was allowed. */
static int rotate(const char *path, const char *old)
{
    AUTO_CLOSE int lock = store_lock(path);
    AUTO_TEXT struct text oldest = { 0 };
    AUTO_TEXT struct text kept = { 0 };

    if (lock < 0 || !is_full(path))
        return 0;
    add_file(&oldest, old);
    for (char *rest = oldest.bytes, *line; (line = strsep(&rest, "\n"));)
        if (*line && !strstr(line, "\"decision\":\"denied\"") && !strstr(line, "\"decision\":\"ignored\""))
            text_printf(&kept, "%s\n", line);
    if (kept.length > CARRIED_BYTES)
        text_drop_front(&kept, (size_t)(strchr(kept.bytes + kept.length - CARRIED_BYTES, '\n') + 1 - kept.bytes));
    return rename(path, old) < 0 || add_file(&kept, old) < 0 ? -1 : store_replace(old, &kept, 0600);
}

int audit_append(const struct audit_entry *entry, struct cordon_error *err)
{
    AUTO_ARENA struct arena arena = { 0 };
    AUTO_TEXT struct text line = { 0 };
    const char *path = places_state_file(&arena, CURRENT);
    const char *old = places_state_file(&arena, OLD);

    if (!path || !old)
        return error_set(err, CORDON_E_STATE, "there is no home directory for the log; set HOME or XDG_STATE_HOME");
    add_line(&line, entry);
    AUTO_CLOSE int fd = store_make_parents(path) < 0 || (is_full(path) && rotate(path, old) < 0)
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
        if (path && add_file(out, path) < 0)
            return error_from_errno(err, CORDON_E_STATE, "cannot read the log %s", path);
    }
    return out->failed ? error_no_memory(err) : 0;
}
