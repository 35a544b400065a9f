/* Records denials, and asks whether to lift them. Its memory is bounded however many there are. */
#include "supervisor/witness.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "net/gateway.h"
#include "policy/grant.h"
#include "supervisor/caller.h"

enum { SLOT_COUNT = 4096, MAX_WAITING = 256, MAX_QUESTIONS = 1000 };

struct testimony {
    unsigned short slots[SLOT_COUNT]; /* A hash table of indexes into the findings, counted from 1. */
    string_list refused;
    int waiting, questions;
    bool denies_all;
};

/* Held for the whole of a question, and taken before the supervisor's lock. */
static pthread_mutex_t one_question = PTHREAD_MUTEX_INITIALIZER;

static const char *subject_of(const struct denial *denial)
{
    return denial->path ? denial->path : denial->host ? denial->host : "";
}

static unsigned short *slot_for(struct supervisor *supervisor, const struct denial *denial)
{
    unsigned hash = (unsigned)denial->port;

    for (const char *at = subject_of(denial); *at; at++)
        hash = (hash ^ (unsigned char)*at) * 16777619U;
    for (;; hash++) {
        unsigned short *slot = &supervisor->testimony->slots[hash % SLOT_COUNT];
        const struct denial *known = *slot ? &supervisor->findings.denials.items[*slot - 1] : NULL;
        if (!known || (known->op == denial->op && known->port == denial->port &&
                       text_equal(subject_of(known), subject_of(denial))))
            return slot;
    }
}

static bool keep_strings(struct arena *arena, struct denial *denial)
{
    const char **strings[] = { &denial->program, &denial->path, &denial->host, &denial->grant, &denial->detail };

    for (size_t i = 0; i < COUNT_OF(strings); i++)
        if (*strings[i] && !(*strings[i] = arena_strdup(arena, *strings[i])))
            return false;
    return true;
}

static void record(struct supervisor *supervisor, struct denial denial)
{
    struct supervisor_findings *findings = &supervisor->findings;
    struct arena *arena = supervisor->policy->arena;
    unsigned short *slot = slot_for(supervisor, &denial);

    if (*slot)
        return;
    bool has_room = findings->denials.count < WITNESS_MAX_DENIALS && keep_strings(arena, &denial);
    struct denial *kept = has_room ? LIST_ADD(arena, findings->denials) : NULL;
    if (!kept) {
        findings->more_denials = true;
        return;
    }
    *kept = denial;
    *slot = (unsigned short)findings->denials.count;
    supervisor->setup.record(supervisor->setup.context, kept, false);
}

static bool is_worth_asking(const struct supervisor *supervisor, const struct denial *denial)
{
    const struct testimony *testimony = supervisor->testimony;

    if (!supervisor->setup.ask || !denial->grant || testimony->denies_all || testimony->questions == MAX_QUESTIONS ||
        (supervisor->setup.asks_only_of_hosts && !denial->host))
        return false;
    EACH(refused, testimony->refused)
        if (text_equal(*refused, denial->grant))
            return false;
    return true;
}

static int apply_grant(struct supervisor *supervisor, const struct denial *denial)
{
    struct policy *policy = supervisor->policy;

    if (denial->host)
        return supervisor->gateway ? gateway_grant(supervisor->gateway, denial->grant) : -1;
    if (denial->op == DENIED_CONNECT)
        return string_list_add(policy->arena, &policy->sockets, denial->grant);
    struct rule rule = {
        .path = denial->grant,
        .source = "grant",
        .level = denial->op == DENIED_READ ? LEVEL_READ : LEVEL_WRITE,
        .origin = ORIGIN_GRANT,
        .type = file_type_at(AT_FDCWD, denial->grant) == FILE_DIRECTORY ? FILE_DIRECTORY : FILE_ABSENT,
    };

    if (policy_add(policy, &rule) < 0)
        return -1;
    policy_seal(policy);
    return 0;
}

static bool ask(struct supervisor *supervisor, struct denial denial)
{
    struct testimony *testimony = supervisor->testimony;

    if (!keep_strings(supervisor->policy->arena, &denial))
        return false;
    testimony->questions++;
    pthread_mutex_unlock(&supervisor->lock);
    enum answer answer = supervisor->setup.ask(supervisor->setup.context, &denial);
    pthread_mutex_lock(&supervisor->lock);

    if (answer == ANSWER_ALLOW && apply_grant(supervisor, &denial) == 0) {
        supervisor->setup.record(supervisor->setup.context, &denial, true);
        return true;
    }
    testimony->denies_all |=
        answer == ANSWER_DENY_ALL || string_list_add(supervisor->policy->arena, &testimony->refused, denial.grant) < 0;
    return false;
}

