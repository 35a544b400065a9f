/* The exit statuses that are not the command's own. They follow env(1), timeout(1) and the shells. */
#pragma once

enum {
    EXIT_TIMED_OUT = 124,
    EXIT_CORDON_FAILED = 125,
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128, /* Plus the signal's number. */
    EXIT_KILLED = EXIT_SIGNALLED + 9,
};
