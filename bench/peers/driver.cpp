// Runs a workload in the engine that it is linked with.
//
//   PEER WORKLOAD OUTPUT [trace] [gyroscopic] [large] [substeps=N]
//   PEER --version
//
// OUTPUT gets doubles: for each variant's last step, or with `trace` for its start and every step, a frame.
// A frame is the variant's place in the workload, the steps taken, the widest joint gap so far, the energy,
// the number of dynamic bodies, and then the position and the velocity of each.
#include "bench/peers/peer.h"

#include <cmath>
#include <cstdio>
#include <fstream>
#include <stdexcept>

namespace {

template <class Record> void read(std::istream &file, Record *records, size_t count = 1) {
    if (!file.read(reinterpret_cast<char *>(records), std::streamsize(sizeof(Record) * count)))
        throw std::runtime_error("cannot read the workload");
}

template <class Record> void read(std::istream &file, std::vector<Record> &records, int count) {
    records.resize(count);
    read(file, records.data(), records.size());
}

class Observer {
  public:
    Observer(Engine &engine, const Variant &variant) : engine(engine), variant(variant) {
        for (const bench_joint &joint : variant.joint)
            if (engine.joints_can_open())
                pins.push_back({joint.a, joint.b, point_on(variant.body[joint.a], joint.anchor),
                                joint.b < 0 ? joint.anchor : point_on(variant.body[joint.b], joint.anchor)});
    }

    // tumble's runs pay for this as well, in the scenes' metrics.
    void measure_gaps() {
        for (const Pin &pin : pins) {
            bench_vector apart = in_world(pin.a, pin.on_a) - in_world(pin.b, pin.on_b);
            widest_squared = std::fmax(widest_squared, dot(apart, apart));
        }
    }

    void add_frame(int place, int steps, std::vector<double> &frames) {
        size_t head = frames.size();
        frames.insert(frames.end(), {double(place), double(steps), std::sqrt(widest_squared), 0, 0});
        for (int i = 0; i < variant.bodies; i++) {
            const bench_body &body = variant.body[i];
            if (body.mass == 0)
                continue;
            Pose pose = engine.pose(i);
            Motion motion = engine.motion(i);
            bench_vector at = in_world(i, body.origin), v = motion.velocity,
                         spin = unrotate(pose.rotation, motion.spin);
            frames[head + 3] += body.mass * (dot(v, v) / 2 - dot(variant.gravity, pose.position)) +
                                dot(spin, body.inertia * spin) / 2;
            frames[head + 4]++;
            frames.insert(frames.end(), {at.x, at.y, at.z, v.x, v.y, v.z});
        }
    }

  private:
    struct Pin {
        int a, b;
        bench_vector on_a, on_b;
    };

    bench_vector in_world(int body, bench_vector point) {
        if (body < 0)
            return point;
        Pose pose = engine.pose(body);
        return pose.position + rotate(pose.rotation, point);
    }

    Engine &engine;
    const Variant &variant;
    std::vector<Pin> pins;
    double widest_squared = 0;
};

std::vector<double> run(std::istream &file, const Choices &choices, bool trace) {
    bench_header header;
    read(file, &header);
    std::vector<Shape> shapes(header.shapes);
    for (Shape &shape : shapes) {
        read<bench_shape>(file, &shape);
        read(file, shape.points, shape.vertices);
        read(file, shape.faces, shape.triangles);
    }
    std::unique_ptr<Engine> engine = make_engine(shapes, choices);
    std::vector<double> frames;
    Variant variant;
    for (int place = 0; place < header.variants; place++) {
        read<bench_variant>(file, &variant);
        read(file, variant.body, variant.bodies);
        read(file, variant.joint, variant.joints);
        engine->load(variant);
        Observer observer(*engine, variant);
        for (int step = 0; step < variant.steps; step++) {
            if (trace)
                observer.add_frame(place, step, frames);
            for (int i = 0; i < choices.substeps; i++)
                engine->step(1 / (variant.rate * choices.substeps));
            observer.measure_gaps();
        }
        observer.add_frame(place, variant.steps, frames);
        engine->unload();
    }
    return frames;
}

void run(const std::vector<std::string> &words) {
    if (words.size() < 2)
        throw std::runtime_error("give WORKLOAD OUTPUT [trace] [gyroscopic] [large] [substeps=N]");
    Choices choices;
    bool trace = false;
    for (auto word = words.begin() + 2; word != words.end(); ++word)
        if (*word == "trace")
            trace = true;
        else if (*word == "gyroscopic")
            choices.gyroscopic = true;
        else if (*word == "large")
            choices.large = true;
        else if (word->rfind("substeps=", 0) == 0)
            choices.substeps = std::stoi(word->substr(word->find('=') + 1));
        else
            throw std::runtime_error("unknown choice " + *word);
    std::ifstream workload(words[0], std::ios::binary);
    std::vector<double> frames = run(workload, choices, trace);
    std::ofstream output(words[1], std::ios::binary);
    output.write(reinterpret_cast<const char *>(frames.data()),
                 std::streamsize(sizeof(double) * frames.size()));
    if (!output.flush())
        throw std::runtime_error("cannot write " + words[1]);
}

} // namespace

int main(int argc, char **argv) {
    try {
        std::vector<std::string> words(argv + 1, argv + argc);
        if (words.size() == 1 && words[0] == "--version")
            std::puts(engine_version().c_str());
        else
            run(words);
        return 0;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
        return 2;
    }
}
