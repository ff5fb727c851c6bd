#include "analysis/run/sampler.h"

#include "io/results/chunk.h"
#include "sim/observe/body_state.h"
#include "sim/observe/ledger.h"
#include "sim/observe/probe.h"

#include <string.h>

// A frame is every recorded number of one variant at one step, laid out by the series' offsets.
struct tb_sampler {
    const tb_layout *layout;
    long slab_start;
    long *next_sample;     // of each member
    double *frames;        // each member's at its even steps and at its odd ones
    double *between;       // an interpolated one
    unsigned char **slabs; // a chunk for each series
    tb_encoder encoder;
};

tb_sampler *tb_sampler_create(const tb_layout *layout) {
    size_t members = (size_t)layout->piece_size;
    tb_sampler *sampler = tb_allocate(1, sizeof *sampler);
    *sampler = (tb_sampler){
        .layout = layout,
        .next_sample = tb_allocate(members, sizeof(long)),
        .frames = tb_allocate(2 * members * layout->sample_width, sizeof(double)),
        .between = tb_allocate(layout->sample_width, sizeof(double)),
        .slabs = tb_allocate((size_t)layout->series.count, sizeof(unsigned char *)),
    };
    for (int i = 0; i < layout->series.count; i++)
        sampler->slabs[i] =
            tb_allocate(tb_chunk_bytes(layout, &layout->series.items[i]) + TB_CHECKSUM_BYTES, 1);
    return sampler;
}

void tb_sampler_free(tb_sampler *sampler) {
    if (!sampler)
        return;
    for (int i = 0; i < sampler->layout->series.count; i++)
        free(sampler->slabs[i]);
    free(sampler->next_sample);
    free(sampler->frames);
    free(sampler->between);
    free(sampler->slabs);
    tb_encoder_free(&sampler->encoder);
    free(sampler);
}

void tb_sampler_restart(tb_sampler *sampler) {
    sampler->slab_start = 0;
    memset(sampler->next_sample, 0, sizeof(long) * (size_t)sampler->layout->piece_size);
}

static double *frame_at(const tb_sampler *sampler, int member, long step) {
    return sampler->frames + (size_t)(2L * member + (step & 1)) * sampler->layout->sample_width;
}

// How many steps after the world's latest its next sample lies.
static double steps_ahead(const tb_sampler *sampler, int member, const tb_world *world) {
    double at = (double)sampler->next_sample[member] *
                (world->model->settings.rate / sampler->layout->scene->recording.rate);
    double ahead = at - (double)world->step, rounding = 4e-12 * at;
    return fabs(ahead) <= rounding ? 0 : fabs(ahead - 1) <= rounding ? 1 : ahead;
}

static void capture_joints_and_probes(const tb_layout *layout, const tb_batch *batch, int world,
                                      double *frame) {
    const tb_scene *scene = layout->scene;
    for (int i = 0; scene->recording.joints && i < scene->extent.joints; i++) {
        const tb_joint_state *joint = tb_read_joint(batch, world, i);
        for (int k = 0; k < 4; k++)
            frame[layout->series.items[layout->first_joint + k].offset + i] =
                joint ? (double[]){joint->position, joint->force, joint->torque, joint->error}[k] : NAN;
    }
    for (int i = 0; scene->recording.probes && i < scene->extent.probes; i++)
        tb_list_probe_result(tb_run_probe(batch, world, i),
                             frame + layout->series.items[layout->first_probe + i * TB_PROBE_NUMBERS].offset);
}

static void capture_network(const tb_layout *layout, const tb_network *network, double *frame) {
    const tb_recording *recording = &layout->scene->recording;
    const tb_dataset *series = layout->series.items + layout->first_network;
    for (int i = 0; i < TB_NETWORK_FIGURE_COUNT; i++)
        frame[series++->offset] = network ? network->figures[i] : NAN;
    for (size_t i = 0; recording->trajectory && i < (size_t)recording->bodies.count; i++) {
        tb_transform pose = tb_read_client_body(network, recording->bodies.items[i]).frame;
        memcpy(frame + series[TB_POSITION].offset + 3 * i, &pose.position, sizeof pose.position);
        memcpy(frame + series[TB_ROTATION].offset + 4 * i, &pose.rotation, sizeof pose.rotation);
    }
}

static void capture_world(const tb_layout *layout, const tb_batch *batch, int world, double *frame) {
    const tb_recording *recording = &layout->scene->recording;
    const tb_dataset *series = layout->series.items;
    for (size_t i = 0; (recording->trajectory || recording->forces) && i < (size_t)recording->bodies.count;
         i++) {
        tb_body_state state = tb_read_body(batch, world, recording->bodies.items[i]);
        if (recording->trajectory) {
            memcpy(frame + series[TB_POSITION].offset + 3 * i, &state.frame.position, sizeof(tb_vec3));
            memcpy(frame + series[TB_ROTATION].offset + 4 * i, &state.frame.rotation, sizeof(tb_quat));
            memcpy(frame + series[TB_VELOCITY].offset + 3 * i, &state.velocity, sizeof(tb_vec3));
            memcpy(frame + series[TB_SPIN].offset + 3 * i, &state.spin, sizeof(tb_vec3));
        }
        if (recording->forces)
            memcpy(frame + series[layout->first_force].offset + 3 * i, &state.contact_force, sizeof(tb_vec3));
    }
    capture_joints_and_probes(layout, batch, world, frame);
    if (recording->network)
        capture_network(layout, tb_network_of(batch->worlds[world].model), frame);
    if (recording->energy) {
        tb_totals totals = tb_world_totals(batch, world); // in the order of its series
        memcpy(frame + series[layout->first_energy].offset, &totals, sizeof totals);
    }
}

