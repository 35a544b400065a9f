/* Package and build caches. */
#pragma once

struct builder;

/* After every other rule. */
int caches_add(struct builder *builder);
