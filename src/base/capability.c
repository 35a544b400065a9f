/* The capabilities that a command has. */
#include "base/capability.h"

#include <linux/capability.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Without these root could not unpack an archive, or write in a checkout that another user owns. */
#define ROOT_KEEPS (1U << CAP_CHOWN | 1U << CAP_DAC_OVERRIDE | 1U << CAP_FOWNER)

struct capabilities {
    struct __user_cap_header_struct header;
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
};

static int get(struct capabilities *out)
{
    *out = (struct capabilities){ .header.version = _LINUX_CAPABILITY_VERSION_3 };
    return (int)syscall(SYS_capget, &out->header, out->sets);
}

static int set(struct capabilities *capabilities)
{
    return (int)syscall(SYS_capset, &capabilities->header, capabilities->sets);
}

unsigned capability_count(void)
{
    static unsigned count;

    if (!count)
        for (count = CAP_BLOCK_SUSPEND; prctl(PR_CAPBSET_READ, count, 0, 0, 0) >= 0;)
            count++;
    return count;
}

static int reduce_bounding_set(uint32_t kept)
{
    for (unsigned capability = 0; capability < capability_count(); capability++)
        if ((capability >= 32 || !(kept & 1U << capability)) && prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) < 0)
            return -1;
    return 0;
}

int capability_reduce(bool with_bounding_set)
{
    struct capabilities capabilities;
    uint32_t kept = geteuid() == 0 ? ROOT_KEEPS : 0;

    if (get(&capabilities) < 0)
        return -1;
    if (with_bounding_set && kept && capabilities.sets[0].effective & 1U << CAP_SETPCAP &&
        reduce_bounding_set(kept) < 0)
        return -1;
    kept &= capabilities.sets[0].permitted;
    memset(capabilities.sets, 0, sizeof capabilities.sets);
    capabilities.sets[0].effective = capabilities.sets[0].permitted = kept;
    return set(&capabilities);
}

int capability_keep_over_files(void)
{
    struct capabilities capabilities;

    if (get(&capabilities) < 0)
        return -1;
    capabilities.sets[0].inheritable = ROOT_KEEPS;
    if (set(&capabilities) < 0)
        return -1;
    for (unsigned capability = 0; ROOT_KEEPS >> capability; capability++)
        if (ROOT_KEEPS & 1U << capability && prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0) < 0)
            return -1;
    return 0;
}

uint32_t capability_effective(void)
{
    struct capabilities capabilities;
    return get(&capabilities) < 0 ? 0 : capabilities.sets[0].effective;
}

int capability_set_effective(uint32_t wanted)
{
    struct capabilities capabilities;

    if (get(&capabilities) < 0)
        return -1;
    capabilities.sets[0].effective = wanted & capabilities.sets[0].permitted;
    return set(&capabilities);
}
