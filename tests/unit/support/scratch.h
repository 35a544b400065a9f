/* Real files for tests, in a directory that is removed after the run. */
#pragma once

#include "support/test.h"

/* For the runner. */
int scratch_create(void);
void scratch_enter(void);
int scratch_remove(void);

/* The canonical path of something in the test's directory. "" is the directory itself. */
const char *scratch_path(const char *relative);
void write_file(const char *path, const char *content);

/* Runs a script with `sh -e` and asserts that it succeeds. */
void shell(const char *script);

struct output {
    int status;
    const char *bytes; /* Standard output, NUL-terminated. */
    size_t length;
};
struct output run_program(const char *const *argv);

/* Takes away root's power to ignore modes, so that a locked directory is locked for whoever runs the tests. */
void obey_file_modes(void);