void tb_sampler_capture(tb_sampler *sampler, tb_monitor *monitor, const int *members) {
    const tb_layout *layout = sampler->layout;
    const tb_world *worlds = monitor->batch->worlds;
    bool any = false;
    for (int w = 0; w < monitor->machine.width; w++)
        if (monitor->watched[w] && steps_ahead(sampler, members[w], &worlds[w]) < 1) {
            capture_world(layout, monitor->batch, w, frame_at(sampler, members[w], worlds[w].step));
            any = true;
        }
    for (int i = 0; any && i < layout->scene->recording.signals.count; i++) {
        const double *values =
            tb_machine_run(&monitor->machine, &layout->scene->recording.signals.items[i].program);
        for (int w = 0; w < monitor->machine.width; w++)
            if (monitor->watched[w])
                frame_at(sampler, members[w],
                         worlds[w].step)[layout->series.items[layout->first_signal + i].offset] =
                    isnan(values[w]) ? NAN : values[w];
    }
}

static void interpolate(const tb_layout *layout, const double *before, const double *after, double share,
                        double *frame) {
    for (size_t i = 0; i < layout->sample_width; i++)
        frame[i] = before[i] == after[i] ? after[i] : before[i] + (after[i] - before[i]) * share;
    for (const tb_dataset *series = layout->series.items;
         series < layout->series.items + layout->series.count; series++)
        for (size_t at = series->offset; series->is_rotation && at < series->offset + (size_t)series->width;
             at += 4) {
            tb_quat from, to;
            memcpy(&from, before + at, sizeof from);
            memcpy(&to, after + at, sizeof to);
            if (!isnan(to.w))
                to = tb_slerp(from, to, share);
            memcpy(frame + at, &to, sizeof to);
        }
}

static void store_frame(tb_sampler *sampler, int member, long sample, const double *frame) {
    const tb_layout *layout = sampler->layout;
    size_t row = (size_t)(member * layout->slab_samples + sample - sampler->slab_start);
    for (int i = 0; i < layout->series.count; i++) {
        const tb_dataset *series = &layout->series.items[i];
        const double *from = frame + series->offset;
        size_t width = (size_t)series->width;
        float *singles = (float *)sampler->slabs[i] + row * width;
        double *doubles = (double *)sampler->slabs[i] + (series->single ? 0 : row * width);
        for (size_t k = 0; series->single && k < width; k++)
            singles[k] = (float)from[k];
        for (size_t k = 0; !series->single && k < width; k++)
            doubles[k] = from[k];
    }
}

bool tb_sampler_store(tb_sampler *sampler, int member, const tb_world *world) {
    const tb_layout *layout = sampler->layout;
    for (long *next = &sampler->next_sample[member]; *next < layout->scene->recording.samples; ++*next) {
        double ahead = steps_ahead(sampler, member, world);
        if (ahead > 0)
            break;
        if (*next == sampler->slab_start + layout->slab_samples)
            return false;
        const double *frame = frame_at(sampler, member, world->step);
        if (ahead < 0)
            interpolate(layout, frame_at(sampler, member, world->step - 1), frame, 1 + ahead,
                        sampler->between);
        store_frame(sampler, member, *next, ahead < 0 ? sampler->between : frame);
    }
    return true;
}

bool tb_sampler_flush(tb_sampler *sampler, tb_piece *piece) {
    const tb_layout *layout = sampler->layout;
    long end = sampler->slab_start + layout->slab_samples;
    for (size_t i = 0; i < layout->sample_width; i++)
        sampler->between[i] = NAN;
    for (int member = 0; member < layout->piece_size; member++)
        for (long sample = sampler->next_sample[member] > sampler->slab_start ? sampler->next_sample[member]
                                                                              : sampler->slab_start;
             sample < end; sample++)
            store_frame(sampler, member, sample, sampler->between);
    for (int i = 0; i < layout->series.count; i++) {
        const tb_dataset *series = &layout->series.items[i];
        size_t size = tb_chunk_bytes(layout, series);
        const void *chunk = tb_encode_chunk(&sampler->encoder, sampler->slabs[i], &size,
                                            tb_number_size(series), layout->scene->recording.compress);
        TB_PUSH(piece->chunks, tb_spool_add(&piece->spool, chunk, size));
    }
    sampler->slab_start = end;
    return end < layout->scene->recording.samples;
}
