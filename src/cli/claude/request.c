/* The model's requests for more, from the question to the rule. */
#include "cli/claude/request.h"

#include <ctype.h>
#include <string.h>
#include <sys/random.h>

#include "cli/claude/word.h"
#include "config/config.h"

/* A fact's name is one of these and the ticket. Its value is "read PATH", "write PATH", "connect HOST:PORT" or
 * "network". */
#define ASKED "asked-"
#define APPROVED "approved-"
#define TICKET_OPTION " --ticket "

struct request {
    enum level wanted;
    const char *path;   /* NULL for a host, and for the whole network. */
    struct target host; /* Its port is 0 for anything else. */
    char host_text[TARGET_TEXT_BYTES];
};

static bool read_host(const char *text, struct request *out)
{
    *out = (struct request){ 0 };
    return targets_parse(text, &out->host) && target_format(&out->host, out->host_text);
}

static bool read_fact(const char *value, struct request *out)
{
    const char *space = strchr(value, ' ');

    if (text_starts_with(value, REQUEST_HOST " "))
        return read_host(space + 1, out);
    *out = (struct request){ text_starts_with(value, "write ") ? LEVEL_WRITE : LEVEL_READ,
                             .path = space ? space + 1 : NULL };
    return text_equal(value, REQUEST_NETWORK) || text_starts_with(value, "write /") ||
           text_starts_with(value, "read /");
}

static const char *access_name(const struct request *request)
{
    return request->path ? level_name(request->wanted) : request->host.port ? "connect to" : "use";
}

static const char *subject_of(const struct request *request)
{
    return request->path ? request->path : request->host.port ? request->host_text : "the network";
}

/* The two words after the command's name. The second is NULL for the whole network. */
static const char *verb_of(const struct request *request)
{
    return request->path ? level_name(request->wanted) : request->host.port ? REQUEST_HOST : REQUEST_NETWORK;
}

static const char *operand_of(const struct request *request)
{
    return request->host.port ? request->host_text : request->path;
}

static void audit(const struct confinement *confinement, const struct request *request, const char *decision,
                  const char *by)
{
    agent_audit(confinement->agent, (struct audit_entry){ .kind = "request",
                                                          .requested = request->path ? access_name(request) : "connect",
                                                          .subject = subject_of(request),
                                                          .decision = decision,
                                                          .by = by });
}

bool request_is_attempted(const char *command)
{
    return text_starts_with(command + strspn(command, " \t\n"), REQUEST_COMMAND);
}

static bool parse(struct arena *arena, const char *command, struct request *out)
{
    const char *rest = text_starts_with(command, REQUEST_COMMAND " ") ? command + strlen(REQUEST_COMMAND " ") : "";
    const char *access = word_read(arena, &rest);

    *out = (struct request){ 0 };
    if (!access || text_equal(access, REQUEST_NETWORK))
        return access && !*rest;
    if (text_equal(access, REQUEST_HOST))
        return read_host(word_read(arena, &rest), out) && !*rest;
    out->wanted = text_equal(access, "write") ? LEVEL_WRITE : LEVEL_READ;
    out->path = word_read(arena, &rest);
    return text_equal(access, level_name(out->wanted)) && out->path && !*rest;
}

/* The user sees the command, so it names the path as it was resolved. */
static void word_question(struct call *call, const struct request *request, const char *ticket)
{
    AUTO_TEXT struct text command = { 0 };

    text_printf(&command, REQUEST_COMMAND " %s", verb_of(request));
    if (operand_of(request)) {
        text_add(&command, " ");
        text_add_shell_word(&command, operand_of(request));
    }
    text_printf(&command, TICKET_OPTION "%s", ticket);
    call_change_input(call, "command", &command);

    text_printf(&call->question, "cordon: let Claude %s ", access_name(request));
    if (request->host.port)
        targets_describe(&call->question, &call->confinement.policy->hosts, &request->host);
    else
        text_add_visible(&call->question, subject_of(request));
    text_add(&call->question, " for the rest of this session?");
    struct verdict now = policy_decide(call->confinement.policy, request->path ? request->path : "/");
    if (request->path && now.level == LEVEL_HIDE) {
        text_add(&call->question, " It is hidden by the rule: ");
        text_add_visible(&call->question, now.rule->source);
    }
}

static int issue_ticket(struct call *call, const struct request *request)
{
    struct arena *arena = call->session.arena;
    unsigned long long random;

    if (getrandom(&random, sizeof random, 0) != sizeof random)
        return error_from_errno(call->err, CORDON_E_STATE, "cannot number the request");
    const char *name = arena_printf(arena, ASKED "%016llx", random);
    const char *value =
        operand_of(request) ? arena_printf(arena, "%s %s", verb_of(request), operand_of(request)) : REQUEST_NETWORK;
    if (!name || !value)
        return error_no_memory(call->err);
    word_question(call, request, name + strlen(ASKED));
    return session_add(&call->session, name, value, call->err);
}

