// What driver.cpp asks of an engine. Each peer is one adapter, linked with the driver into a program.
#ifndef TB_BENCH_PEERS_PEER_H
#define TB_BENCH_PEERS_PEER_H

#include "bench/workload.h"

#include <memory>
#include <string>
#include <vector>

struct Shape : bench_shape {
    std::vector<bench_vector> points;
    std::vector<bench_triangle> faces;
};

struct Variant : bench_variant {
    std::vector<bench_body> body;
    std::vector<bench_joint> joint;
};

struct Pose {
    bench_vector position;
    bench_rotation rotation;
};

struct Motion {
    bench_vector velocity, spin; // in world axes
};

// What a user would choose scene by scene. An engine ignores those that it has no use for.
struct Choices {
    int substeps = 1;
    bool gyroscopic = false; // where that is not the default
    bool large = false;      // the solver or the broad phase for many bodies
};

// Where a scene has sleep on. This is five times tumble's speed, so that jitter keeps no peer awake.
constexpr double SLEEP_SPEED = 0.05, SLEEP_TIME = 0.5;
constexpr double BOUNCE_SPEED = 0.2; // as in tumble

// It keeps what it can from one variant to the next: shapes, allocators, compiled models.
class Engine {
  public:
    virtual ~Engine() = default;
    virtual void load(const Variant &variant) = 0; // which outlives the unload
    virtual void unload() = 0;
    virtual void step(double seconds) = 0;
    virtual Pose pose(int body) = 0;
    virtual Motion motion(int body) = 0;
    virtual bool joints_can_open() const {
        return true;
    }
};

// The shapes outlive the engine.
std::unique_ptr<Engine> make_engine(const std::vector<Shape> &shapes, const Choices &choices);
std::string engine_version();

inline bench_vector operator+(bench_vector a, bench_vector b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
inline bench_vector operator-(bench_vector a, bench_vector b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline bench_vector operator*(double scale, bench_vector a) {
    return {scale * a.x, scale * a.y, scale * a.z};
}
inline bench_vector operator*(bench_vector a, bench_vector b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}
inline double dot(bench_vector a, bench_vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
inline bench_vector cross(bench_vector a, bench_vector b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline bench_vector rotate(bench_rotation q, bench_vector v) {
    bench_vector axis = {q.x, q.y, q.z}, twice = 2 * cross(axis, v);
    return v + q.w * twice + cross(axis, twice);
}
inline bench_vector unrotate(bench_rotation q, bench_vector v) {
    return rotate({-q.x, -q.y, -q.z, q.w}, v);
}

// A point of the world at the start, in a body's frame.
inline bench_vector point_on(const bench_body &body, bench_vector point) {
    return unrotate(body.rotation, point - body.position);
}

#endif
