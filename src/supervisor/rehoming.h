/* An overlay cannot rename a directory of its lower layer, and answers EXDEV. The deputy moves such a one file by file.
 */
#pragma once

#include "supervisor/place.h"

/* Renames as renameat2() would. Nothing is protected beneath either place. */
long rehoming_rename(struct call *call, const struct place *from, const struct place *to, unsigned flags);
