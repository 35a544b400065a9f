/* What the parts of the public API share. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "cordon/cordon.h"

struct cordon_policy {
    struct arena arena;
    string_list options; /* Each is one word: "--strict" or "--write=PATH". */
    const char *directory, *program;
};

/* Hands a copy of the error to the caller, and returns -1. */
int api_fail(const struct cordon_error *err, cordon_error **out);

/* Starts cordon with `argv` and no descriptors but `fds`, numbered from 0. Returns a pidfd, or -1. */
enum { API_FD_COUNT = 5 };
int api_start_program(const cordon_policy *policy, char *const argv[], const int fds[API_FD_COUNT],
                      struct cordon_error *err);
/* The caller's own code may have reaped it already. */
void api_reap(int pidfd);
