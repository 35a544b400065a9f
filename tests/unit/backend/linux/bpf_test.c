/* The seccomp compiler, against a direct reading of its rules. */
#include "backend/linux/bpf.h"

#include <limits.h>
#include <stdlib.h>

#include "support/seccomp.h"

enum { LAST_KNOWN = 100 };

struct program {
    struct sock_filter code[BPF_MAXINSNS];
    size_t length;
};

static const struct program *compile(const struct bpf_rule *rules, size_t count)
{
    struct program *program = arena_alloc(&test_arena, sizeof *program);
    struct bpf_rule *copy = memcpy(arena_alloc(&test_arena, count * sizeof *rules), rules, count * sizeof *rules);

    program->length = bpf_compile(copy, count, LAST_KNOWN, program->code, COUNT_OF(program->code));
    ck_assert_uint_gt(program->length, 0);
    return program;
}

static uint32_t action_for(const struct program *program, int number, uint64_t first_argument)
{
    return interpret(program->code, program->length,
                     (struct seccomp_data){ .nr = number, .arch = THIS_ARCH, .args = { first_argument } });
}

static bool holds(struct bpf_condition condition, const struct seccomp_data *call)
{
    uint64_t argument = call->args[condition.argument];

    switch (condition.test) {
    case IF_EQUAL:
        return (uint32_t)argument == condition.value;
    case IF_UNEQUAL:
        return (uint32_t)argument != condition.value;
    case IF_ANY_BIT:
        return argument & condition.value;
    case IF_ABOVE:
        return (uint32_t)argument > condition.value;
    case IF_NOT_ABOVE:
        return (uint32_t)argument <= condition.value;
    case IF_NOT_NULL:
        return argument != 0;
    default:
        return true;
    }
}

static uint32_t evaluate(const struct bpf_rule *rules, size_t count, const struct seccomp_data *call)
{
    if (call->nr > LAST_KNOWN)
        return FAILS_WITH(ENOSYS);
    for (const struct bpf_rule *rule = rules; rule < rules + count; rule++)
        if (rule->call == call->nr && holds(rule->conditions[0], call) && holds(rule->conditions[1], call))
            return rule->action;
    return SECCOMP_RET_ALLOW;
}

static struct bpf_condition random_condition(void)
{
    static const uint8_t arguments[] = { 0, 0, 1, 5 }; /* Repeats let the compiler share loads. */
    struct bpf_condition condition = { .test = (enum bpf_test)random_below(IF_NOT_NULL + 1) };

    condition.argument = RANDOM_ITEM(arguments);
    condition.value = (uint32_t)random_below(4);
    return condition;
}

static struct bpf_rule random_rule(size_t calls)
{
    static const uint32_t actions[] = { SECCOMP_RET_ALLOW, SECCOMP_RET_USER_NOTIF, FAILS_WITH(0), FAILS_WITH(EPERM),
                                        FAILS_WITH(ENOSYS) };
    struct bpf_rule rule = { .call = LAST_KNOWN - (int)random_below(calls) };

    rule.action = RANDOM_ITEM(actions);
    for (size_t i = random_below(3); i > 0; i--)
        rule.conditions[i - 1] = random_condition();
    return rule;
}

static const struct {
    size_t max_rules, calls;
} tables[] = { { 4, 2 }, { 40, 6 }, { 60, LAST_KNOWN + 1 }, { 400, LAST_KNOWN + 1 }, { 400, 3 } };

TEST_EACH(a_random_table_compiles_to_what_its_rules_say, tables)
{
    static const uint64_t values[] = { 0, 1, 2, 3, 1ULL << 32, 1ULL << 32 | 1, UINT64_MAX };
    struct bpf_rule rules[400];

    random_seed(_i);
    for (int round = 0; round < 100; round++) {
        size_t count = random_below(tables[_i].max_rules + 1);
        for (size_t i = 0; i < count; i++)
            rules[i] = random_rule(tables[_i].calls);
        const struct program *program = compile(rules, count);
        for (int probe = 0; probe < 1000; probe++) {
            struct seccomp_data call = { .nr = LAST_KNOWN + 1 - (int)random_below(tables[_i].calls + 1),
                                         .arch = THIS_ARCH };
            for (size_t i = 0; i < COUNT_OF(call.args); i++)
                call.args[i] = RANDOM_ITEM(values);
            if (interpret(program->code, program->length, call) != evaluate(rules, count, &call))
                ck_abort_msg("round %d: call %d gets the wrong action", round, call.nr);
        }
    }
}

