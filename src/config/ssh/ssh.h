/* What ssh needs in a sandbox. */
#pragma once

struct builder;

/* After every other rule. */
int ssh_add(struct builder *builder);
