// A workload: some variants of a scene, in terms that any engine can take. export.c writes one, and the peers
// read it on the same machine.
//
// The file is a bench_header; then each bench_shape, followed by its vertices and its triangles; then each
// bench_variant, followed by its bodies and its joints. Units are SI, and rotations are x y z w.
#ifndef TB_BENCH_WORKLOAD_H
#define TB_BENCH_WORKLOAD_H

typedef struct {
    double x, y, z;
} bench_vector;

typedef struct {
    double x, y, z, w;
} bench_rotation;

typedef struct {
    int shapes, variants;
} bench_header;

enum { BENCH_PLANE, BENCH_BOX, BENCH_SPHERE, BENCH_CAPSULE, BENCH_CYLINDER, BENCH_HULL, BENCH_MESH };

// Capsules and cylinders lie along y, and a plane is solid below y = 0.
typedef struct {
    int type, vertices, triangles;
    bench_vector half; // a box's half edges; in y, half of a capsule's or a cylinder's length
    double radius;
} bench_shape;

typedef struct {
    int at[3]; // anticlockwise from outside
} bench_triangle;

typedef struct {
    int bodies, joints, steps, sleep;
    double rate, friction, restitution; // of every pair
    bench_vector gravity;
} bench_variant;

// Its frame is its shape's, lies at its centre of mass, and makes its inertia diagonal.
typedef struct {
    int shape, collides;
    double mass; // 0 for a static body
    bench_vector inertia, position, velocity, spin;
    bench_rotation rotation;
    bench_vector origin; // in that frame, the point whose position is reported
    double damping, angular_damping;
} bench_body;

// Its two bodies do not collide. A hinge's limits bound the angle of a about the axis, as seen from b.
typedef struct {
    int a, b; // b is -1 for the world
    int hinge, limited;
    bench_vector anchor, axis; // in the world at the start
    double low, high;
} bench_joint;

#endif
