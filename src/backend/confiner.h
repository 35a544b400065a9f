/*
 * The one back end of a system other than Linux. It has no supervisor, and cordon does not make the calls that confine,
 * so it gets no command before a probe has shown that it works.
 */
#pragma once

#include "base/error.h"
#include "base/value.h"
#include "config/settings.h"
#include "plan/loss.h"

/* How the name of a probe's directory starts. */
#define PROBE_SITE_PREFIX "cordon-probe-"

/* One run's. All but `handle` lives in the policy's arena. */
struct confinement {
    struct policy *policy;
    loss_set lost;
    const void *plan; /* The back end's own. */
    void *handle;     /* What `prepare` has made, for child_run(). */
};

extern const struct confiner {
    enum backend_id id;
    const char *name;            /* For messages: "sandbox-exec". */
    const char *tested;          /* What has been tested and what has not, for `doctor` and `plan`. */
    const char *diagnosis, *fix; /* For a probe that failed. */
    bool can_hide, guards_absent_paths;

    /* Adds what a proof holds for: the system's version, and whatever else could undo it. */
    void (*add_identity)(struct text *out);
    /* Sets `lost` and `plan`. It changes nothing. */
    int (*plan)(struct confinement *confinement, const struct settings *settings, struct cordon_error *err);
    /* These may be NULL. The second is due after the first has succeeded. A probe's leaves no record. */
    int (*prepare)(struct confinement *confinement, bool is_probe, struct cordon_error *err);
    void (*release)(struct confinement *confinement);

    /* For `doctor`, of what runs have changed for good; NULL if they change nothing. Each adds lines and fields. */
    int (*describe_changes)(struct text *lines, json_t *fields, struct cordon_error *err);
    int (*undo_changes)(struct text *lines, json_t *fields, struct cordon_error *err);
} confiner;
