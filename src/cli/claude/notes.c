/* The lines that tell the model what was denied, and its next step. */
#include "cli/claude/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "cli/claude/request.h"

#define POSTPONED "notes-"

enum { MAX_NOTES = 5 };

void notes_add(struct text *out, const char *format, ...)
{
    char line[4 * PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_add(out, "[sandbox: ");
    text_add_visible(out, line);
    text_add(out, "]\n");
}

void notes_add_error(struct text *out, const struct cordon_error *err)
{
    notes_add(out, "cordon: %s: %s", error_code_name(err->code), err->message);
}

static void add_request(struct text *out, const char *access, const char *path)
{
    AUTO_TEXT struct text word = { 0 };

    if (path)
        text_add_shell_word(&word, path);
    if (*text_string(&word) == '$')
        text_add(out, "If the task needs it, tell the user.");
    else
        text_printf(out,
                    "If the task needs it, ask the user by running exactly `" REQUEST_COMMAND
                    " %s%s%s` with the Bash tool, then retry.",
                    access, path ? " " : "", text_string(&word));
}

/* A read is asked for by the file: its directory may hold other secrets. */
static const char *subject_to_ask_for(const struct denial *denial)
{
    return (denial->op == DENIED_WRITE || denial->host) && denial->grant ? denial->grant : denial->path;
}

void notes_add_host_step(struct text *out, const struct confinement *confinement, const struct target *host)
{
    const char *obstacle = vetting_of_host(confinement->agent, host);
    char text[TARGET_TEXT_BYTES];

    if (obstacle)
        text_printf(out, "This cannot be approved: %s.", obstacle);
    else
        add_request(out, REQUEST_HOST, target_format(host, text));
}

static void add_next_step(struct text *out, const struct confinement *confinement, const struct denial *denial)
{
    enum level wanted = denial->op == DENIED_READ ? LEVEL_READ : LEVEL_WRITE;
    const char *path = subject_to_ask_for(denial);
    AUTO_ARENA struct arena arena = { 0 };
    struct cordon_error err;
    const char *obstacle;
    struct target host;

    if (denial->host && targets_parse(denial->grant, &host))
        notes_add_host_step(out, confinement, &host);
    else if (denial->op == DENIED_CONNECT && !denial->path)
        add_request(out, REQUEST_NETWORK, NULL);
    else if (denial->op == DENIED_CONNECT)
        text_add(out, "Only the user can open a socket of the host, with \"allowSockets\" in cordon's configuration.");
    else if (!path)
        text_add(out, "If the task needs it, tell the user.");
    else if (denial->op == DENIED_READ && !denial->grant && denial->program)
        text_add(out, "Run it in the next call.");
    else if ((obstacle = vetting_of_opening(confinement->agent, &arena, path, wanted, &err)))
        text_printf(out, "This cannot be approved: %s.", obstacle);
    else
        add_request(out, level_name(wanted), path);
}

static void add_denial(struct text *out, const struct confinement *confinement, const struct denial *denial,
                       size_t more)
{
    AUTO_TEXT struct text note = { 0 };

    denial_add_subject(&note, denial);
    if (more)
        text_printf(&note, ", and %zu more", more);
    text_add(&note, ". ");
    if (denial->rule_name && !text_equal(denial->rule_name, "default"))
        text_printf(&note, "Rule: %s. ", denial->rule_name);
    add_next_step(&note, confinement, denial);
    notes_add(out, "denied %s", text_string(&note));
}

static bool share_a_step(const struct denial *a, const struct denial *b)
{
    const char *first = subject_to_ask_for(a);
    const char *second = subject_to_ask_for(b);

    return a->op == b->op && (first && second ? text_equal(first, second) : first == second);
}

/* The last denial is the likeliest cause of a failure, so the list is cut at its start. */
void notes_add_denials(struct text *out, const struct confinement *confinement, const denial_list *denials)
{
    struct {
        const struct denial *latest;
        size_t more;
    } groups[MAX_NOTES] = { 0 };
    size_t count = 0;
    size_t left_out = 0;

    for (size_t i = denials->count; i-- > 0;) {
        size_t group = 0;
        while (group < count && !share_a_step(groups[group].latest, &denials->items[i]))
            group++;
        if (group < count)
            groups[group].more++;
        else if (count < MAX_NOTES)
            groups[count++].latest = &denials->items[i];
        else
            left_out++;
    }
    if (left_out)
        notes_add(out, "%zu earlier denials are not shown.", left_out);
    while (count-- > 0)
        add_denial(out, confinement, groups[count].latest, groups[count].more);
}

int notes_postpone(const struct session *session, const struct text *notes, struct cordon_error *err)
{
    const char *latest = text_string(notes);
    char name[FD_NAME_BYTES];

    while (strlen(latest) >= PATH_MAX && strchr(latest, '\n'))
        latest = strchr(latest, '\n') + 1;
    return *latest ? session_add(session, fd_numbered_name(name, POSTPONED, (unsigned)getpid(), ""), latest, err) : 0;
}

int notes_take_postponed(const struct session *session, struct text *out, struct cordon_error *err)
{
    fact_list postponed;

    if (session_list(session, POSTPONED, &postponed, err) < 0)
        return -1;
    EACH(fact, postponed) {
        notes_add(out, "the long output of an earlier command ended with these lines.");
        text_add(out, fact->value);
        if (session_remove(session, fact->name, err) < 0)
            return -1;
    }
    return 0;
}
