/* The process that makes a checkout's namespaces and mounts. Its functions return -1 with errno. */
#pragma once

#include "checkout/checkout.h"

struct maker {
    struct checkout *checkout;
    const char *upper, *work;
    const char *program; /* fuse-overlayfs. */
    bool is_trial;
    int fuse_fd;
    int release_fd; /* A byte here starts the daemon. */
    pid_t daemon;
};

/* mounts.c. In the new mount namespace. */
int maker_mount(struct maker *maker);
/* Whether something is mounted beneath the path, which an overlay would not show. */
bool maker_finds_mounts(const char *root);

/* fuse.c. The first is for before the new mount namespace, so that the daemon sees the workspace and holds no mount. */
int fuse_start_daemon(struct maker *maker);
int fuse_mount(struct maker *maker);
