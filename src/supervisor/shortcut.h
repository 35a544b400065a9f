/*
 * Most trapped calls are in a directory where the kernel allows everything, and come in runs. Remembering such
 * directories for a moment settles a call with one stat(). It only ever leads to REPLY_CONTINUE, so it enforces
 * nothing.
 */
#pragma once

#include "supervisor/place.h"

/* Whether the entry that `text` names is in such a directory. With `follows`, it must be no symlink either. */
bool shortcut_applies(struct call *call, int dir_fd, const char *text, bool follows);

/* For a place whose entry the kernel can change. */
void shortcut_learn(struct supervisor *supervisor, const struct place *place);
/* Due when the deputy makes or moves a directory. */
void shortcut_forget(struct supervisor *supervisor);
