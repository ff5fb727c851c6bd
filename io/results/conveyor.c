#define _GNU_SOURCE // NOLINT: for O_DIRECT
#include "io/results/conveyor.h"

#include "io/results/piece_record.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { PAGE = 64 << 10 /* the largest of any system */, LOAD_BYTES = 2 << 20, LOADS = 6 };

typedef struct {
    unsigned char *bytes;
    int64_t offset; // a multiple of PAGE
    size_t size;
} load;

struct tb_conveyor {
    int descriptor;
    int64_t size;
    atomic_int error;
    bool tried, running, stopping;
    bool unsent; // the open load has something that the file lacks
    unsigned char *memory;
    load loads[LOADS];  // a ring
    long sent, written; // loads so far; the next is open for writing
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t moved;
};

static int note(tb_conveyor *c, int error) {
    atomic_compare_exchange_strong(&c->error, &(int){0}, error);
    return c->error;
}

static bool set_direct(const tb_conveyor *c, bool direct) {
#ifdef O_DIRECT
    int flags = fcntl(c->descriptor, F_GETFL);
    return fcntl(c->descriptor, F_SETFL, direct ? flags | O_DIRECT : flags & ~O_DIRECT) == 0;
#else
    (void)c;
    return !direct;
#endif
}

// Nothing else uses the descriptor meanwhile. A plain write has the last word, since some file systems refuse
// a direct one only when it comes, and there may be room for the load but not for its padding.
static int write_load(const tb_conveyor *c, const load *l) {
    size_t size = (l->size + PAGE - 1) / PAGE * PAGE;
    memset(l->bytes + l->size, 0, size - l->size);
    bool written = set_direct(c, true) && !tb_write_at(c->descriptor, l->bytes, size, l->offset);
    set_direct(c, false);
    return written ? 0 : tb_write_at(c->descriptor, l->bytes, l->size, l->offset);
}

static void *carry(void *context) {
    tb_conveyor *c = context;
    pthread_mutex_lock(&c->lock);
    while (!c->stopping) {
        if (c->written == c->sent) {
            pthread_cond_wait(&c->moved, &c->lock);
            continue;
        }
        pthread_mutex_unlock(&c->lock);
        note(c, write_load(c, &c->loads[c->written % LOADS]));
        pthread_mutex_lock(&c->lock);
        c->written++;
        pthread_cond_broadcast(&c->moved);
    }
    pthread_mutex_unlock(&c->lock);
    return NULL;
}

static void wait_for_loads(tb_conveyor *c, long most_under_way) {
    pthread_mutex_lock(&c->lock);
    while (c->sent - c->written > most_under_way)
        pthread_cond_wait(&c->moved, &c->lock);
    pthread_mutex_unlock(&c->lock);
}

static load *open_load(tb_conveyor *c) {
    return &c->loads[c->sent % LOADS];
}

// A page that is only begun goes with this load, and again with the next.
int tb_conveyor_send(tb_conveyor *c) {
    if (!c->unsent)
        return c->error;
    wait_for_loads(c, LOADS - 2);
    load *full = open_load(c), *next = &c->loads[(c->sent + 1) % LOADS];
    next->size = full->size % PAGE;
    next->offset = full->offset + (int64_t)(full->size - next->size);
    memcpy(next->bytes, full->bytes + full->size - next->size, next->size);
    c->unsent = false;
    pthread_mutex_lock(&c->lock);
    c->sent++;
    pthread_cond_broadcast(&c->moved);
    pthread_mutex_unlock(&c->lock);
    return c->error;
}

int tb_conveyor_flush(tb_conveyor *c) {
    tb_conveyor_send(c);
    wait_for_loads(c, 0);
    return c->error;
}

