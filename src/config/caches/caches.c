/* Package and build caches. */
#include "config/caches/caches.h"

#include "config/builder.h"

int caches_add(struct builder *builder)
{
    builder->policy->caches.setting = builder->settings->caches;
    return 0;
}
