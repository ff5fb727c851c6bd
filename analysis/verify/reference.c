#include "analysis/verify/reference.h"

#include "analysis/run/rehearsal.h"
#include "sim/base/random.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// Sums over variants, so that it does not matter which ran together or first.
typedef TB_ARRAY(uint64_t) trail_sums;

typedef struct {
    tb_reference *reference;
    tb_baseline *baseline;
    tb_moments *moments; // of each metric, in the row that is being filled
    trail_sums trail;
} folder;

uint64_t tb_digest_answers(const tb_piece *piece, int member) {
    const tb_layout *layout = piece->layout;
    uint64_t digest = (uint64_t)piece->statuses[member];
    for (int i = layout->first_metric; i < layout->values.count; i++)
        digest = XXH3_64bits_withSeed(tb_piece_values(piece, i, member),
                                      sizeof(double) * (size_t)layout->values.items[i].width, digest);
    return digest;
}

int tb_reference_group(const tb_verification *request, long place, long *variants) {
    int size = request->layout->piece_size, count = 0;
    for (long first = place - place % size; count < size && first + count < request->selection->count;
         count++)
        variants[count] = tb_selected_variant(request->selection, first + count);
    return count;
}

int tb_threads_for(const tb_verification *request, long variants, int group_size) {
    long groups = variants > group_size ? (variants - 1) / group_size + 1 : 1;
    return groups < request->threads ? (int)groups : request->threads;
}

static int reference_threads(const tb_verification *request) {
    return tb_threads_for(request, request->selection->count, request->layout->piece_size);
}

void tb_note_work(tb_reference *reference, double variants) {
    reference->work_done += variants;
    if (reference->request->progress)
        reference->request->progress(reference->request->context, reference->work_done / reference->work);
}

static void add_to_mark(trail_sums *trail, long mark, uint64_t value) {
    TB_RESERVE(*trail, mark + 1); // which adds zeros
    trail->count = trail->count > mark ? trail->count : (int)mark + 1;
    trail->items[mark] += value;
}

// A mark covers the steps since the one before, so a variant that ends between two is in the later one.
static void leave_trail(tb_rehearsal *rehearsal, long stride, trail_sums *trail) {
    do {
        for (int member = 0; member < rehearsal->piece->count; member++) {
            const tb_world *world = tb_world_of_member(rehearsal, member);
            if (world->step == rehearsal->step && (world->step % stride == 0 || !world->running))
                add_to_mark(trail, (world->step + stride - 1) / stride,
                            tb_mix(world->hash, (uint64_t)rehearsal->piece->variants[member]));
        }
    } while (tb_rehearsal_step(rehearsal));
}

static void fold_variant(folder *f, const tb_piece *piece, int member) {
    tb_baseline *baseline = f->baseline;
    long variant = piece->variants[member];
    int metrics = baseline->metrics.list.count;
    bool starts = variant % baseline->fold == 0;
    if (starts)
        TB_ARENA_PUSH(&baseline->arena, baseline->rows,
                      (tb_baseline_row){.first = variant,
                                        .metrics = tb_arena_take(&baseline->arena, (size_t)metrics,
                                                                 sizeof(tb_folded_metric))});
    tb_baseline_row *row = &baseline->rows.items[baseline->rows.count - 1];
    row->last = variant;
    row->hash = starts ? piece->hashes[member] : tb_mix(row->hash, piece->hashes[member]);
    for (int i = 0; i < metrics; i++) {
        double value = *tb_piece_values(piece, piece->layout->first_metric + i, member);
        tb_moments *moments = &f->moments[i];
        *moments = starts ? (tb_moments){0} : *moments;
        tb_moments_add(moments, value);
        row->metrics[i] =
            starts ? (tb_folded_metric){value, value, value, moments->missing}
                   : (tb_folded_metric){moments->count ? moments->least : NAN, tb_mean(moments),
                                        moments->count ? moments->greatest : NAN, moments->missing};
    }
}

static void take_piece(folder *f, const tb_piece *piece, long first) {
    tb_reference *reference = f->reference;
    long count = reference->request->selection->count,
         wanted = reference->request->repeats < count ? reference->request->repeats : count;
    tb_outcome_add(&reference->outcome, piece);
    for (int member = 0; member < piece->count; member++) {
        fold_variant(f, piece, member);
        if (wanted && first + member == reference->witnesses.count * count / wanted)
            TB_PUSH(reference->witnesses,
                    (tb_witness){first + member, piece->variants[member], piece->hashes[member],
                                 tb_digest_answers(piece, member)});
    }
    tb_note_work(reference, piece->count);
}

static void work(folder *f) {
    const tb_verification *request = f->reference->request;
    int size = request->layout->piece_size;
    tb_rehearsal *rehearsal =
        tb_rehearsal_create(request->layout, (tb_staging){request->engine, size, false, false});
    long *variants = tb_allocate((size_t)size, sizeof *variants);
    trail_sums trail = {0};
#pragma omp for ordered schedule(dynamic)
    for (long first = 0; first < request->selection->count; first += size) {
        tb_rehearsal_start(rehearsal, variants, tb_reference_group(request, first, variants));
        leave_trail(rehearsal, f->baseline->stride, &trail);
        tb_rehearsal_finish(rehearsal);
#pragma omp ordered
        take_piece(f, rehearsal->piece, first);
    }
#pragma omp critical
    for (int i = 0; i < trail.count; i++)
        add_to_mark(&f->trail, i, trail.items[i]);
    free(trail.items);
    free(variants);
    tb_rehearsal_free(rehearsal);
}

void tb_run_reference(tb_reference *reference, tb_baseline *baseline) {
    folder f = {
        reference, baseline, tb_allocate((size_t)baseline->metrics.list.count, sizeof(tb_moments)), {0}};
#pragma omp parallel num_threads(reference_threads(reference->request))
    work(&f);
    for (int i = 0; i < f.trail.count; i++)
        TB_ARENA_PUSH(&baseline->arena, baseline->trail, (uint16_t)(f.trail.items[i] >> 48));
    free(f.trail.items);
    free(f.moments);
}
