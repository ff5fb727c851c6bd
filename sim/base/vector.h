// Vectors and rotations by value: double for set-up and observation, float for the solver's records.
#ifndef TB_SIM_BASE_VECTOR_H
#define TB_SIM_BASE_VECTOR_H

#include <math.h>
#include <stdbool.h>

#define TB_PI 3.14159265358979323846

typedef struct {
    double x, y, z;
} tb_vec3;

typedef struct {
    double x, y, z, w;
} tb_quat;

typedef struct {
    tb_vec3 position;
    tb_quat rotation;
} tb_transform;

typedef struct {
    float x, y, z;
} tb_float3;

typedef struct {
    float x, y, z, w;
} tb_float4;

#define TB_ZERO ((tb_vec3){0, 0, 0})
#define TB_NO_ROTATION ((tb_quat){0, 0, 0, 1})

// Unlike fmin and fmax, these treat signed zeros and NaN alike on every platform.
static inline double tb_min(double a, double b) {
    return a < b ? a : b;
}
static inline double tb_max(double a, double b) {
    return a > b ? a : b;
}
static inline double tb_clamp(double x, double low, double high) {
    return tb_min(high, tb_max(low, x));
}

// NaN stands for a value that was not given.
static inline double tb_given_or(double value, double fallback) {
    return isnan(value) ? fallback : value;
}

static inline tb_vec3 tb_add(tb_vec3 a, tb_vec3 b) {
    return (tb_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline tb_vec3 tb_subtract(tb_vec3 a, tb_vec3 b) {
    return (tb_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline tb_vec3 tb_scale(tb_vec3 a, double s) {
    return (tb_vec3){a.x * s, a.y * s, a.z * s};
}
static inline tb_vec3 tb_negate(tb_vec3 a) {
    return (tb_vec3){-a.x, -a.y, -a.z};
}
static inline tb_vec3 tb_add_scaled(tb_vec3 a, tb_vec3 b, double s) {
    return tb_add(a, tb_scale(b, s));
}
static inline tb_vec3 tb_multiply(tb_vec3 a, tb_vec3 b) {
    return (tb_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}
static inline tb_vec3 tb_absolute(tb_vec3 a) {
    return (tb_vec3){fabs(a.x), fabs(a.y), fabs(a.z)};
}
static inline double tb_dot(tb_vec3 a, tb_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline double tb_length(tb_vec3 a) {
    return sqrt(tb_dot(a, a));
}

static inline tb_vec3 tb_cross(tb_vec3 a, tb_vec3 b) {
    return (tb_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline tb_vec3 tb_normalize(tb_vec3 a) {
    double length = tb_length(a);
    return (tb_vec3){a.x / length, a.y / length, a.z / length};
}

// Zero for zero.
static inline tb_vec3 tb_direction_of(tb_vec3 a) {
    double length = tb_length(a);
    return length > 0 ? tb_scale(a, 1 / length) : TB_ZERO;
}

static inline tb_vec3 tb_no_longer_than(tb_vec3 a, double most) {
    return tb_dot(a, a) > most * most ? tb_scale(a, most / tb_length(a)) : a;
}

// The part at right angles to a unit vector.
static inline tb_vec3 tb_across(tb_vec3 a, tb_vec3 unit) {
    return tb_add_scaled(a, unit, -tb_dot(a, unit));
}

static inline tb_vec3 tb_vector_or(tb_vec3 given, tb_vec3 fallback) {
    return isnan(given.x + given.y + given.z) ? fallback : given;
}

static inline tb_vec3 tb_lerp(tb_vec3 a, tb_vec3 b, double share) {
    return tb_add(a, tb_scale(tb_subtract(b, a), share));
}

static inline double tb_component(tb_vec3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}
static inline tb_vec3 tb_axis(int axis) {
    return (tb_vec3){axis == 0, axis == 1, axis == 2};
}

static inline tb_quat tb_conjugate(tb_quat q) {
    return (tb_quat){-q.x, -q.y, -q.z, q.w};
}
static inline double tb_quat_dot(tb_quat a, tb_quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline tb_quat tb_quat_normalize(tb_quat q) {
    double length = sqrt(tb_quat_dot(q, q));
    return (tb_quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

// The rotation b, then a.
static inline tb_quat tb_compose(tb_quat a, tb_quat b) {
    return (tb_quat){
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
        a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline tb_vec3 tb_rotate(tb_quat q, tb_vec3 v) {
    tb_vec3 axis = {q.x, q.y, q.z};
    tb_vec3 twice = tb_scale(tb_cross(axis, v), 2);
    return tb_add(tb_add(v, tb_scale(twice, q.w)), tb_cross(axis, twice));
}

static inline tb_vec3 tb_unrotate(tb_quat q, tb_vec3 v) {
    return tb_rotate(tb_conjugate(q), v);
}

static inline tb_vec3 tb_to_world(tb_transform frame, tb_vec3 point) {
    return tb_add(frame.position, tb_rotate(frame.rotation, point));
}

static inline tb_vec3 tb_to_local(tb_transform frame, tb_vec3 point) {
    return tb_unrotate(frame.rotation, tb_subtract(point, frame.position));
}

// The world transform of a child that is placed at `local` in `parent`.
static inline tb_transform tb_attach(tb_transform parent, tb_transform local) {
    return (tb_transform){tb_to_world(parent, local.position), tb_compose(parent.rotation, local.rotation)};
}

// The inverse of tb_attach: where `child` lies in `parent`.
static inline tb_transform tb_relative(tb_transform parent, tb_transform child) {
    return (tb_transform){tb_to_local(parent, child.position),
                          tb_compose(tb_conjugate(parent.rotation), child.rotation)};
}

// What takes one frame to another, when that is attached to it.
static inline tb_transform tb_carrying(tb_transform from, tb_transform to) {
    tb_quat turn = tb_compose(to.rotation, tb_conjugate(from.rotation));
    return (tb_transform){tb_subtract(to.position, tb_rotate(turn, from.position)), turn};
}

static inline tb_float3 tb_to_float3(tb_vec3 a) {
    return (tb_float3){(float)a.x, (float)a.y, (float)a.z};
}
static inline tb_float4 tb_to_float4(tb_quat q) {
    return (tb_float4){(float)q.x, (float)q.y, (float)q.z, (float)q.w};
}
static inline tb_vec3 tb_to_vec3(tb_float3 a) {
    return (tb_vec3){a.x, a.y, a.z};
}
static inline tb_quat tb_to_quat(tb_float4 q) {
    return (tb_quat){q.x, q.y, q.z, q.w};
}

// The rotation by `angle` radians about a unit axis.
tb_quat tb_axis_angle(tb_vec3 axis, double angle);

// The shortest rotation that takes one unit vector to another.
tb_quat tb_rotation_between(tb_vec3 from, tb_vec3 to);

// The angle of the rotation that takes a to b, from 0 to pi.
double tb_angle_between(tb_quat a, tb_quat b);

// Turns from a towards b at a steady rate, the short way round.
tb_quat tb_slerp(tb_quat a, tb_quat b, double share);

// A turn is a rotation as a vector, along its axis and as long as its angle. These are in the world's axes,
// and go the short way round.
tb_vec3 tb_turn_between(tb_quat from, tb_quat to);
tb_quat tb_turned(tb_quat rotation, tb_vec3 turn);

// The turn from one unit vector to another.
tb_vec3 tb_turn_onto(tb_vec3 from, tb_vec3 to);

#endif
