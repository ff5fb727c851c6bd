#include "io/results/journal.h"

#include "io/results/piece_record.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// Comes before the provenance, and before each piece. It is written after what it describes.
typedef struct {
    int64_t first, count; // the piece's place and its variants
    int64_t size, refers;
    uint64_t digest, own_digest;
} heading;

typedef struct {
    long first;
    tb_record record;
} entry;

struct tb_journal {
    tb_output *output;
    const char *path, *draft, *redraft;
    int descriptor, old_draft;
    bool locked, redrafting;
    uint64_t seed; // the provenance's digest, which ties every record to it
    int64_t end;
    TB_ARRAY(entry) earlier; // in the order of their pieces
    long earlier_variants, last_in_draft;
    int error;

    // Waiting for the disk is left to a thread of its own, so that it never holds up the workers.
    pthread_t syncer;
    pthread_mutex_t lock;
    pthread_cond_t closing;
    bool syncing, closed;
    atomic_bool dirty;
    atomic_int sync_error;
    tb_arena arena;
};

static const char *beside(tb_arena *arena, const char *output_path, const char *ending) {
    enum { LONGEST_NAME = 200 };
    const char *name = tb_base_name(output_path);
    int folder = (int)(name - output_path);
    if (strlen(name) > LONGEST_NAME)
        name = tb_format(arena, "%016llx", (unsigned long long)tb_record_digest(name, strlen(name), 0));
    return tb_format(arena, "%.*s.%s.%s", folder, output_path, name, ending);
}

bool tb_was_interrupted(const char *output_path, double *draft_bytes) {
    tb_arena arena = {0};
    struct stat status;
    *draft_bytes = lstat(beside(&arena, output_path, "draft"), &status) == 0 ? (double)status.st_size : 0;
    bool found = lstat(beside(&arena, output_path, "journal"), &status) == 0;
    tb_arena_free(&arena);
    return found;
}

// The run that held the lock may have removed the file just before we took it; then we try again.
static bool take_lock(tb_journal *j, tb_problems *problems) {
    for (;; close(j->descriptor)) {
        struct stat opened, named;
        j->descriptor = open(j->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (j->descriptor < 0 || fstat(j->descriptor, &opened) != 0)
            return tb_system_error(problems, "cannot write '%s': %s", j->path, strerror(errno));
        j->locked = flock(j->descriptor, LOCK_EX | LOCK_NB) == 0;
        if (!j->locked && errno == EWOULDBLOCK)
            return tb_error(problems, TB_NOWHERE,
                            "another run is writing '%s'; wait for it, or choose another name with -o "
                            "(for shards, one with {shard} in it)",
                            j->output->path);
        if (lstat(j->path, &named) == 0 && named.st_ino == opened.st_ino)
            return true;
    }
}

static uint64_t digest_of(const heading *h, uint64_t seed) {
    return tb_record_digest(h, offsetof(heading, own_digest), seed);
}

static bool read_heading(const tb_journal *j, int64_t at, int64_t file_size, heading *h) {
    return tb_read_at(j->descriptor, h, sizeof *h, at) && h->own_digest == digest_of(h, j->seed) &&
           h->size > 0 && h->size <= file_size - at - (int64_t)sizeof *h;
}

static int write_heading(tb_journal *j, heading h) {
    h.own_digest = digest_of(&h, j->seed);
    int error = tb_write_at(j->descriptor, &h, sizeof h, j->end);
    j->end += (int64_t)sizeof h + h.size;
    j->dirty = true;
    return error;
}

#define FIELDS(p)                                                                                            \
    { &(p).version, &(p).engine, &(p).variants, &(p).shard, &(p).inputs, &(p).scene }

// Returns false if the run ended before it was written.
static bool read_provenance(tb_journal *j, int64_t file_size, tb_provenance *provenance) {
    heading h;
    if (!read_heading(j, 0, file_size, &h))
        return false;
    char *text = tb_arena_take(&j->arena, (size_t)h.size + 1, 1), *end = text + h.size;
    if (!tb_read_at(j->descriptor, text, (size_t)h.size, sizeof h) ||
        tb_record_digest(text, (size_t)h.size, 0) != h.digest)
        return false;
    const char **fields[] = FIELDS(*provenance);
    for (int i = 0; i < TB_COUNT(fields); i++) {
        *fields[i] = text;
        text += text < end ? strlen(text) + (text + strlen(text) < end) : 0;
    }
    j->seed = h.digest;
    j->end = (int64_t)sizeof h + h.size;
    return true;
}

static int write_provenance(tb_journal *j, tb_provenance provenance) {
    const char **fields[] = FIELDS(provenance);
    tb_text text = {0};
    for (int i = 0; i < TB_COUNT(fields); i++)
        tb_append(&text, *fields[i], strlen(*fields[i]) + 1);
    heading h = {.size = text.count, .digest = tb_record_digest(text.items, (size_t)text.count, 0)};
    int error = tb_write_at(j->descriptor, text.items, (size_t)text.count, sizeof h);
    error = error ? error : write_heading(j, h);
    j->seed = h.digest;
    free(text.items);
    return error;
}

static int compare_entries(const void *first, const void *second) {
    const entry *a = first, *b = second;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first)
                                : (a->record.start > b->record.start) - (a->record.start < b->record.start);
}

static void read_entries(tb_journal *j, int64_t file_size) {
    for (heading h; read_heading(j, j->end, file_size, &h); j->end += (int64_t)sizeof h + h.size) {
        TB_PUSH(j->earlier, (entry){h.first, {j->end + (int64_t)sizeof h, h.size, h.digest, h.refers}});
        j->earlier_variants += h.count;
        j->last_in_draft = h.refers && h.first > j->last_in_draft ? h.first : j->last_in_draft;
    }
    if (j->earlier.count)
        qsort(j->earlier.items, (size_t)j->earlier.count, sizeof(entry), compare_entries);
}

// A piece's chunks may still be on their way to the draft when its record is synced, so one more round
// follows.
static void *sync_each_second(void *context) {
    tb_journal *j = context;
    pthread_mutex_lock(&j->lock);
    for (bool first = true, dirty = false; !j->closed; first = false) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec++;
        pthread_cond_timedwait(&j->closing, &j->lock, &until);
        bool was_dirty = dirty;
        dirty = atomic_exchange(&j->dirty, false);
        if (j->closed || !(dirty || was_dirty))
            continue;
        if ((fdatasync(j->output->descriptor) != 0 || fdatasync(j->descriptor) != 0) && errno != EINVAL)
            j->sync_error = errno;
        if (first)
            tb_sync_folder(j->output->folder);
    }
    pthread_mutex_unlock(&j->lock);
    return NULL;
}

// Where there are no locks, two runs could meet: each then keeps its file under a name of its own, and the
// journal holds the chunks too.
static int begin_writing(tb_journal *j, const tb_provenance *provenance) {
    int error = ftruncate(j->descriptor, j->end) == 0 ? 0 : errno;
    j->redrafting = j->locked && j->last_in_draft >= 0;
    if (j->last_in_draft >= 0)
        j->old_draft = open(j->draft, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (!error && j->locked) {
        unlink(j->redraft);
        error = tb_output_move(j->output, j->redrafting ? j->redraft : j->draft);
    }
    if (!error && !j->end)
        error = write_provenance(j, *provenance);
    j->syncing = !error && pthread_create(&j->syncer, NULL, sync_each_second, j) == 0;
    return error;
}

static void release(tb_journal *j) {
    if (j->descriptor >= 0)
        close(j->descriptor);
    if (j->old_draft >= 0)
        close(j->old_draft);
    free(j->earlier.items);
    tb_arena_free(&j->arena);
    free(j);
}

tb_journal *tb_journal_open(tb_output *output, const tb_provenance *provenance, bool resume,
                            tb_problems *problems) {
    tb_journal *j = tb_allocate(1, sizeof *j);
    *j = (tb_journal){.output = output,
                      .path = beside(&output->arena, output->path, "journal"),
                      .draft = beside(&output->arena, output->path, "draft"),
                      .redraft = beside(&output->arena, output->path, "redraft"),
                      .old_draft = -1,
                      .last_in_draft = -1,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .closing = PTHREAD_COND_INITIALIZER};
    bool ready = take_lock(j, problems);
    int64_t size = ready ? lseek(j->descriptor, 0, SEEK_END) : 0;
    tb_provenance old;
    if (ready && resume && read_provenance(j, size, &old)) {
        const char *difference = tb_provenance_difference(&j->arena, &old, provenance);
        if (difference)
            ready =
                tb_error(problems, TB_NOWHERE,
                         "cannot resume '%s', because its inputs have changed: %s; undo that, or leave out "
                         "--resume to start again",
                         output->path, difference);
        read_entries(j, size);
    } else if (ready && !resume && size > 0) {
        tb_report(problems, TB_NOTE, TB_NOWHERE, "starting again, in place of an interrupted run at '%s'",
                  output->path);
    }
    int error = ready ? begin_writing(j, provenance) : 0;
    if (error) {
        tb_system_error(problems, "cannot write '%s': %s", output->path, strerror(error));
        if (output->temporary == j->draft) // which must go while we hold the lock
            unlink(j->draft);
        if (output->temporary == j->draft || output->temporary == j->redraft)
            output->temporary = NULL;
    }
    if (ready && !error)
        return j;
    release(j);
    return NULL;
}

long tb_journal_variants(const tb_journal *j) {
    return j->earlier_variants;
}

bool tb_journal_recall(const tb_journal *j, tb_piece *piece) {
    int low = 0, high = j->earlier.count; // ends after the piece's latest record
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (j->earlier.items[middle].first <= piece->first)
            low = middle + 1;
        else
            high = middle;
    }
    piece->journaled =
        low > 0 && j->earlier.items[low - 1].first == piece->first &&
        tb_read_record(j->descriptor, j->old_draft, &j->earlier.items[low - 1].record, j->seed, piece);
    return piece->journaled;
}

void tb_journal_set_aside(tb_journal *j, tb_piece *piece) {
    if (piece->journaled || j->error)
        return;
    tb_record record = {.start = j->end + (int64_t)sizeof(heading), .digest = j->seed};
    j->error = tb_write_record(j->descriptor, &record, piece);
    if (!j->error)
        j->error = write_heading(
            j, (heading){piece->first, piece->count, record.size, record.refers, record.digest, 0});
    piece->journaled = true;
}

// The writer puts the same chunks in the same places, so the earlier records hold for the new draft too.
static int replace_draft(tb_journal *j) {
    j->redrafting = false;
    int error = fdatasync(j->output->descriptor) == 0 || errno == EINVAL ? tb_output_move(j->output, j->draft)
                                                                         : errno;
    // Other threads may still read the descriptor, so it is pointed at the new draft, which frees the old
    // one.
    if (!error && j->old_draft >= 0)
        dup2(j->output->descriptor, j->old_draft);
    return error;
}

bool tb_journal_drops_draft_at(const tb_journal *j, const tb_piece *piece) {
    return j->redrafting && piece->first >= j->last_in_draft;
}

int tb_journal_add(tb_journal *j, tb_piece *piece) {
    if (!j->locked)
        piece->places.count = 0;
    tb_journal_set_aside(j, piece);
    if (!j->error && tb_journal_drops_draft_at(j, piece))
        j->error = replace_draft(j);
    return j->error ? j->error : j->sync_error;
}

int tb_journal_settle(tb_journal *j) {
    if (j->syncing) {
        pthread_mutex_lock(&j->lock);
        j->closed = true;
        pthread_cond_signal(&j->closing);
        pthread_mutex_unlock(&j->lock);
        pthread_join(j->syncer, NULL);
    }
    j->syncing = false;
    return j->sync_error;
}

void tb_journal_close(tb_journal *j, bool keep) {
    tb_journal_settle(j);
    if (j->locked) { // the names are ours only while we hold the lock
        unlink(j->redraft);
        if (!keep)
            unlink(j->draft);
        j->output->temporary = NULL;
    }
    if (keep)
        fdatasync(j->descriptor);
    else
        unlink(j->path);
    release(j);
}
