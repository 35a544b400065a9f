/* What the hook's judges of tools share. */
#include "cli/claude/call.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/path.h"
#include "base/resolve.h"
#include "cli/claude/notes.h"
#include "config/places.h"

int call_prepare(struct call *call)
{
    if (!call->confinement.agent && confinement_open(&call->session, &call->confinement, call->err) < 0)
        return -1;
    return confinement_make_policy(&call->confinement, call->err);
}

int call_refuse(struct call *call, const char *format, ...)
{
    char reason[2 * PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    notes_add(&call->refusal, "%s", reason);
    return -1;
}

void call_change_input(struct call *call, const char *key, const struct text *value)
{
    call->input_is_changed = true;
    call->is_incomplete |= json_object_set_new(call->input, key, value_from_text(value)) < 0;
}

/* What JavaScript's trim() removes. */
static bool is_space(const char *character)
{
    static const uint32_t spaces[] = { ' ', 0xa0, 0x1680, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000, 0xfeff };
    uint32_t point = 0;

    text_decode(character, &point);
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (point == spaces[i])
            return true;
    return (point >= '\t' && point <= '\r') || (point >= 0x2000 && point <= 0x200a);
}

int call_tidy(const char *path, char out[PATH_MAX])
{
    path_copy(out, "/");
    for (size_t length; (length = path_component(&path)); path += length) {
        if (length == 2 && text_starts_with(path, ".."))
            path_pop(out);
        else if (!(length == 1 && *path == '.') && path_push(out, path, length) < 0)
            return -1;
    }
    return 0;
}

int call_spell_out(struct call *call, const char *typed, const char **out)
{
    const char *expanded = places_expand(call->session.arena, typed);

    if (!*typed || is_space(typed) || is_space(typed + text_boundary(typed, strlen(typed) - 1)))
        return call_refuse(call, "the path \"%s\" is empty, or starts or ends with a space. Write it without.", typed);
    *out = expanded && *expanded != '/' ? arena_printf(call->session.arena, "%s/%s", call->cwd, expanded) : expanded;
    return *out ? 0 : error_no_memory(call->err);
}

int call_resolve(struct call *call, const char *typed, const char **out)
{
    struct arena *arena = call->session.arena;
    struct resolved physical;
    struct resolved lexical;
    char tidied[PATH_MAX];
    const char *path = NULL;

    if (call_spell_out(call, typed, &path) < 0)
        return -1;
    if (call_tidy(path, tidied) < 0 || resolve_path(arena, "/", path, &physical) < 0 ||
        resolve_path(arena, "/", tidied, &lexical) < 0)
        return error_from_errno(call->err, CORDON_E_PATH, "cannot resolve %s", typed);
    if (!text_equal(physical.path, lexical.path))
        return call_refuse(call, "%s has `..` after a symlink, and so two meanings. Write it without.", typed);
    /* /proc/self is not the same for Claude Code as for the hook. */
    EACH(link, lexical.links)
        if (path_within(link->path, "/proc"))
            return call_refuse(call, "%s leads through /proc, which only commands can use.", typed);
    *out = lexical.path;
    return 0;
}
