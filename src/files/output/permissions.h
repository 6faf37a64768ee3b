/* Narrows permissions for a file that cannot keep its group.
 *
 * The new group's members may have been anybody, and the old group's members become "others". So
 * the group and the others each get only what all of those people had. */
#pragma once

#include <sys/types.h>

#include "core/base.h"

mode_t mode_for_another_group(mode_t mode);
/* Rewrites the value of system.posix_acl_access. False if it is of an unknown kind. */
bool acl_for_another_group(uint8_t *acl, size_t size);
