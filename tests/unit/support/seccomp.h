/* Runs seccomp programs without the kernel. */
#pragma once

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdint.h>

#include "support/test.h"

#if defined(__x86_64__)
#define THIS_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define THIS_ARCH AUDIT_ARCH_AARCH64
#else
#define THIS_ARCH AUDIT_ARCH_RISCV64
#endif

#define FAILS_WITH(error) (SECCOMP_RET_ERRNO | (error))

/* The action for this call. The test fails if the program leaves its bounds or has an unknown instruction. */
uint32_t interpret(const struct sock_filter *program, size_t length, struct seccomp_data call);
