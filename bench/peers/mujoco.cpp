// MuJoCo, with its default soft contacts and Newton solver, or conjugate gradients for large scenes. Jointed
// bodies become a tree, and a mesh a height field, since MuJoCo collides only convex meshes. A model is
// compiled once for each structure; masses, surfaces and starts are then set in place.
#include "bench/peers/peer.h"

#include <mujoco/mujoco.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <stdexcept>

namespace {

std::ostream &operator<<(std::ostream &out, bench_vector v) {
    return out << v.x << ' ' << v.y << ' ' << v.z;
}

bench_vector from(const mjtNum *v) {
    return {v[0], v[1], v[2]};
}

void put(mjtNum *to, bench_vector v) {
    to[0] = v.x, to[1] = v.y, to[2] = v.z;
}

std::pair<bench_vector, bench_vector> bounds_of(const Shape &shape) {
    bench_vector low = shape.points.front(), high = low;
    for (bench_vector p : shape.points) {
        low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
        high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
    }
    return {low, high};
}

// Writes a variant's structure as MJCF.
class Description {
  public:
    Description(const std::vector<Shape> &shapes, const Variant &variant, const Choices &choices)
        : shapes(shapes), variant(variant), written(variant.bodies) {
        xml.precision(12);
        xml << "<mujoco><compiler angle='radian'/><size memory='" << (choices.large ? "1G" : "16M") << "'/>"
            << "<option integrator='implicitfast' solver='" << (choices.large ? "CG" : "Newton")
            << "' sleep_tolerance='" << SLEEP_SPEED << "'><flag autoreset='disable' sleep='"
            << (variant.sleep ? "enable" : "disable") << "'/></option><asset>";
        for (size_t i = 0; i < shapes.size(); i++)
            write_asset(i);
        xml << "</asset><worldbody>";
        for (const bench_joint &joint : variant.joint)
            if (joint.b < 0)
                write_body(joint.a, -1, &joint);
        for (int i = 0; i < variant.bodies; i++)
            if (!written[i])
                write_body(i, -1, nullptr);
        xml << "</worldbody></mujoco>";
    }

    std::string text() const {
        return xml.str();
    }

  private:
    // A height field has its rows along x and rises in z, from 0 to 1.
    void write_height_field(size_t number, const Shape &shape) {
        auto side = size_t(std::lround(std::sqrt(shape.triangles / 2.0))) + 1; // vertices may be repeated
        std::vector<double> heights(side * side);
        auto [low, high] = bounds_of(shape);
        bench_vector size = high - low;
        for (bench_vector point : shape.points) {
            double column = (point.x - low.x) / size.x * double(side - 1),
                   row = (point.z - low.z) / size.z * double(side - 1);
            if (2 * (side - 1) * (side - 1) != shape.faces.size() ||
                std::fabs(column - std::round(column)) > 1e-3 || std::fabs(row - std::round(row)) > 1e-3)
                throw std::runtime_error("MuJoCo needs a mesh to be a square grid of heights");
            heights[std::lround(row) * side + std::lround(column)] = point.y;
        }
        xml << "<hfield name='shape" << number << "' nrow='" << side << "' ncol='" << side << "' size='"
            << size.x / 2 << ' ' << size.z / 2 << ' ' << size.y << " 1' elevation='";
        for (double height : heights)
            xml << height << ' ';
        xml << "'/>";
    }

    void write_asset(size_t number) {
        const Shape &shape = shapes[number];
        if (shape.type == BENCH_MESH)
            write_height_field(number, shape);
        if (shape.type != BENCH_HULL)
            return;
        xml << "<mesh name='shape" << number << "' vertex='";
        for (bench_vector point : shape.points)
            xml << point << ' ';
        xml << "'/>";
    }

    void write_geom(const bench_body &body) {
        const Shape &shape = shapes[body.shape];
        xml << "<geom contype='" << body.collides << "' conaffinity='" << body.collides << "' ";
        switch (shape.type) {
        case BENCH_PLANE:
            xml << "type='plane' zaxis='0 1 0' size='0 0 1";
            break;
        case BENCH_BOX:
            xml << "type='box' size='" << shape.half;
            break;
        case BENCH_SPHERE:
            xml << "type='sphere' size='" << shape.radius;
            break;
        case BENCH_HULL:
            xml << "type='mesh' mesh='shape" << body.shape;
            break;
        case BENCH_MESH: {
            auto [low, high] = bounds_of(shape);
            xml << "type='hfield' zaxis='0 1 0' pos='"
                << bench_vector{(low.x + high.x) / 2, low.y, (low.z + high.z) / 2} << "' hfield='shape"
                << body.shape;
            break;
        }
        default:
            xml << "type='" << (shape.type == BENCH_CAPSULE ? "capsule" : "cylinder")
                << "' zaxis='0 1 0' size='" << shape.radius << ' ' << shape.half.y;
        }
        xml << "'/>";
    }

