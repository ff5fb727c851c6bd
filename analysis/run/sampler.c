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

static void put_vector(double *numbers, tb_vec3 vector) {
    numbers[0] = vector.x, numbers[1] = vector.y, numbers[2] = vector.z;
}

static void capture_motion(const tb_layout *layout, const tb_batch *batch, int world, double *frame) {
    const tb_dataset *series = layout->series.items;
    const tb_body *bodies = batch->worlds[world].model->bodies.items;
    const int *numbers = layout->scene->recording.bodies.items;
    double *positions = frame + series[TB_POSITION].offset, *rotations = frame + series[TB_ROTATION].offset,
           *velocities = frame + series[TB_VELOCITY].offset, *spins = frame + series[TB_SPIN].offset;
    const tb_vec3 none = {NAN, NAN, NAN};
    for (size_t i = 0; i < (size_t)layout->scene->recording.bodies.count; i++) {
        int index = world * batch->body_stride + numbers[i];
        bool present = batch->links[index].activity != TB_ABSENT;
        tb_transform own =
            present ? tb_read_frame(batch, &bodies[numbers[i]], index) : tb_no_body_state().frame;
        put_vector(positions + 3 * i, own.position);
        put_vector(rotations + 4 * i, (tb_vec3){own.rotation.x, own.rotation.y, own.rotation.z});
        rotations[4 * i + 3] = own.rotation.w;
        put_vector(velocities + 3 * i, present ? tb_to_vec3(batch->motion[index].velocity) : none);
        put_vector(spins + 3 * i, present ? tb_to_vec3(batch->motion[index].spin) : none);
    }
}

static void capture_forces(const tb_layout *layout, const tb_batch *batch, int world, double *frame) {
    const tb_model *model = batch->worlds[world].model;
    const int *numbers = layout->scene->recording.bodies.items;
    double *forces = frame + layout->series.items[layout->first_force].offset;
    for (size_t i = 0; i < (size_t)layout->scene->recording.bodies.count; i++) {
        int index = world * batch->body_stride + numbers[i];
        put_vector(forces + 3 * i,
                   batch->links[index].activity == TB_ABSENT
                       ? (tb_vec3){NAN, NAN, NAN}
                       : tb_read_contact_force(batch, model, &model->bodies.items[numbers[i]], index));
    }
}

static void capture_world(const tb_layout *layout, const tb_batch *batch, int world, double *frame) {
    const tb_recording *recording = &layout->scene->recording;
    const tb_dataset *series = layout->series.items;
    if (recording->trajectory)
        capture_motion(layout, batch, world, frame);
    if (recording->forces)
        capture_forces(layout, batch, world, frame);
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

static void narrow(float *restrict to, const double *restrict from, size_t count) {
    size_t k = 0;
    for (; k + 4 <= count; k += 4) // which compilers do at once
        for (size_t i = 0; i < 4; i++)
            to[k + i] = (float)from[k + i];
    for (; k < count; k++)
        to[k] = (float)from[k];
}

// A slab is larger than the cache and is written at too many places for the processor to foresee, so each
// row asks for the memory of the next.
static void store_frame(tb_sampler *sampler, int member, long sample, const double *frame) {
    enum { CACHE_LINE = 64, MOST_FETCHED = 1024 };
    const tb_layout *layout = sampler->layout;
    size_t row = (size_t)(member * layout->slab_samples + sample - sampler->slab_start);
    for (int i = 0; i < layout->series.count; i++) {
        const tb_dataset *series = &layout->series.items[i];
        size_t width = (size_t)series->width, bytes = width * tb_number_size(series);
        unsigned char *to = sampler->slabs[i] + row * bytes;
        if (series->single)
            narrow((float *)to, frame + series->offset, width);
        else if (width == 1)
            *(double *)to = frame[series->offset];
        else
            memcpy(to, frame + series->offset, bytes);
        for (size_t at = 0; width > 1 && at < bytes && at < MOST_FETCHED; at += CACHE_LINE)
            __builtin_prefetch(to + bytes + at, 1);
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
