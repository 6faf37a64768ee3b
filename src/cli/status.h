#pragma once

/* The program's exit statuses. STATUS_FATAL outranks STATUS_FAILED, which outranks STATUS_DIFFERS.
 */
typedef enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_FATAL = 3,
    STATUS_DIFFERS = 4,
    STATUS_SIGNAL_BASE = 128, /* plus the signal, as shells report it */
} Status;