static bool is_allowed(const struct policy *policy, const struct request *request)
{
    if (request->path)
        return policy_decide(policy, request->path).level >= request->wanted;
    return policy->network || (request->host.port && hosts_allow(&policy->hosts, &request->host));
}

static const char *obstacle_to(struct call *call, const struct request *request)
{
    const struct agent *agent = call->confinement.agent;

    if (request->path)
        return vetting_of_opening(agent, call->session.arena, request->path, request->wanted, call->err);
    return request->host.port ? vetting_of_host_by_trial(agent, call->session.arena, &request->host, call->err) : NULL;
}

int request_ask(struct call *call, const char *command)
{
    struct confinement *confinement = &call->confinement;
    struct arena *arena = call->session.arena;
    struct request request;

    if (!parse(arena, command, &request))
        return call_refuse(call, "a request must be the whole command, and one of `" REQUEST_COMMAND
                                 " read PATH`, `" REQUEST_COMMAND " write PATH`, `" REQUEST_COMMAND " " REQUEST_HOST
                                 " HOST:PORT` and `" REQUEST_COMMAND " " REQUEST_NETWORK "`.");
    if (request.path && call_resolve(call, request.path, &request.path) < 0)
        return -1;
    if (is_allowed(confinement->policy, &request))
        return call_refuse(call, "you may %s %s already.", access_name(&request), subject_of(&request));
    const char *obstacle = obstacle_to(call, &request);
    if (!obstacle)
        return issue_ticket(call, &request);
    audit(confinement, &request, "denied", "policy");
    return call_refuse(call, "you may not %s %s: %s.", access_name(&request), subject_of(&request), obstacle);
}

/* Claude Code may drop other characters on the way, and so join the pieces of a ticket. */
static bool is_plain_text(const char *text)
{
    while (isprint((unsigned char)*text) || *text == '\n' || *text == '\t')
        text++;
    return !*text;
}

/*
 * Nobody tells cordon of a refusal, and the model can read its ticket in the transcript. Harmless calls void nothing,
 * since subagents go on working while the user thinks.
 */
int request_void_tickets(const struct session *session, const char *command, struct cordon_error *err)
{
    fact_list tickets;

    if (session_list(session, ASKED, &tickets, err) < 0)
        return -1;
    EACH(ticket, tickets)
        if ((!command || !is_plain_text(command) || strstr(command, ticket->name + strlen(ASKED))) &&
            session_remove(session, ticket->name, err) < 0)
            return -1;
    return 0;
}

int request_redeem(const struct confinement *confinement, const char *string, struct text *out,
                   struct cordon_error *err)
{
    const struct session *session = confinement->session;
    struct request request;
    fact_list tickets = { 0 };

    if (strstr(string, TICKET_OPTION) && session_list(session, ASKED, &tickets, err) < 0)
        return -1;
    EACH(fact, tickets) {
        const char *ticket = fact->name + strlen(ASKED);
        if (!*ticket || !strstr(string, ticket) || !read_fact(fact->value, &request))
            continue;
        const char *name = arena_printf(session->arena, APPROVED "%s", ticket);
        if (name ? session_rename(session, fact->name, name, err) < 0 : error_no_memory(err))
            return -1;
        audit(confinement, &request, "allow-session", "human");
        text_printf(out, "You may now %s ", access_name(&request));
        text_add_visible(out, subject_of(&request));
        text_add(out, ". Retry only the call that failed.\n");
        return 1;
    }
    return 0;
}

int request_apply_approved(const struct session *session, struct settings *settings, struct cordon_error *err)
{
    struct request request;
    fact_list approved;

    if (session_list(session, APPROVED, &approved, err) < 0)
        return -1;
    EACH(fact, approved) {
        if (!read_fact(fact->value, &request))
            continue;
        /* Allowing a read takes no writing away. */
        struct rule_setting rule = { request.wanted, request.path,
                                     TRAIT_APPROVED | (request.wanted == LEVEL_READ ? TRAIT_UNHIDES : 0),
                                     .source = "allowed for this session" };
        if (!operand_of(&request))
            settings->network = NETWORK_ON;
        else if ((request.path ? rule_settings_add(session->arena, &settings->rules, rule)
                               : targets_allow(session->arena, &settings->hosts, &request.host)) < 0)
            return error_no_memory(err);
    }
    return 0;
}