TEST(targets_beyond_a_conditional_jumps_reach_are_reached)
{
    struct bpf_rule rules[600];
    bool has_long_jump = false;

    for (uint32_t i = 0; i < COUNT_OF(rules); i++)
        rules[i] = (struct bpf_rule){ 7, FAILS_WITH(i), { { IF_EQUAL, 0, i } } };
    const struct program *program = compile(rules, COUNT_OF(rules));
    for (size_t i = 0; i < program->length; i++)
        has_long_jump |= program->code[i].code == (BPF_JMP | BPF_JA);

    ck_assert(has_long_jump);
    for (uint32_t i = 0; i < COUNT_OF(rules); i++)
        ck_assert_uint_eq(action_for(program, 7, i), FAILS_WITH(i));
    ck_assert_uint_eq(action_for(program, 7, COUNT_OF(rules)), SECCOMP_RET_ALLOW);
    ck_assert_uint_eq(action_for(program, LAST_KNOWN + 1, 0), FAILS_WITH(ENOSYS));
}

static const struct bpf_rule one_rule = { .call = 7, .action = SECCOMP_RET_USER_NOTIF };
static const uint32_t other_architectures[] = { AUDIT_ARCH_I386, AUDIT_ARCH_ARM, AUDIT_ARCH_RISCV32, 0 };

TEST_EACH(every_call_of_another_architecture_is_unknown, other_architectures)
{
    const struct program *program = compile(&one_rule, 1);

    for (struct seccomp_data call = { .arch = other_architectures[_i] }; call.nr <= LAST_KNOWN; call.nr++)
        ck_assert_uint_eq(interpret(program->code, program->length, call), FAILS_WITH(ENOSYS));
}

TEST(calls_above_the_last_known_and_x32_calls_are_unknown)
{
    enum { X32_BIT = 0x40000000 };
    static const int numbers[] = { LAST_KNOWN + 1, X32_BIT, X32_BIT | 7, INT_MAX, INT_MIN, -1 };
    const struct program *program = compile(&one_rule, 1);

    ck_assert_uint_eq(action_for(program, LAST_KNOWN, 0), SECCOMP_RET_ALLOW);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        ck_assert_uint_eq(action_for(program, numbers[i], 0), FAILS_WITH(ENOSYS));
}

TEST(a_program_that_does_not_fit_is_refused_without_overrunning)
{
    struct bpf_rule rules[30];

    random_seed(1);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        rules[i] = random_rule(10);
    size_t needed = compile(rules, COUNT_OF(rules))->length;
    for (size_t capacity = 1; capacity <= needed; capacity++) {
        struct sock_filter *out = malloc(capacity * sizeof *out); /* On the heap, where ASan sees its ends. */
        size_t length = bpf_compile(rules, COUNT_OF(rules), LAST_KNOWN, out, capacity);
        free(out);
        ck_assert_uint_eq(length, capacity == needed ? needed : 0);
    }
}

TEST(a_rule_for_an_unknown_call_is_refused)
{
    struct bpf_rule rule = one_rule;
    struct sock_filter out[64];

    ck_assert_uint_eq(bpf_compile(&rule, 1, rule.call - 1, out, COUNT_OF(out)), 0);
}

TEST(too_many_separate_calls_are_refused)
{
    static struct sock_filter out[BPF_MAXINSNS];
    struct bpf_rule rules[200];

    for (int i = 0; i < (int)COUNT_OF(rules); i++)
        rules[i] = (struct bpf_rule){ .call = 2 * i, .action = FAILS_WITH(EPERM) };
    ck_assert_uint_eq(bpf_compile(rules, COUNT_OF(rules), 1000, out, COUNT_OF(out)), 0);
}
