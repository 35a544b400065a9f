/* What ssh needs in a sandbox. */
#include "config/ssh/ssh.h"

int ssh_add(struct builder *builder)
{
    (void)builder;
    return 0;
}
