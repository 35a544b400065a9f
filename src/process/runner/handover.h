/* What passes between cordon and the keeper that a runner starts. */
#pragma once

#include <fcntl.h>

#include "backend/runner/runner.h"
#include "base/parcel.h"
#include "process/runner/runner.h"

enum { STREAM_COUNT = 3, ALL_SEALS = F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE };

/* As much of a launch as the keeper reads. The pointers among the parts are set after unpacking. */
struct handover {
    struct keeper_orders orders;
    struct sandbox sandbox;
    struct program program;
    struct limiter limiter;
    inherited_list inherited;
    landing_list landings;
    const char *cwd;
    int streams[STREAM_COUNT]; /* The numbers under which the command's standard streams arrive, or -1. */
    sigset_t ignored;          /* By cordon's caller. */
};

/* The keeper's first message. */
struct greeting {
    pid_t pid;
    ino_t network, ipc, users; /* Its namespaces, or 0 where they are not known. */
    uintptr_t landmark;        /* Where it has one of the executable's functions. */
    size_t stray;              /* As runner_find_stray() gives it. */
};

/* handover.c */
void handover_carry(struct parcel *parcel, struct handover *handover);
struct greeting handover_greeting(void);

/* minder.c */
struct minder_orders {
    const struct runner_program *program;
    char **argv;
    const int *passed_fds; /* They stay open in the runner. Any may be -1. */
    size_t passed_count;
    int output_fd; /* The runner's standard output and error. */
    int link;      /* A byte ends the runner at once, and the end of the stream after a moment. */
};

/* Runs in a fork with every signal blocked. It exits with the runner's status, as a shell would give it. */
_Noreturn void minder_main(const struct minder_orders *orders);
