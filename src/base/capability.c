/* The capabilities that a command has. */
#include "base/capability.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Without these root could not unpack an archive, or write in a checkout that another user owns. */
#define ROOT_KEEPS (1U << CAP_CHOWN | 1U << CAP_DAC_OVERRIDE | 1U << CAP_FOWNER)

int capability_reduce(bool with_bounding_set)
{
    struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
    uint32_t kept = geteuid() == 0 ? ROOT_KEEPS : 0;

    if (syscall(SYS_capget, &header, sets) < 0)
        return -1;
    with_bounding_set &= kept && sets[0].effective & 1U << CAP_SETPCAP;
    for (unsigned capability = 0; with_bounding_set; capability++) {
        if (capability < 32 && kept & 1U << capability)
            continue;
        if (prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) < 0) {
            if (errno != EINVAL)
                return -1;
            break;
        }
    }
    kept &= sets[0].permitted;
    memset(sets, 0, sizeof sets);
    sets[0].effective = sets[0].permitted = kept;
    return (int)syscall(SYS_capset, &header, sets);
}
