/* A report, read back by the process that started the run. */
#pragma once

#include "base/error.h"
#include "base/value.h"
#include "config/settings.h"
#include "plan/loss.h"
#include "supervisor/denial.h"

struct run_log {
    struct arena arena;
    struct text unfinished; /* The start of a line. */
    json_t *events;         /* The strings below are its own. */

    bool has_started, has_exited;
    enum backend_id backend;
    loss_set lost;
    denial_list denials; /* With no `rule`, only its name. */
    int code, signal;
    const char *limit; /* The one that ended it, or NULL. */
    bool timed_out, lingers;
    struct cordon_error error; /* If its code is not 0. */
};

/* Takes any piece of the report. Lines that it does not understand are passed over. */
void run_log_feed(struct run_log *log, const char *bytes, size_t length);
/* For when the run's processes are gone. It fills in what a killed one could not say. */
void run_log_close(struct run_log *log);
void run_log_free(struct run_log *log);

/* A new list of the events with this name. */
json_t *run_log_events(const struct run_log *log, const char *name);
