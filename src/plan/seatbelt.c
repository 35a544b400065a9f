/* Names what Seatbelt cannot enforce, and puts the profile and sandbox-exec's arguments together. */
#include "plan/seatbelt.h"

#include "base/path.h"
#include "plan/audit.h"
#include "plan/seatbelt_writer.h"

static int audit_options(const struct audit *audit)
{
    if (audit_unsupervised(audit, "Seatbelt has no supervisor; drop it") < 0)
        return -1;
    if (!audit->policy->hosts.allowed.count)
        return 0;
    return audit_cannot_enforce(audit, LOSS_USER_RULES, "--allow-host",
                                "Seatbelt cannot tell one host from another; use --allow-port or --net on");
}

/* Seatbelt lets an absent path be made, but not the directories above it. */
static bool is_out_of_reach(const struct policy *policy, const struct rule *rule)
{
    if (rule->level != LEVEL_WRITE || rule->origin == ORIGIN_BUILTIN || rule->may_lapse)
        return false;
    for (const struct node *node = policy_find(policy, rule->path); node->type == FILE_ABSENT; node = node->parent)
        if ((rule->pattern || !text_equal(node->path, rule->path)) &&
            policy_decide(policy, node->path).level != LEVEL_WRITE)
            return true;
    return false;
}

static int audit_rule(const struct audit *audit, const struct rule *rule)
{
    if (rule->pattern && !seatbelt_can_express(rule->pattern))
        return audit_cannot_enforce(audit, LOSS_USER_RULES, rule->source,
                                    "for Seatbelt, `[...]` can hold only ASCII letters, digits, a space and -._,+@%~#; "
                                    "use `?`, or a rule for each character");
    if (path_within(rule->path, "/System/Volumes/Data"))
        return audit_cannot_enforce(
            audit, LOSS_USER_RULES, rule->source,
            "Seatbelt knows the files in /System/Volumes/Data by other paths; leave that part out");
    if (is_out_of_reach(audit->policy, rule))
        return audit_cannot_enforce(audit, LOSS_USER_RULES, rule->source,
                                    "its directory does not exist; create it first");
    return 0;
}

static int audit_policy(const struct audit *audit)
{
    const struct policy *policy = audit->policy;

    if (policy->mode == MODE_FULL_ACCESS)
        return error_set(audit->err, CORDON_E_USAGE, "danger-full-access has no profile; choose another mode");
    if (audit_cwd(audit) < 0 || audit_options(audit) < 0)
        return -1;
    EACH(rule, policy->rules)
        if (audit_rule(audit, *rule) < 0)
            return -1;
    return audit_require(audit, "drop --require");
}

static loss_set inherent_losses(const struct policy *policy)
{
    return LOSS_BIT(LOSS_PID_ISOLATION) | LOSS_BIT(LOSS_IPC) | LOSS_BIT(LOSS_HIDDEN_NAMES) |
           LOSS_BIT(LOSS_DENIAL_RECORDS) | LOSS_BIT(LOSS_STRAYS) | LOSS_BIT(LOSS_OWN_SOCKETS) |
           (policy->network ? 0 : LOSS_BIT(LOSS_LOOPBACK)) |
           (policy->homes.count || policy->strict ? 0 : LOSS_BIT(LOSS_SECRETS));
}

static int write_profile(struct seatbelt_writer *writer, struct cordon_error *err)
{
    if (!writer->policy || !writer->numbers)
        return error_no_memory(err);
    text_add(&writer->text, "(version 1)\n(deny default)\n");
    seatbelt_add_services(writer);
    seatbelt_add_network(writer);
    if (seatbelt_add_levels(writer, err) < 0)
        return -1;
    seatbelt_add_entries(writer);
    /* After the devices' rules, which allow every ioctl on /dev/tty. */
    seatbelt_add_terminals(writer);
    writer->plan->profile = writer->text.failed ? NULL : arena_strdup(writer->policy->arena, writer->text.bytes);
    return writer->plan->profile ? 0 : error_no_memory(err);
}

int seatbelt_plan_make(const struct policy *policy, const struct settings *settings, struct seatbelt_plan *out,
                       struct cordon_error *err)
{
    struct seatbelt_plan plan = { .lost = inherent_losses(policy) };

    if (audit_policy(&(struct audit){ policy, settings, &plan.lost, err }) < 0)
        return -1;

    struct seatbelt_writer writer = { .policy = seatbelt_policy(policy), .plan = &plan, .numbers = json_object() };
    int result = write_profile(&writer, err);
    json_decref(writer.numbers);
    text_free(&writer.text);
    if (result == 0)
        *out = plan;
    return result;
}

char **seatbelt_argv(struct arena *arena, const struct seatbelt_plan *plan, char *const *command)
{
    const char *const start[] = { SEATBELT_PROGRAM, "-p", plan->profile };
    string_list words = { 0 };
    int result = 0;

    for (size_t i = 0; i < COUNT_OF(start); i++)
        result |= string_list_add(arena, &words, start[i]);
    EACH(parameter, plan->parameters)
        result |= string_list_add(arena, &words, arena_printf(arena, "-D%s=%s", parameter->name, parameter->value));
    result |= string_list_add(arena, &words, "--");
    for (; *command; command++)
        result |= string_list_add(arena, &words, *command);
    return result == 0 && LIST_ADD(arena, words) ? (char **)words.items : NULL;
}
