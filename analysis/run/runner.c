#include "analysis/run/runner.h"

#include "analysis/run/gang.h"
#include "analysis/run/worker.h"
#include "io/scene/thread_time.h"

#include <omp.h>
#include <pthread.h>

// Piece number n is filled in place n % size of a ring. A worker that gets a whole ring ahead of the piece
// that is due waits, which bounds the memory. Whoever finishes the piece that is due hands over all that
// are ready, so no thread is set aside for writing.
typedef struct {
    const tb_run *run;
    pthread_mutex_t lock;
    pthread_cond_t moved;
    long pieces, next_to_fill, next_to_take;
    int ring_size;
    tb_piece **ring;  // NULL where the piece is not finished
    double *finished; // when each was, in seconds
    double next_look; // for pieces to set aside
    TB_ARRAY(tb_piece *) spare;
    bool taking, stopped;
    double done;
    double shared_seconds;
} schedule;

// The calling thread's CPU time, if the run is timed.
static double thread_seconds(const schedule *s) {
    return s->run->shared_seconds ? tb_thread_seconds() : 0;
}

static void count_as_shared(schedule *s, double seconds) {
#pragma omp atomic
    s->shared_seconds += seconds;
}

static long count_pieces(const tb_layout *layout) {
    return (layout->variants + layout->piece_size - 1) / layout->piece_size;
}

static int least(int a, int b) {
    return a < b ? a : b;
}

// A gang spins, so it is never given more threads than there are cores.
tb_staffing tb_plan_staffing(const tb_layout *layout, int threads) {
    enum { BODIES_FOR_A_THREAD = 128 };
    long pieces = count_pieces(layout);
    int workers = pieces == 0 ? 1 : pieces < threads ? (int)pieces : threads;
    int gang = least(least(threads, omp_get_num_procs()) / workers,
                     least(layout->scene->extent.bodies / BODIES_FOR_A_THREAD, TB_LARGEST_TEAM));
    return (tb_staffing){workers, gang > 1 ? gang : 1};
}

// This and the next are called with the lock held.
static void hand_over(schedule *s) {
    for (tb_piece *piece = NULL;
         !s->taking && !s->stopped && (piece = s->ring[s->next_to_take % s->ring_size]);) {
        s->taking = true;
        pthread_mutex_unlock(&s->lock);
        bool taken = s->run->take(s->run->context, piece);
        pthread_mutex_lock(&s->lock);
        s->taking = false;
        s->stopped = !taken;
        s->ring[s->next_to_take++ % s->ring_size] = NULL;
        TB_PUSH(s->spare, piece);
        pthread_cond_broadcast(&s->moved);
    }
}

static void set_aside_waiting(schedule *s) {
    double now = omp_get_wtime();
    if (s->taking || now < s->next_look)
        return;
    s->next_look = now + 0.25;
    s->taking = true;
    for (int i = 0; i < s->ring_size; i++) {
        tb_piece *piece = s->ring[i];
        if (!piece || now - s->finished[i] < 0.75)
            continue;
        s->finished[i] = INFINITY;
        pthread_mutex_unlock(&s->lock);
        s->run->set_aside(s->run->context, piece);
        pthread_mutex_lock(&s->lock);
    }
    s->taking = false;
    hand_over(s);
}

static bool report(void *context, double variants) {
    schedule *s = context;
    double started = thread_seconds(s);
    pthread_mutex_lock(&s->lock);
    s->done += variants;
    if (s->run->progress)
        s->run->progress(s->run->context, s->done);
    if (s->run->set_aside)
        set_aside_waiting(s);
    bool going = !s->stopped;
    pthread_mutex_unlock(&s->lock);
    count_as_shared(s, started - thread_seconds(s));
    return going;
}