    void write_joint(int index, const bench_joint &joint) {
        const bench_body &body = variant.body[index];
        xml << "<joint pos='" << point_on(body, joint.anchor) << "' type='"
            << (joint.hinge ? "hinge" : "ball");
        if (joint.hinge)
            xml << "' axis='" << (index == joint.a ? 1 : -1) * unrotate(body.rotation, joint.axis);
        if (joint.limited)
            xml << "' range='" << joint.low << ' ' << joint.high;
        xml << "'/>";
    }

    void write_body(int index, int parent, const bench_joint *link) {
        if (written[index])
            throw std::runtime_error("MuJoCo needs joints without loops");
        written[index] = true;
        const bench_body &body = variant.body[index];
        bench_rotation turn = parent < 0 ? bench_rotation{0, 0, 0, 1} : variant.body[parent].rotation,
                       q = body.rotation;
        mjtNum undo[] = {turn.w, -turn.x, -turn.y, -turn.z}, own[] = {q.w, q.x, q.y, q.z}, relative[4];
        mju_mulQuat(relative, undo, own);
        xml << "<body name='body" << index << "' pos='"
            << (parent < 0 ? body.position : point_on(variant.body[parent], body.position)) << "' quat='"
            << relative[0] << ' ' << from(relative + 1) << "'>";
        if (body.mass > 0)
            xml << "<inertial pos='0 0 0' mass='" << body.mass << "' diaginertia='" << body.inertia << "'/>";
        if (link)
            write_joint(index, *link);
        else if (body.mass > 0)
            xml << "<freejoint/>";
        write_geom(body);
        for (const bench_joint &joint : variant.joint)
            if (&joint != link && (joint.a == index || joint.b == index))
                write_body(joint.a + joint.b - index, index, &joint);
        xml << "</body>";
    }

    const std::vector<Shape> &shapes;
    const Variant &variant;
    std::vector<bool> written;
    std::ostringstream xml;
};

// Equal for variants that can share a model.
std::vector<double> structure_of(const Variant &variant) {
    std::vector<double> key = {double(variant.sleep)};
    for (const bench_body &b : variant.body) {
        key.insert(key.end(), {double(b.shape), double(b.collides), double(b.mass > 0)});
        if (b.mass == 0 || variant.joints)
            key.insert(key.end(), {b.position.x, b.position.y, b.position.z, b.rotation.x, b.rotation.y,
                                   b.rotation.z, b.rotation.w});
    }
    for (const bench_joint &j : variant.joint)
        key.insert(key.end(), {double(j.a), double(j.b), double(j.hinge), j.anchor.x, j.anchor.y, j.anchor.z,
                               j.axis.x, j.axis.y, j.axis.z, j.low, j.high});
    return key;
}

struct Compiled {
    std::unique_ptr<mjModel, void (*)(mjModel *)> model{nullptr, mj_deleteModel};
    std::unique_ptr<mjData, void (*)(mjData *)> data{nullptr, mj_deleteData};
    std::vector<ptrdiff_t> ids; // of the bodies
};

class Mujoco final : public Engine {
  public:
    Mujoco(const std::vector<Shape> &shapes, const Choices &choices) : shapes(shapes), choices(choices) {
        mju_user_warning = [](const char *) {}; // a run that diverges shows in its figures
    }

    void load(const Variant &variant) override {
        current = &compiled[structure_of(variant)];
        if (!current->model)
            compile(variant);
        model = current->model.get();
        data = current->data.get();
        model->opt.timestep = 1 / (variant.rate * choices.substeps);
        put(model->opt.gravity, variant.gravity);
        set_surfaces(variant);
        set_masses(variant);
        mj_resetData(model, data);
        set_start(variant);
        fresh = false;
    }

    void unload() override {
    }

    void step(double /*seconds*/) override {
        mj_step(model, data);
        fresh = false;
    }

    Pose pose(int body) override {
        refresh();
        const mjtNum *q = data->xquat + 4 * current->ids[body];
        return {from(data->xpos + 3 * current->ids[body]), {q[1], q[2], q[3], q[0]}};
    }

