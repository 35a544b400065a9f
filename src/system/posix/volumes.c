/* What a file's mount allows. */
#include <sys/statvfs.h>

#include "system/system.h"

bool system_is_mounted_read_only(const char *path)
{
    struct statvfs volume;
    return statvfs(path, &volume) == 0 && volume.f_flag & ST_RDONLY;
}