tb_conveyor *tb_conveyor_open(const char *path, int flags) {
    int descriptor = open(path, flags | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return NULL;
    tb_conveyor *c = tb_allocate(1, sizeof *c);
    *c = (tb_conveyor){.descriptor = descriptor,
                       .size = lseek(descriptor, 0, SEEK_END),
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .moved = PTHREAD_COND_INITIALIZER};
    return c;
}

void tb_conveyor_start(tb_conveyor *c) {
    if (c->tried)
        return;
    c->tried = true;
    if (!set_direct(c, true) || !set_direct(c, false) ||
        !(c->memory = aligned_alloc(PAGE, (size_t)LOADS * LOAD_BYTES)))
        return;
    for (size_t i = 0; i < LOADS; i++)
        c->loads[i].bytes = c->memory + i * LOAD_BYTES;
    load *first = open_load(c);
    first->size = (size_t)(c->size % PAGE);
    first->offset = c->size - (int64_t)first->size;
    c->running = tb_read_at(c->descriptor, first->bytes, first->size, first->offset) &&
                 pthread_create(&c->thread, NULL, carry, c) == 0;
}

int64_t tb_conveyor_size(const tb_conveyor *c) {
    return c->size;
}

static size_t at_most(size_t size, int64_t room) {
    return room < 0 ? 0 : (size_t)room < size ? (size_t)room : size;
}

// Only the disk will read the copy, so where the processor can, it does not fetch or keep that memory.
static void copy_out(unsigned char *to, const unsigned char *from, size_t size) {
    size_t done = 0;
#ifdef __SSE2__
    done = at_most(size, (int64_t)(-(uintptr_t)to % sizeof(__m128i)));
    memcpy(to, from, done);
    for (; size - done >= sizeof(__m128i); done += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + done), _mm_loadu_si128((const __m128i *)(from + done)));
    _mm_sfence();
#endif
    memcpy(to + done, from + done, size - done);
}

// From the open load's start on. A gap before `offset` is filled with zeros.
static void gather(tb_conveyor *c, const unsigned char *bytes, size_t size, int64_t offset) {
    while (size) {
        load *l = open_load(c);
        size_t at = at_most(LOAD_BYTES, offset - l->offset), part = at_most(size, LOAD_BYTES - (int64_t)at);
        if (at > l->size)
            memset(l->bytes + l->size, 0, at - l->size);
        copy_out(l->bytes + at, bytes, part);
        l->size = at + part > l->size ? at + part : l->size;
        c->unsent = true;
        if (l->size == LOAD_BYTES)
            tb_conveyor_send(c);
        bytes += part, size -= part, offset += (int64_t)part;
    }
}

int tb_conveyor_write(tb_conveyor *c, const void *bytes, size_t size, int64_t offset) {
    size_t plain = c->running ? at_most(size, open_load(c)->offset - offset) : size;
    if (plain) {
        wait_for_loads(c, 0);
        note(c, tb_write_at(c->descriptor, bytes, plain, offset));
    }
    gather(c, (const unsigned char *)bytes + plain, size - plain, offset + (int64_t)plain);
    c->size = offset + (int64_t)size > c->size ? offset + (int64_t)size : c->size;
    return c->error;
}

int tb_conveyor_read(tb_conveyor *c, void *bytes, size_t size, int64_t offset) {
    size_t present = at_most(size, c->size - offset);
    tb_conveyor_flush(c);
    memset((unsigned char *)bytes + present, 0, size - present);
    return note(c, tb_read_at(c->descriptor, bytes, present, offset) ? 0 : EIO);
}

int tb_conveyor_stop(tb_conveyor *c) {
    if (!c->running)
        return c->error;
    tb_conveyor_flush(c);
    pthread_mutex_lock(&c->lock);
    c->stopping = true;
    pthread_cond_broadcast(&c->moved);
    pthread_mutex_unlock(&c->lock);
    pthread_join(c->thread, NULL);
    c->running = false;
    return c->error ? c->error : note(c, ftruncate(c->descriptor, c->size) == 0 ? 0 : errno);
}

int tb_conveyor_resize(tb_conveyor *c, int64_t size) {
    if (tb_conveyor_stop(c) || size == c->size)
        return c->error;
    c->size = size;
    return note(c, ftruncate(c->descriptor, size) == 0 ? 0 : errno);
}

int tb_conveyor_close(tb_conveyor *c) {
    tb_conveyor_stop(c);
    int error = note(c, close(c->descriptor) == 0 ? 0 : errno);
    free(c->memory);
    free(c);
    return error;
}