    Motion motion(int body) override {
        refresh();
        mjtNum both[6];
        mj_objectVelocity(model, data, mjOBJ_XBODY, int(current->ids[body]), both, 0);
        return {from(both + 3), from(both)};
    }

    bool joints_can_open() const override {
        return false;
    }

  private:
    void compile(const Variant &variant) {
        char error[500] = "";
        mjSpec *spec = mj_parseXMLString(Description(shapes, variant, choices).text().c_str(), nullptr, error,
                                         sizeof error);
        current->model.reset(spec ? mj_compile(spec, nullptr) : nullptr);
        if (!current->model)
            throw std::runtime_error(spec ? mjs_getError(spec) : error);
        mj_deleteSpec(spec);
        current->data.reset(mj_makeData(current->model.get()));
        for (int i = 0; i < variant.bodies; i++)
            current->ids.push_back(
                mj_name2id(current->model.get(), mjOBJ_BODY, ("body" + std::to_string(i)).c_str()));
    }

    // A contact is the stiffest spring that MuJoCo allows at this step, damped so as to give the restitution.
    void set_surfaces(const Variant &variant) {
        double frequency = 1 / std::max(0.02, 2 * model->opt.timestep), loss = -std::log(variant.restitution),
               ratio = variant.restitution > 0 ? loss / std::hypot(M_PI, loss) : 1;
        for (ptrdiff_t i = 0; i < model->ngeom; i++) {
            model->geom_condim[i] = variant.friction > 0 ? 3 : 1;
            model->geom_friction[3 * i] = variant.friction;
            model->geom_solref[mjNREF * i] = -frequency * frequency;
            model->geom_solref[mjNREF * i + 1] = -2 * ratio * frequency;
        }
    }

    void set_masses(const Variant &variant) {
        bool changed = false;
        for (int i = 0; i < variant.bodies; i++) {
            const bench_body &body = variant.body[i];
            ptrdiff_t id = current->ids[i];
            if (body.mass == 0)
                continue;
            changed |= std::fabs(model->body_mass[id] / body.mass - 1) > 1e-9;
            model->body_mass[id] = body.mass;
            put(model->body_inertia + 3 * id, body.inertia);
            if (model->body_dofnum[id] < 6)
                continue;
            mjtNum *damping = model->dof_damping + model->body_dofadr[id];
            std::fill_n(damping, 3, body.damping * body.mass);
            put(damping + 3, body.angular_damping * body.inertia);
        }
        if (changed)
            mj_setConst(model, data);
    }

    // The bodies' momenta are given to the trees, which is what the other engines' joints do in the first
    // step.
    void set_start(const Variant &variant) {
        for (int i = 0; i < variant.bodies; i++) {
            const bench_body &body = variant.body[i];
            if (model->body_dofnum[current->ids[i]] < 6)
                continue;
            mjtNum *place = data->qpos + model->jnt_qposadr[model->body_jntadr[current->ids[i]]];
            put(place, body.position);
            place[3] = body.rotation.w;
            put(place + 4, {body.rotation.x, body.rotation.y, body.rotation.z});
        }
        mj_kinematics(model, data);
        mj_comPos(model, data);
        mj_makeM(model, data);
        mj_factorM(model, data);
        std::vector<mjtNum> momenta(model->nv);
        for (int i = 0; i < variant.bodies; i++) {
            const bench_body &body = variant.body[i];
            mjtNum linear[3], angular[3], at[3];
            put(linear, body.mass * body.velocity);
            put(angular, rotate(body.rotation, body.inertia * unrotate(body.rotation, body.spin)));
            put(at, body.position);
            if (body.mass > 0 && dot(body.velocity, body.velocity) + dot(body.spin, body.spin) > 0)
                mj_applyFT(model, data, linear, angular, at, int(current->ids[i]), momenta.data());
        }
        mj_solveM(model, data, data->qvel, momenta.data(), 1);
    }

    // A step leaves the bodies' frames as they were at its start.
    void refresh() {
        if (fresh)
            return;
        mj_kinematics(model, data);
        mj_comPos(model, data);
        mj_comVel(model, data);
        fresh = true;
    }

    const std::vector<Shape> &shapes;
    Choices choices;
    std::map<std::vector<double>, Compiled> compiled;
    Compiled *current = nullptr;
    mjModel *model = nullptr;
    mjData *data = nullptr;
    bool fresh = false;
};

} // namespace

std::unique_ptr<Engine> make_engine(const std::vector<Shape> &shapes, const Choices &choices) {
    return std::make_unique<Mujoco>(shapes, choices);
}

std::string engine_version() {
    return mj_versionString();
}
