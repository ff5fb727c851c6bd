#include "analysis/verify/matrix.h"

#include "analysis/run/runner.h"
#include "analysis/verify/departure.h"
#include "sim/base/random.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_ALONE = 8 };

// One way of running the witnesses.
typedef struct {
    tb_reference *reference;
    const char *name;
    tb_staging staging;
    const int *order; // of the witnesses
    int count;
    int strays, first_stray; // how many differ, and where in the order the lowest-numbered is
    uint64_t recorded;       // a digest of the samples and rows
    int error;               // of the spool
} pass;

static void compare_piece(pass *p, const tb_piece *piece, int first) {
    for (int member = 0; member < piece->count; member++) {
        int at = first + member;
        const tb_witness *witness = &p->reference->witnesses.items[p->order[at]];
        if (witness->hash == piece->hashes[member] && witness->answers == tb_digest_answers(piece, member))
            continue;
        if (!p->strays++ || p->order[at] < p->order[p->first_stray])
            p->first_stray = at;
    }
    tb_note_work(p->reference, piece->count);
}

// The variants that run together with the one at a place in the order. Returns how many.
static int group_of(const pass *p, int at, long *variants) {
    int count = 0;
    for (int first = at - at % p->staging.size; count < p->staging.size && first + count < p->count; count++)
        variants[count] = p->reference->witnesses.items[p->order[first + count]].variant;
    return count;
}

static void rehearse(pass *p) {
    tb_rehearsal *rehearsal = tb_rehearsal_create(p->reference->request->layout, p->staging);
    long *variants = tb_allocate((size_t)p->staging.size, sizeof *variants);
#pragma omp for schedule(dynamic)
    for (int first = 0; first < p->count; first += p->staging.size) {
        tb_rehearsal_start(rehearsal, variants, group_of(p, first, variants));
        tb_rehearsal_finish(rehearsal);
#pragma omp critical
        compare_piece(p, rehearsal->piece, first);
    }
    free(variants);
    tb_rehearsal_free(rehearsal);
}

static void digest_part(pass *p, tb_piece *piece, tb_spooled part) {
    const void *bytes = tb_spool_read(&piece->spool, part);
    if (bytes)
        p->recorded = XXH3_64bits_withSeed(bytes, part.size, p->recorded);
}

static bool take_piece(void *context, tb_piece *piece) {
    pass *p = context;
    compare_piece(p, piece, (int)piece->first);
    for (int i = 0; i < piece->chunks.count; i++)
        digest_part(p, piece, piece->chunks.items[i]);
    for (int i = 0; i < piece->count * TB_ROW_KINDS; i++) {
        const tb_rows *rows = &piece->rows[i / TB_ROW_KINDS][i % TB_ROW_KINDS];
        for (int part = 0; part < rows->parts.count; part++)
            digest_part(p, piece, rows->parts.items[part]);
        if (rows->latest.count)
            p->recorded = XXH3_64bits_withSeed(rows->latest.items, (size_t)rows->latest.count, p->recorded);
    }
    return !(p->error = piece->spool.error);
}

// As `tumble run` does it, with all that the scene records.
static void run_recorded(pass *p, int threads) {
    tb_selection selection = {.count = p->count};
    for (int i = 0; i < p->count; i++) {
        long variant = p->reference->witnesses.items[i].variant;
        TB_PUSH(selection.ranges, (tb_variant_range){variant, variant, i});
    }
    tb_layout layout = tb_plan_layout(p->reference->request->layout->scene, p->count);
    p->staging.size = layout.piece_size;
    p->staging.observed = true;
    tb_run_sweep(&(tb_run){.layout = &layout,
                           .selection = &selection,
                           .engine = p->staging.engine,
                           .threads = threads,
                           .spool_folder = tb_spill_folder(),
                           .take = take_piece,
                           .context = p});
    tb_layout_free(&layout);
    free(selection.ranges.items);
}

static void explain_strays(const pass *p, tb_verdicts *verdicts) {
    const tb_verification *request = p->reference->request;
    const tb_witness *witness = &p->reference->witnesses.items[p->order[p->first_stray]];
    int size = request->layout->piece_size;
    long *usual = tb_allocate((size_t)size, sizeof(long)),
         *other = tb_allocate((size_t)p->staging.size, sizeof(long));
    tb_cast casts[2] = {
        {{request->engine, size, false, false},
         usual,
         tb_reference_group(request, witness->place, usual),
         (int)(witness->place % size)},
        {p->staging, other, group_of(p, p->first_stray, other), p->first_stray % p->staging.size},
    };
    tb_text text = {0};
    tb_describe_variant(&request->layout->scene->sweep, witness->variant, &text);
    tb_explain(verdicts, "%s: %d of %d variants differ, first %s", p->name, p->strays, p->count, text.items);
    text.count = 0;
    tb_find_departure(request->layout, casts, &text);
    tb_explain(verdicts, "  %s", text.items);
    free(text.items);
    free(usual);
    free(other);
}

typedef TB_ARRAY(pass) pass_list;

static void run_engines(pass_list *passes, pass plain, tb_arena *arena) {
    const tb_verification *request = plain.reference->request;
    int many = request->threads > 2 ? request->threads : 3;
    for (int i = -2; i < request->engine_count; i++) {
        pass p = plain;
        int threads = i == -2 ? 1 : i == -1 ? many : request->threads;
        if (i >= 0 && (p.staging.engine = request->engines[i]) == request->engine)
            continue;
        p.name = i >= 0 ? p.staging.engine->name
                        : tb_format(arena, "%d thread%s", threads, threads > 1 ? "s" : "");
        run_recorded(&p, threads);
        TB_PUSH(*passes, p);
    }
}

static void run_stagings(pass_list *passes, pass plain, const int *shuffled) {
    int size = plain.staging.size;
    pass stagings[] = {plain, plain, plain};
    stagings[0].name = "reshuffled";
    stagings[0].order = shuffled;
    stagings[0].staging.size = size < 8 ? size + 1 : 3 * size / 4 + 1; // so that lanes are left over
    stagings[1].name = "alone";
    stagings[1].order = shuffled;
    stagings[1].staging.size = 1;
    stagings[1].count = plain.count < MOST_ALONE ? plain.count : MOST_ALONE;
    stagings[2].name = "saved and restored";
    stagings[2].staging.observed = stagings[2].staging.restored = true;
    for (int i = 0; i < TB_COUNT(stagings); i++) {
        pass *p = &stagings[i];
#pragma omp parallel num_threads(tb_threads_for(p->reference->request, p->count, p->staging.size))
        rehearse(p);
        TB_PUSH(*passes, *p);
    }
}

static void judge(const pass_list *passes, tb_verdicts *verdicts, tb_problems *problems) {
    const pass *first = &passes->items[0];
    const tb_verification *request = first->reference->request;
    tb_text names = {0};
    bool same = true;
    int error = 0;
    for (int i = 0; i < passes->count; i++)
        error = error ? error : passes->items[i].error;
    for (int i = 0; i < passes->count && !error; i++) {
        const pass *p = &passes->items[i];
        bool misrecorded = p->recorded && p->recorded != first->recorded && !first->strays;
        if (p->strays)
            explain_strays(p, verdicts);
        else if (misrecorded)
            tb_explain(verdicts, "%s: the motion is the same, but the samples, impacts or events differ",
                       p->name);
        same &= !p->strays && !misrecorded;
        tb_appendf(&names, ", %s", p->name);
    }
    if (error) {
        tb_system_error(problems, "cannot write to '%s': %s", tb_spill_folder(), strerror(error));
        tb_conclude(verdicts, TB_CHECK_BROKEN, "the runs could not be finished");
    } else if (!same) {
        tb_conclude(verdicts, TB_CHECK_FAILED,
                    "this machine is not deterministic: these runs differ from the one on %s",
                    request->engine->name);
    } else {
        tb_conclude(verdicts, TB_CHECK_PASSED, "%d of %ld variants, the same bits: %s%s", first->count,
                    request->selection->count, request->engine->name, names.items);
    }
    free(names.items);
}

double tb_matrix_work(const tb_verification *request) {
    long count = request->repeats < request->selection->count ? request->repeats : request->selection->count;
    return (double)(count * (request->engine_count + 3) + (count < MOST_ALONE ? count : MOST_ALONE));
}

void tb_check_matrix(tb_reference *reference, tb_verdicts *verdicts, tb_problems *problems) {
    const tb_verification *request = reference->request;
    int count = reference->witnesses.count;
    tb_open_verdict(verdicts, request->layout->scene->path, "determinism");
    if (!count) {
        tb_conclude(verdicts, TB_CHECK_SKIPPED, "no variant was repeated");
        return;
    }
    tb_arena arena = {0};
    int *rising = tb_arena_take(&arena, (size_t)count, sizeof(int)),
        *shuffled = tb_arena_take(&arena, (size_t)count, sizeof(int));
    for (int i = 0; i < count; i++) { // Fisher and Yates, from the inside out
        int other = (int)(tb_mix((uint64_t)count, (uint64_t)i) % (uint64_t)(i + 1));
        shuffled[i] = shuffled[other];
        shuffled[other] = rising[i] = i;
    }
    pass plain = {.reference = reference,
                  .staging = {.engine = request->engine, .size = request->layout->piece_size},
                  .order = rising,
                  .count = count};
    pass_list passes = {0};
    run_engines(&passes, plain, &arena);
    run_stagings(&passes, plain, shuffled);
    judge(&passes, verdicts, problems);
    free(passes.items);
    tb_arena_free(&arena);
}