// The next piece to fill, with its variants set. NULL when there is none.
static tb_piece *claim(schedule *s) {
    const tb_layout *layout = s->run->layout;
    pthread_mutex_lock(&s->lock);
    while (!s->stopped && s->next_to_fill < s->pieces && s->next_to_fill >= s->next_to_take + s->ring_size)
        pthread_cond_wait(&s->moved, &s->lock);
    long number = s->stopped || s->next_to_fill == s->pieces ? -1 : s->next_to_fill++;
    tb_piece *piece = number >= 0 && s->spare.count ? s->spare.items[--s->spare.count] : NULL;
    pthread_mutex_unlock(&s->lock);
    if (number < 0)
        return NULL;
    piece = piece ? piece : tb_piece_create(layout, s->run->spool_folder);
    long first = number * layout->piece_size, left = layout->variants - first;
    tb_piece_reset(piece, first, left < layout->piece_size ? (int)left : layout->piece_size);
    for (int i = 0; i < piece->count; i++)
        piece->variants[i] = tb_selected_variant(s->run->selection, first + i);
    return piece;
}

static void deliver(schedule *s, tb_piece *piece) {
    long place = piece->first / s->run->layout->piece_size % s->ring_size;
    pthread_mutex_lock(&s->lock);
    s->ring[place] = piece;
    s->finished[place] = omp_get_wtime();
    hand_over(s);
    pthread_mutex_unlock(&s->lock);
}

static bool recall(schedule *s, tb_piece *piece) {
    if (!s->run->recall)
        return false;
    if (!s->run->recall(s->run->context, piece)) {
        tb_piece_reset(piece, piece->first, piece->count);
        return false;
    }
    report(s, piece->count);
    return true;
}

static bool fill(schedule *s, tb_worker *worker, tb_piece *piece) {
    double started = thread_seconds(s);
    bool filled = recall(s, piece) || tb_simulate_piece(worker, piece);
    count_as_shared(s, thread_seconds(s) - started);
    return filled;
}

static void serve(schedule *s, tb_team *gang, int member) {
    double started = thread_seconds(s);
    tb_gang_serve(gang, member);
    count_as_shared(s, thread_seconds(s) - started);
}

static void work(schedule *s, tb_team *gang) {
    tb_worker *worker = tb_worker_create(s->run->layout, s->run->engine, gang, report, s);
    for (tb_piece *piece = NULL; (piece = claim(s));)
        if (fill(s, worker, piece))
            deliver(s, piece);
        else
            tb_piece_free(piece);
    tb_worker_free(worker);
    tb_gang_dismiss(gang);
}

static void staff(schedule *s, tb_staffing plan) {
    tb_team **gangs = (tb_team **)tb_allocate((size_t)plan.workers, sizeof *gangs);
    for (int i = 0; plan.gang > 1 && i < plan.workers; i++)
        gangs[i] = tb_gang_create(plan.gang);
#pragma omp parallel num_threads(plan.workers *plan.gang)
    {
        int worker = omp_get_thread_num() % plan.workers, member = omp_get_thread_num() / plan.workers;
        if (member == 0)
            work(s, gangs[worker]);
        else
            serve(s, gangs[worker], member);
    }
    for (int i = 0; i < plan.workers; i++)
        tb_gang_free(gangs[i]);
    free((void *)gangs);
}

bool tb_run_sweep(const tb_run *run) {
    tb_staffing plan = tb_plan_staffing(run->layout, run->threads);
    schedule s = {.run = run,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .moved = PTHREAD_COND_INITIALIZER,
                  .pieces = count_pieces(run->layout),
                  .ring_size = 2 * plan.workers + 1};
    s.ring = tb_allocate((size_t)s.ring_size, sizeof(tb_piece *));
    s.finished = tb_allocate((size_t)s.ring_size, sizeof(double));
    staff(&s, plan);
    if (run->shared_seconds)
        *run->shared_seconds = s.shared_seconds;
    for (int i = 0; i < s.ring_size; i++)
        tb_piece_free(s.ring[i]);
    for (int i = 0; i < s.spare.count; i++)
        tb_piece_free(s.spare.items[i]);
    free(s.ring);
    free(s.finished);
    free(s.spare.items);
    pthread_cond_destroy(&s.moved);
    pthread_mutex_destroy(&s.lock);
    return !s.stopped;
}
