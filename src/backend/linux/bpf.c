/* Compiles seccomp rules. The program is written from its end backwards, since jumps only go forwards. */
#include "backend/linux/bpf.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <string.h>

#include "base/macros.h"

#if defined(__x86_64__) && !defined(__ILP32__)
#define NATIVE_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define NATIVE_ARCH AUDIT_ARCH_AARCH64
#elif defined(__riscv) && __riscv_xlen == 64
#define NATIVE_ARCH AUDIT_ARCH_RISCV64
#else
#error "cordon needs a little-endian 64-bit architecture: x86-64, arm64 or riscv64"
#endif

enum { MAX_RANGES = 256, MAX_JUMP = 255 };

/* A label is the number of instructions from one to the program's end. */
typedef size_t label;

struct writer {
    struct sock_filter *program;
    size_t capacity, length;
    bool failed;
};

/* From `first` up to the next range, every call goes to `target`. */
struct range {
    uint32_t first;
    label target;
};

static label emit(struct writer *writer, struct sock_filter instruction)
{
    if (writer->length == writer->capacity)
        writer->failed = true;
    else
        writer->program[writer->capacity - ++writer->length] = instruction;
    return writer->length;
}

static const struct sock_filter *at(const struct writer *writer, label where)
{
    return &writer->program[writer->capacity - where];
}

/* A conditional jump reaches only so far. */
static label within_reach(struct writer *writer, label target)
{
    if (writer->length - target < MAX_JUMP - 1)
        return target;
    return emit(writer, (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, (uint32_t)(writer->length - target)));
}

static label emit_jump(struct writer *writer, uint16_t comparison, uint32_t value, label if_true, label if_false)
{
    if_true = within_reach(writer, if_true);
    if_false = within_reach(writer, if_false);
    return emit(writer, (struct sock_filter){ BPF_JMP | comparison | BPF_K, (uint8_t)(writer->length - if_true),
                                              (uint8_t)(writer->length - if_false), value });
}

static label emit_load(struct writer *writer, size_t offset)
{
    return emit(writer, (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset));
}

/* Sharing returns lets neighbouring calls with one action share a range. */
static label emit_return(struct writer *writer, uint32_t action)
{
    for (label where = 1; where <= writer->length; where++)
        if (at(writer, where)->code == (BPF_RET | BPF_K) && at(writer, where)->k == action)
            return where;
    return emit(writer, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action));
}

static label emit_condition(struct writer *writer, const struct bpf_condition *condition, label holds, label fails)
{
    size_t low = offsetof(struct seccomp_data, args) + condition->argument * sizeof(uint64_t);

    switch (condition->test) {
    case IF_ALWAYS:
        return holds;
    case IF_EQUAL:
        emit_jump(writer, BPF_JEQ, condition->value, holds, fails);
        break;
    case IF_UNEQUAL:
        emit_jump(writer, BPF_JEQ, condition->value, fails, holds);
        break;
    case IF_ANY_BIT:
        emit_jump(writer, BPF_JSET, condition->value, holds, fails);
        break;
    case IF_ABOVE:
        emit_jump(writer, BPF_JGT, condition->value, holds, fails);
        break;
    case IF_NOT_ABOVE:
        emit_jump(writer, BPF_JGT, condition->value, fails, holds);
        break;
    case IF_NOT_NULL:
        emit_jump(writer, BPF_JEQ, 0, fails, holds);
        emit_jump(writer, BPF_JEQ, 0, emit_load(writer, low + sizeof(uint32_t)), holds);
        break;
    }
    return emit_load(writer, low);
}

/* Whether the instruction at `where` only loads the argument that `condition` has loaded already. */
static bool reloads(const struct writer *writer, label where, const struct bpf_condition *condition)
{
    size_t low = offsetof(struct seccomp_data, args) + condition->argument * sizeof(uint64_t);

    return condition->test != IF_ALWAYS && condition->test != IF_NOT_NULL && where == writer->length && where > 0 &&
           at(writer, where)->code == (BPF_LD | BPF_W | BPF_ABS) && at(writer, where)->k == low;
}

static label emit_rules(struct writer *writer, const struct bpf_rule *rules, size_t count, label otherwise)
{
    while (count-- > 0) {
        const struct bpf_rule *rule = &rules[count];
        label action = emit_return(writer, rule->action);
        if (rule->conditions[1].test == IF_ALWAYS && reloads(writer, otherwise, &rule->conditions[0]))
            otherwise = --writer->length;
        label second = emit_condition(writer, &rule->conditions[1], action, otherwise);
        otherwise = emit_condition(writer, &rule->conditions[0], second, otherwise);
    }
    return otherwise;
}

static label emit_search(struct writer *writer, const struct range *ranges, size_t count)
{
    if (count == 1)
        return ranges->target;
    label upper = emit_search(writer, ranges + count / 2, count - count / 2);
    label lower = emit_search(writer, ranges, count / 2);
    return emit_jump(writer, BPF_JGE, ranges[count / 2].first, upper, lower);
}

static void add_range(struct range *ranges, size_t *count, uint32_t first, label target)
{
    if (*count > 0 && ranges[*count - 1].first == first)
        (*count)--;
    if (*count == 0 || ranges[*count - 1].target != target)
        ranges[(*count)++] = (struct range){ first, target };
}

/* Stable, since the order of one call's rules matters. */
static void sort_by_call(struct bpf_rule *rules, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct bpf_rule moving = rules[i];
        size_t place = i;
        for (; place > 0 && rules[place - 1].call > moving.call; place--)
            rules[place] = rules[place - 1];
        rules[place] = moving;
    }
}

size_t bpf_compile(struct bpf_rule *rules, size_t count, int last_known, struct sock_filter *out, size_t capacity)
{
    struct writer writer = { .program = out, .capacity = capacity };
    struct range ranges[MAX_RANGES];
    size_t range_count = 0;
    label allow = emit_return(&writer, SECCOMP_RET_ALLOW);
    label unknown = emit_return(&writer, SECCOMP_RET_ERRNO | ENOSYS);

    sort_by_call(rules, count);
    for (size_t i = 0; i < count; i++)
        emit_return(&writer, rules[i].action);
    add_range(ranges, &range_count, 0, allow);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && rules[end].call == rules[first].call)
            end++;
        if (range_count + 3 > COUNT_OF(ranges) || rules[first].call > last_known)
            return 0;
        add_range(ranges, &range_count, (uint32_t)rules[first].call,
                  emit_rules(&writer, rules + first, end - first, allow));
        add_range(ranges, &range_count, (uint32_t)rules[first].call + 1, allow);
    }
    /* On x86-64 this also covers the x32 calls, which have a high bit set. */
    add_range(ranges, &range_count, (uint32_t)last_known + 1, unknown);

    emit_search(&writer, ranges, range_count);
    emit_jump(&writer, BPF_JEQ, NATIVE_ARCH, emit_load(&writer, offsetof(struct seccomp_data, nr)), unknown);
    emit_load(&writer, offsetof(struct seccomp_data, arch));
    if (writer.failed)
        return 0;
    memmove(out, at(&writer, writer.length), writer.length * sizeof *out);
    return writer.length;
}
