/* Switches between stacks. swapcontext makes a system call each time and is 40 times slower, so it
 * only serves where there is no switch of our own. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __x86_64__

struct Fiber {
    void **stack_pointer;
};

extern "C" void fiber_switch(Fiber *from, Fiber *to);

/* Leaves by a jump: a return to another stack would be mispredicted every time. */
asm(R"(
    .pushsection .text
    fiber_switch:
        push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15
        mov %rsp, (%rdi)
        mov (%rsi), %rsp
        pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx
        pop %rcx
        jmp *%rcx
    .popsection
)");

inline void fiber_create(Fiber *fiber, uint8_t *stack, size_t size, void (*entry)())
{
    constexpr int SAVED_REGISTERS = 6;
    void **resume_address = reinterpret_cast<void **>(stack + size) - 2;
    *resume_address = reinterpret_cast<void *>(entry);
    fiber->stack_pointer = resume_address - SAVED_REGISTERS;
}

#else

#include <ucontext.h>

using Fiber = ucontext_t;

inline void fiber_switch(Fiber *from, Fiber *to)
{
    swapcontext(from, to);
}

inline void fiber_create(Fiber *fiber, uint8_t *stack, size_t size, void (*entry)())
{
    getcontext(fiber);
    fiber->uc_stack.ss_sp = stack;
    fiber->uc_stack.ss_size = size;
    makecontext(fiber, entry, 0);
}

#endif
