// The clock by which work that threads share is told from serial work.
#ifndef TB_IO_SCENE_THREAD_TIME_H
#define TB_IO_SCENE_THREAD_TIME_H

#include <time.h>

// The calling thread's CPU time.
static inline double tb_thread_seconds(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif
