/* Makes system calls on a caller's behalf, with no more power than the caller has kept for itself. */
#pragma once

#include "supervisor/call.h"

struct deed {
    long number;
    long arguments[6];
    bool creates;          /* It needs the caller's umask. */
    bool ignores_landlock; /* Landlock has no say in it, so the caller's own rule sets do not matter. */
};

#define DEED(call, ...) .number = SYS_##call, .arguments = { __VA_ARGS__ }

/* For a call that cannot block. Returns its result or -errno. */
long deputy_do(struct call *call, struct deed deed);
/* The same for work of several calls. `run` may be given another thread while this one waits. */
long deputy_run(struct call *call, long (*run)(void *argument), void *argument, bool creates);

/* A call that may block, with all that it needs. */
struct errand {
    struct call call;
    struct deed deed;
    struct arena arena;
    LIST_OF(int) fds; /* Closed at the end. */
    /* Turns the result into the reply. It may run without the lock. May be NULL. */
    long (*finish)(struct errand *errand, long result);
    long context;
    long result;
};

struct errand *errand_new(const struct call *call);
void errand_free(struct errand **errand);
#define AUTO_ERRAND __attribute__((cleanup(errand_free)))
/* Takes over `fd`, which may be -errno, and returns it or -errno. */
int errand_keep(struct errand *errand, int fd);

/* Takes the errand to a thread, which gives up if the caller dies or has a signal to handle. */
long errand_start(struct errand **errand);
