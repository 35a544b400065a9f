/* What a policy has for package and build caches, besides its rules. */
#pragma once

enum caches_setting { CACHES_DEFAULT, CACHES_PRIVATE, CACHES_SHARED, CACHES_OFF };

struct caches {
    const char *own;       /* The directory that the command's tools are sent to, or NULL. */
    const char *inherited; /* In a checkout, the workspace's, which they may read; or NULL. */
};
