/* Devices that the user allows. */
#include "config/access/access.h"

#include "config/builder.h"

int devices_add(struct builder *builder)
{
    return builder->settings->allow_devices.count
               ? error_set(builder->err, CORDON_E_UNSUPPORTED, "--allow-device is not built yet; leave it out")
               : 0;
}
