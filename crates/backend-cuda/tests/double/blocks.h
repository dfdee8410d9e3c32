// Runs a grid on the calling thread, a block at a time. Each thread of a block is a fiber that runs
// until it meets a barrier. The caller sees to it that only one grid runs at once.
#pragma once

// The checked longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE

#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <deque>
#include <memory>

#include "image.h"

namespace blocks {

constexpr size_t stack_bytes = 32 << 10;

struct Fiber {
    jmp_buf resume;
    bool finished;
    char *stack;
};

// Never freed, so that a grid can run while the process exits.
inline std::deque<Fiber> &fibers = *new std::deque<Fiber>;
inline Fiber *current;
inline jmp_buf scheduler;
inline const KernelInfo *kernel;
inline void *const *parameters;

// `swapcontext` would make a system call at every switch, so it only starts a fiber.
inline void yield() {
    if (!_setjmp(current->resume)) _longjmp(scheduler, 1);
}

[[noreturn]] inline void serve() {
    for (;;) {
        current->finished = true;
        yield();
        current->finished = false;
        kernel->run(parameters);
    }
}

[[gnu::noinline]] inline void add_fiber() {
    current = &fibers.emplace_back();
    current->stack = new char[stack_bytes];
    ucontext_t start;
    getcontext(&start);
    start.uc_stack.ss_sp = current->stack;
    start.uc_stack.ss_size = stack_bytes;
    makecontext(&start, serve, 0);
    if (!_setjmp(scheduler)) setcontext(&start);
}

// Runs a thread to its next barrier or its end, and says whether that was its end.
[[gnu::noinline]] inline bool step(unsigned thread) {
    current = &fibers[thread];
    kernel->place->thread = thread;
    if (!_setjmp(scheduler)) _longjmp(current->resume, 1);
    return current->finished;
}

// False if only some threads of a block reached a barrier.
inline bool run(const KernelInfo &info, unsigned grid, unsigned threads, void *const *values) {
    while (fibers.size() < threads) add_fiber();
    kernel = &info;
    parameters = values;
    info.place->barrier = yield;
    for (unsigned block = 0; block < grid; block++) {
        info.place->block = block;
        std::fill(info.shared_start, info.shared_end, '\xa5');
        // The order changes with each block and each barrier, so that a missing barrier shows.
        for (unsigned phase = block, finished = 0; finished < threads; phase++) {
            for (unsigned i = 0; i < threads; i++) finished += step(phase % 2 ? threads - 1 - i : i);
            if (finished != 0 && finished != threads) {
                fibers.clear();
                return false;
            }
        }
    }
    return true;
}

}  // namespace blocks
