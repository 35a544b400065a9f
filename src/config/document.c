/* Reads a configuration file, and turns it into the strict JSON that jansson parses. */
#include "config/document.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"

#define BLANK " \t\r\n"

void document_free(struct document *document)
{
    json_decref(document->root);
    text_free(&document->stored);
    text_free(&document->text);
    arena_free(&document->arena);
}

int document_read(struct document *document, bool may_be_pipe, struct cordon_error *err)
{
    const char *path = document->path;
    struct stat status;
    char piece[16384];
    ssize_t length = 0;

    /* Looking first keeps a planted link to a device from being opened. */
    if (stat(path, &status) < 0)
        return error_from_errno(err, CORDON_E_CONFIG, "cannot read %s", path);
    document->is_regular = S_ISREG(status.st_mode);
    if (S_ISDIR(status.st_mode) || (!document->is_regular && !may_be_pipe))
        return error_set(err, CORDON_E_CONFIG, "%s is not a plain file; put a JSON file there, or remove it", path);

    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC | (may_be_pipe ? 0 : O_NONBLOCK));
    while (fd >= 0 && document->stored.length <= DOCUMENT_MAX_BYTES && (length = read(fd, piece, sizeof piece)) > 0)
        text_append(&document->stored, piece, (size_t)length);
    if (fd < 0 || length < 0)
        return error_from_errno(err, CORDON_E_CONFIG, "cannot read %s", path);
    if (document->stored.length > DOCUMENT_MAX_BYTES)
        return error_set(err, CORDON_E_CONFIG, "%s is larger than 1 MiB; use patterns or directories for long lists",
                         path);
    return document->stored.failed ? error_no_memory(err) : 0;
}

int document_line_at(const struct document *document, size_t offset)
{
    const char *text = text_string(&document->text);
    int line = 1;

    for (size_t i = 0; i < offset && i < document->text.length; i++)
        line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    return line;
}

static int refuse(const struct document *document, const char *at, const char *problem, struct cordon_error *err)
{
    return error_set(err, CORDON_E_CONFIG, "%s:%d: %s", document->path,
                     document_line_at(document, (size_t)(at - document->plain)), problem);
}

static char *after_string(char *quote)
{
    char *at = quote + 1;

    while (*at && *at != '"')
        at += *at == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

static int blank_comments(struct document *document, struct cordon_error *err)
{
    for (char *at = document->plain; *at;) {
        char *end = at + 1;
        if (*at == '"') {
            end = after_string(at);
        } else if (text_starts_with(at, "//")) {
            end = at + strcspn(at, "\r\n");
            memset(at, ' ', (size_t)(end - at));
        } else if (text_starts_with(at, "/*")) {
            end = strstr(at + 2, "*/");
            if (!end)
                return refuse(document, at, "this comment never ends; close it with */", err);
            end += 2;
            memset(at, ' ', (size_t)(end - at));
        }
        at = end;
    }
    return 0;
}

static int note_member(struct document *document, const char *key, const char *key_end, int depth)
{
    const char *colon = key_end + strspn(key_end, BLANK);
    const char *start = document->plain;

    if (*colon != ':' || depth > 2)
        return 0;
    struct member *member = LIST_ADD(&document->arena, document->members);
    if (!member)
        return -1;
    *member = (struct member){ (size_t)(key - start), (size_t)(key_end - start),
                               (size_t)(colon + 1 - start) + strspn(colon + 1, BLANK), depth == 2 };
    return 0;
}

/* Blanks trailing commas, notes the keys, and keeps the parser from nesting without end. */
static int scan(struct document *document, struct cordon_error *err)
{
    char previous = ',';
    int depth = 0;

    for (char *at = document->plain, *end; *(at += strspn(at, BLANK)); at = end) {
        char current = *at;
        end = current == '"' ? after_string(at) : at + 1;
        if (current == '"' && note_member(document, at, end, depth) < 0)
            return error_no_memory(err);
        if (current == ',' && depth > 0 && !strchr(",[{", previous) && strchr("]}", end[strspn(end, BLANK)]))
            *at = ' ';
        depth += (current == '[' || current == '{') - (current == ']' || current == '}');
        if (depth > DOCUMENT_MAX_DEPTH)
            return refuse(document, at, "this is nested more than 32 levels deep; look for a missing bracket", err);
        previous = current;
    }
    return 0;
}

static int refuse_syntax(const struct document *document, const json_error_t *error, struct cordon_error *err)
{
    enum json_error_code code = json_error_code(error);
    const char *remedy = code == json_error_duplicate_key  ? "keep one, with all that both say"
                         : code == json_error_invalid_utf8 ? "save the file as UTF-8"
                                                           : "correct the JSON";

    if (code == json_error_out_of_memory)
        return error_no_memory(err);
    return error_set(err, CORDON_E_CONFIG, "%s:%d: %s; %s", document->path,
                     document_line_at(document, error->position > 0 ? (size_t)error->position - 1 : 0),
                     code == json_error_null_character ? "a string holds \\u0000" : error->text, remedy);
}

int document_parse(struct document *document, struct cordon_error *err)
{
    const struct text *text = &document->text;
    json_error_t error;

    if (!encoding_decode(text_string(&document->stored), document->stored.length, &document->encoding, &document->text))
        return error_set(err, CORDON_E_CONFIG, "%s:%d: the UTF-16 or UTF-32 is broken here; save the file as UTF-8",
                         document->path, document_line_at(document, text->length));
    document->plain = text->failed ? NULL : arena_strndup(&document->arena, text_string(text), text->length);
    if (!document->plain)
        return error_no_memory(err);
    if (strlen(document->plain) != text->length)
        return refuse(document, strchr(document->plain, '\0'), "there is a NUL byte here; save the file as text", err);
    if (blank_comments(document, err) < 0 || scan(document, err) < 0)
        return -1;

    const char *first = document->plain + strspn(document->plain, BLANK);
    document->root = json_loads(*first ? document->plain : "{}", JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    if (!document->root)
        return refuse_syntax(document, &error, err);
    return json_is_object(document->root) ? 0 : refuse(document, first, "this is not an object; write { … }", err);
}

static bool has_key(const struct document *document, const struct member *member, const char *key)
{
    json_auto_t *name = json_loadb(document->plain + member->key, member->key_end - member->key, JSON_DECODE_ANY, NULL);
    return value_string(name) && text_equal(value_string(name), key);
}

const struct member *document_find(const struct document *document, const char *parent, const char *key)
{
    bool is_in_parent = false;

    EACH(member, document->members) {
        if (parent && !member->is_nested)
            is_in_parent = has_key(document, member, parent);
        else if ((parent ? is_in_parent : !member->is_nested) && has_key(document, member, key))
            return member;
    }
    return NULL;
}
