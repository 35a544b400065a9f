/*
 * Puts parts of the host's caches in a private one. That has been written by earlier commands, so no symlink in it is
 * followed. A failure only costs the tool a download, and is not reported.
 */
#pragma once

#include <stdint.h>

#include "policy/policy.h"

bool caches_can_read(const struct policy *policy, const char *path);

/* Makes `to` a symlink to `from`, if that exists and `to` does not. */
void caches_link(const struct policy *policy, const char *from, const char *to);
/* For a file that its tool rewrites. Returns whether it made the copy. */
bool caches_copy(const struct policy *policy, const char *from, const char *to);
/* Makes an empty file, if nothing has that name. */
void caches_touch(const char *path);

/* A stamp is a line of text, which says what has been linked. */
bool caches_has_stamp(const char *path, const char *text);
void caches_set_stamp(const char *path, const char *text);

/* gradle.c: links installed distributions and JDKs, from one Gradle home into another. */
void caches_link_gradle(const struct policy *policy, const char *from, const char *to);

/* lockfiles.c: these link what the project's lockfile names, from one cache directory into another. */
void caches_link_npm(const struct policy *policy, const char *from, const char *to);
void caches_link_cargo(const struct policy *policy, const char *from, const char *to);
/* For stamps: when the file was last modified, or 0. */
uint64_t caches_changed_ns(int dir_fd, const char *path);
