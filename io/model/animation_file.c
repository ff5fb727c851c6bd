#include "io/model/animation_file.h"

#include "io/model/import.h"

static bool is_named(const struct aiString *name, tb_suggestion *wanted) {
    if (wanted->typed)
        tb_consider(wanted, name->data);
    return !wanted->typed || tb_equal(name->data, wanted->typed);
}

static double share_between(double time, double from, double to) {
    return to > from ? tb_clamp((time - from) / (to - from), 0, 1) : 0;
}

// `next` is the first key that lies after the time.
static tb_vec3 position_at(const struct aiNodeAnim *track, unsigned next, double time) {
    if (!track->mNumPositionKeys)
        return TB_ZERO;
    const struct aiVectorKey *a = &track->mPositionKeys[next - (next > 0)],
                             *b = &track->mPositionKeys[next - (next == track->mNumPositionKeys)];
    return tb_lerp((tb_vec3){a->mValue.x, a->mValue.y, a->mValue.z},
                   (tb_vec3){b->mValue.x, b->mValue.y, b->mValue.z}, share_between(time, a->mTime, b->mTime));
}

static tb_quat rotation_of(const struct aiQuatKey *key) {
    return tb_quat_normalize((tb_quat){key->mValue.x, key->mValue.y, key->mValue.z, key->mValue.w});
}

static tb_quat rotation_at(const struct aiNodeAnim *track, unsigned next, double time) {
    if (!track->mNumRotationKeys)
        return TB_NO_ROTATION;
    const struct aiQuatKey *a = &track->mRotationKeys[next - (next > 0)],
                           *b = &track->mRotationKeys[next - (next == track->mNumRotationKeys)];
    return tb_slerp(rotation_of(a), rotation_of(b), share_between(time, a->mTime, b->mTime));
}

// There is a key wherever the position or the rotation has one. Returns none if they are not sound.
static tb_keyframes merge_keys(tb_arena *arena, const struct aiNodeAnim *track, double ticks_per_second) {
    tb_keyframes keys = {0};
    tb_transform first = {0};
    for (unsigned p = 0, r = 0; p < track->mNumPositionKeys || r < track->mNumRotationKeys;) {
        double moves = p < track->mNumPositionKeys ? track->mPositionKeys[p].mTime : INFINITY,
               turns = r < track->mNumRotationKeys ? track->mRotationKeys[r].mTime : INFINITY,
               time = tb_min(moves, turns);
        if (!isfinite(time) || time < 0 ||
            (keys.count && time / ticks_per_second <= keys.items[keys.count - 1].time))
            return (tb_keyframes){0};
        p += moves == time;
        r += turns == time;
        tb_transform pose = {position_at(track, p, time), rotation_at(track, r, time)};
        if (!isfinite(tb_length(pose.position) + tb_quat_dot(pose.rotation, pose.rotation)))
            return (tb_keyframes){0};
        first = keys.count ? first : pose;
        TB_ARENA_PUSH(
            arena, keys,
            (tb_keyframe){time / ticks_per_second,
                          {tb_subtract(pose.position, first.position), tb_carrying(first, pose).rotation}});
    }
    return keys;
}

tb_keyframes tb_read_animation(const tb_model_request *request, const char *clip, tb_problems *problems) {
    const struct aiScene *scene = tb_import_model(request, problems);
    if (!scene)
        return (tb_keyframes){0};
    tb_suggestion clips = {.typed = clip}, nodes = {.typed = request->node};
    const struct aiAnimation *animation = NULL;
    const struct aiNodeAnim *track = NULL;
    for (unsigned i = 0; !animation && i < scene->mNumAnimations; i++)
        animation = is_named(&scene->mAnimations[i]->mName, &clips) ? scene->mAnimations[i] : NULL;
    for (unsigned i = 0; animation && !track && i < animation->mNumChannels; i++)
        track = is_named(&animation->mChannels[i]->mNodeName, &nodes) ? animation->mChannels[i] : NULL;
    tb_keyframes keys = track ? merge_keys(request->arena, track,
                                           animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond : 1)
                              : (tb_keyframes){0};
    tb_suggestion *missing = animation ? &nodes : &clips;
    if (track && !keys.count)
        tb_error(problems, request->named,
                 "the animation in '%s' has keys out of order, or numbers that are not finite",
                 request->input->source.path);
    else if (!track)
        tb_error(problems, request->named, "'%s' has no %s%s%s", request->input->source.path,
                 animation ? "animated node" : "animation",
                 missing->typed ? tb_format(request->arena, " '%s'", missing->typed) : "",
                 missing->typed ? tb_advice(missing) : "");
    tb_assimp()->release(scene);
    return keys;
}