/* The call is judged anew in its turn, since an earlier answer may have settled it. */
static void *wait_for_turn(void *argument)
{
    struct call *call = argument;
    struct supervisor *supervisor = call->supervisor;

    pthread_mutex_lock(&one_question);
    pthread_mutex_lock(&supervisor->lock);
    if (call_is_waiting(call))
        call_handle(call);
    supervisor->testimony->waiting--;
    pthread_mutex_unlock(&supervisor->lock);
    pthread_mutex_unlock(&one_question);
    free(call);
    return NULL;
}

static bool queue_question(const struct call *call)
{
    struct testimony *testimony = call->supervisor->testimony;
    struct call *waiting = testimony->waiting < MAX_WAITING ? malloc(sizeof *waiting) : NULL;

    if (!waiting)
        return false;
    *waiting = *call;
    waiting->may_wait = true;
    if (thread_spawn(wait_for_turn, waiting, NULL) != 0) {
        free(waiting);
        return false;
    }
    testimony->waiting++;
    return true;
}

long witness_denial(struct call *call, struct denial denial, bool may_grant, long refusal)
{
    struct supervisor *supervisor = call->supervisor;
    char program[64] = "";

    if (!supervisor_state(supervisor, &supervisor->testimony, sizeof(struct testimony)))
        return refusal;
    bool asks = may_grant && is_worth_asking(supervisor, &denial);
    if (!asks && (supervisor->findings.more_denials || *slot_for(supervisor, &denial)))
        return refusal;
    if (asks && !call->may_wait && queue_question(call))
        return REPLY_SENT;

    caller_program(call, program, sizeof program);
    denial.program = program;
    denial.call = call->shape->name;
    if (!call_is_waiting(call))
        return refusal;
    if (asks && call->may_wait && ask(supervisor, denial))
        return REPLY_AGAIN;
    record(supervisor, denial);
    return refusal;
}

/* Another connection's question may have settled it meanwhile. */
static bool is_granted(struct supervisor *supervisor, const char *grant)
{
    struct target target;
    return target_parse(grant, strlen(grant), 0, &target) && gateway_has_rule_for(supervisor->gateway, &target);
}

bool witness_without_call(struct supervisor *supervisor, struct denial denial)
{
    bool is_allowed = false;

    pthread_mutex_lock(&supervisor->lock);
    struct testimony *testimony = supervisor_state(supervisor, &supervisor->testimony, sizeof *testimony);
    if (testimony && is_worth_asking(supervisor, &denial)) {
        pthread_mutex_unlock(&supervisor->lock);
        pthread_mutex_lock(&one_question);
        pthread_mutex_lock(&supervisor->lock);
        is_allowed =
            is_granted(supervisor, denial.grant) || (is_worth_asking(supervisor, &denial) && ask(supervisor, denial));
        pthread_mutex_unlock(&one_question);
    }
    if (testimony && !is_allowed && !supervisor->findings.more_denials)
        record(supervisor, denial);
    pthread_mutex_unlock(&supervisor->lock);
    return is_allowed;
}

/* The deputy opens no device, no directory and nothing in procfs, so a grant could not take effect. */
static bool can_serve(enum denial_op op, const struct place *place, const struct rule *rule)
{
    if (rule->kind == RULE_DEV || rule->kind == RULE_PROC || rule->kind == RULE_DEVICE ||
        path_within(place->path, "/dev/pts"))
        return false;
    return op != DENIED_READ || S_ISREG(place->status.st_mode);
}

long witness_path(struct call *call, enum denial_op op, const struct place *place, const struct rule *rule,
                  int outside_error, long refusal)
{
    const struct supervisor *supervisor = call->supervisor;
    struct denial denial = { .op = op, .path = place->path, .rule_name = rule->source, .rule = rule };
    char grant[PATH_MAX];

    /* Behind a mask, the true error would tell what exists. */
    if (outside_error)
        return rule->level == LEVEL_HIDE && supervisor->setup.root_fd >= 0 ? refusal : -outside_error;
    /* Allowing the place changes nothing if it is allowed already, and only held for the sake of another. */
    if (grant_for(supervisor->policy, place->path, rule, grant) &&
        (policy_decide(supervisor->policy, place->path).rule == rule || !text_equal(grant, place->path)))
        denial.grant = grant;
    return witness_denial(call, denial, can_serve(op, place, rule), refusal);
}
