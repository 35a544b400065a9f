/*
 * Compiles seccomp rules into a search tree over call numbers. Calls of another architecture, and those above
 * `last_known`, get ENOSYS; a call with no matching rule is allowed.
 */
#pragma once

#include <linux/filter.h>
#include <stddef.h>
#include <stdint.h>

enum bpf_test {
    IF_ALWAYS,
    IF_EQUAL, /* The low 32 bits, which are all that the kernel reads of an int. */
    IF_UNEQUAL,
    IF_ANY_BIT,
    IF_ABOVE, /* Unsigned, as is the next. */
    IF_NOT_ABOVE,
    IF_NOT_NULL, /* All 64 bits. */
};

struct bpf_condition {
    enum bpf_test test;
    uint8_t argument;
    uint32_t value;
};

/* Of the rules for one call, the first whose conditions all hold gives the action. */
struct bpf_rule {
    int call;
    uint32_t action;
    struct bpf_condition conditions[2];
};

/* Reorders `rules`. Returns the program's length, or 0 if it does not fit. */
size_t bpf_compile(struct bpf_rule *rules, size_t count, int last_known, struct sock_filter *out, size_t capacity);
