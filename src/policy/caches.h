/* What a policy has for package and build caches, besides its rules. */
#pragma once

enum caches_setting { CACHES_DEFAULT, CACHES_PRIVATE, CACHES_SHARED, CACHES_OFF };

struct caches {
    enum caches_setting setting;
};
