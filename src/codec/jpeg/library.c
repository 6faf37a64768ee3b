#include "codec/jpeg/library.h"

_Noreturn void jpeg_trap_escape(JpegTrap *trap)
{
    longjmp(trap->escape, 1);
}

static void on_error(j_common_ptr object)
{
    JpegTrap *trap = (JpegTrap *)object->err;
    if (trap->manager.msg_code == JERR_OUT_OF_MEMORY) {
        error_out_of_memory(trap->err);
    } else {
        char message[JMSG_LENGTH_MAX];
        trap->manager.format_message(object, message);
        error_set(trap->err, trap->kind, "%s: %s", trap->context, message);
    }
    jpeg_trap_escape(trap);
}

static void ignore_message(j_common_ptr object, int level)
{
    (void)object;
    (void)level;
}

struct jpeg_error_mgr *jpeg_trap_init(JpegTrap *trap, ErrorKind kind, const char *context)
{
    jpeg_std_error(&trap->manager);
    trap->manager.error_exit = on_error;
    trap->manager.emit_message = ignore_message;
    trap->kind = kind;
    trap->context = context;
    return &trap->manager;
}
