/* The mechanisms that Linux's two back ends are made of. Those without an error argument are steps. */
#pragma once

#include "backend/backend.h"

/* backends.c. Moves to a new network namespace, with its loopback up. */
int network_unshare(void);

/* shared.c */
pid_t shared_fork(const struct sandbox *sandbox, struct cordon_error *err);

/* ruleset.c */
int ruleset_kernel_abi(void);
int ruleset_create(struct sandbox *sandbox, struct cordon_error *err);
int ruleset_add_host_rules(struct sandbox *sandbox, struct cordon_error *err);
int ruleset_add_inside_rules(struct sandbox *sandbox);
int ruleset_enforce(struct sandbox *sandbox);

/* filter.c */
int filter_build(struct sandbox *sandbox, struct cordon_error *err);
int filter_load(struct sandbox *sandbox);

/* identity.c */
int identity_prepare_maps(struct sandbox *sandbox, struct cordon_error *err);
int identity_map_root(struct sandbox *sandbox, pid_t keeper, struct cordon_error *err);
/* The same maps, for a child that has made a user namespace. It gives -1 with errno. */
int identity_map_process(struct arena *arena, pid_t pid);
int identity_map_self(struct sandbox *sandbox);
int identity_drop_privileges(struct sandbox *sandbox);

/* view.c */
int view_detach(struct sandbox *sandbox);
int view_build(struct sandbox *sandbox);
int view_enter(struct sandbox *sandbox);
int view_enter_cwd(struct sandbox *sandbox);
int view_reopen_directories(struct sandbox *sandbox);
