// A share takes some microseconds, which is less than waking a thread does. Members therefore spin.
#include "analysis/run/gang.h"

#include "sim/base/memory.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

enum { EMPTY, POSTED, TAKEN, DISMISSED };

typedef struct {
    _Alignas(64) atomic_int state; // a cache line for each
    tb_task *task;
    void *context;
    tb_share share;
} seat;

typedef struct {
    tb_team team;
    long steps;
    bool alone;          // the leader has been quicker by itself
    double started;      // s, the latest step
    double usual, tried; // s: the least that the steps before the trial took, and those in it
    seat seats[TB_LARGEST_TEAM];
} gang;

// A wait that goes on gives the core to other threads, and in the end sleeps.
static void wait_a_little(long *tries) {
    enum { SPINS = 2000, YIELDS = 5000 };
    if (++*tries > SPINS + YIELDS)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    else if (*tries > SPINS)
        sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

static int state_of(seat *s) {
    return atomic_load_explicit(&s->state, memory_order_acquire);
}

// Does the seat's share if there is one that nobody has started. Returns whether it did.
static bool take(seat *s) {
    int posted = POSTED;
    if (state_of(s) != POSTED || !atomic_compare_exchange_strong(&s->state, &posted, TAKEN))
        return false;
    s->task(s->context, s->share);
    atomic_store_explicit(&s->state, EMPTY, memory_order_release);
    return true;
}

static void run(tb_team *team, tb_task *task, void *context, int count, int shares) {
    seat *seats = ((gang *)team)->seats;
    for (int i = 1; i < shares; i++) {
        seats[i].task = task;
        seats[i].context = context;
        seats[i].share = tb_nth_share(count, shares, i);
        atomic_store_explicit(&seats[i].state, POSTED, memory_order_release);
    }
    task(context, tb_nth_share(count, shares, 0));
    for (int i = 1; i < shares; i++)
        take(&seats[i]);
    for (int i = 1; i < shares; i++)
        for (long tries = 0; state_of(&seats[i]) != EMPTY;)
            wait_a_little(&tries);
}

tb_team *tb_gang_create(int size) {
    gang *g = tb_allocate(1, sizeof *g);
    g->team = (tb_team){size, run};
    return &g->team;
}

// Cores that share no cache, or that have other work, can lose more on handing over than they gain. The way
// that is not in use is therefore tried for a few steps in each round.
tb_team *tb_gang_for_step(tb_team *team) {
    enum { ROUND = 48, TRIAL = 3 };
    gang *g = (gang *)team;
    if (!g)
        return NULL;
    double now = omp_get_wtime(), took = now - g->started;
    long place = g->steps++ % ROUND;
    g->started = now;
    if (place == 0)
        g->usual = g->tried = INFINITY;
    else if (place <= TRIAL)
        g->usual = took < g->usual ? took : g->usual;
    else if (place <= 2L * TRIAL)
        g->tried = took < g->tried ? took : g->tried;
    if (place == 2L * TRIAL && g->tried < g->usual)
        g->alone = !g->alone;
    bool trying = place >= TRIAL && place < 2L * TRIAL;
    return g->alone == trying ? team : NULL;
}

void tb_gang_serve(tb_team *team, int number) {
    seat *own = &((gang *)team)->seats[number];
    for (long tries = 0; state_of(own) != DISMISSED;)
        if (take(own))
            tries = 0;
        else
            wait_a_little(&tries);
}

void tb_gang_dismiss(tb_team *team) {
    for (int i = 1; team && i < team->size; i++)
        atomic_store(&((gang *)team)->seats[i].state, DISMISSED);
}

void tb_gang_free(tb_team *team) {
    free(team);
}
