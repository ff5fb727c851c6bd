// ODE, with QuickStep at 20 iterations, four points a contact, and friction that scales with the load. Small
// scenes test every pair, and large ones sweep and prune.
#include "bench/peers/peer.h"

#include <ode/ode.h>

#include <cmath>

namespace {

// The arrays that a convex geom or a mesh points to.
struct Surface {
    std::vector<dReal> planes, points;
    std::vector<unsigned> polygons;
    dTriMeshDataID mesh = nullptr;
};

Surface make_surface(const Shape &shape) {
    Surface surface;
    if (shape.type == BENCH_MESH) {
        surface.mesh = dGeomTriMeshDataCreate();
        dGeomTriMeshDataBuildDouble(surface.mesh, shape.points.data(), sizeof(bench_vector), shape.vertices,
                                    shape.faces.data(), 3 * shape.triangles, sizeof(bench_triangle));
        dGeomTriMeshDataPreprocess2(surface.mesh, 1U << dTRIDATAPREPROCESS_BUILD_FACE_ANGLES, nullptr);
        return surface;
    }
    for (bench_vector point : shape.points)
        surface.points.insert(surface.points.end(), {point.x, point.y, point.z});
    for (const bench_triangle &face : shape.faces) {
        bench_vector corner = shape.points[face.at[0]],
                     normal = cross(shape.points[face.at[1]] - corner, shape.points[face.at[2]] - corner);
        normal = 1 / std::sqrt(dot(normal, normal)) * normal;
        surface.planes.insert(surface.planes.end(), {normal.x, normal.y, normal.z, dot(normal, corner)});
        surface.polygons.push_back(3);
        surface.polygons.insert(surface.polygons.end(), face.at, face.at + 3);
    }
    return surface;
}

bench_vector from(const dReal *v) {
    return {v[0], v[1], v[2]};
}

class Ode final : public Engine {
  public:
    Ode(const std::vector<Shape> &shapes, const Choices &choices) : shapes(shapes), choices(choices) {
        dInitODE2(0);
        dAllocateODEDataForThread(dAllocateMaskAll);
        for (const Shape &shape : shapes)
            surfaces.push_back(make_surface(shape));
        world = dWorldCreate();
        contacts = dJointGroupCreate(0);
        joints = dJointGroupCreate(0);
        dWorldSetQuickStepNumIterations(world, 20);
        dWorldSetContactSurfaceLayer(world, 0.001);
        dWorldSetCFM(world, 1e-8);
        dWorldSetAutoDisableLinearThreshold(world, SLEEP_SPEED);
        dWorldSetAutoDisableAngularThreshold(world, 2 * SLEEP_SPEED);
        dWorldSetAutoDisableTime(world, SLEEP_TIME);
    }

    void load(const Variant &variant) override {
        space =
            choices.large ? dSweepAndPruneSpaceCreate(nullptr, dSAP_AXES_XZY) : dSimpleSpaceCreate(nullptr);
        dWorldSetGravity(world, variant.gravity.x, variant.gravity.y, variant.gravity.z);
        dWorldSetAutoDisableFlag(world, variant.sleep);
        surface.mode = dContactApprox1 | (variant.restitution > 0 ? dContactBounce : 0);
        surface.mu = variant.friction;
        surface.bounce = variant.restitution;
        surface.bounce_vel = BOUNCE_SPEED;
        jointed = variant.joints > 0;
        for (const bench_body &body : variant.body) {
            bodies.push_back(body.mass > 0 ? make_body(body, 1 / (variant.rate * choices.substeps))
                                           : nullptr);
            if (body.collides)
                add_geom(body, bodies.back());
        }
        for (const bench_joint &joint : variant.joint)
            add_joint(joint);
    }

    void unload() override {
        dJointGroupEmpty(joints);
        dSpaceDestroy(space);
        for (dBodyID body : bodies)
            if (body)
                dBodyDestroy(body);
        bodies.clear();
    }

    void step(double seconds) override {
        dSpaceCollide(space, this,
                      [](void *self, dGeomID a, dGeomID b) { static_cast<Ode *>(self)->meet(a, b); });
        dWorldQuickStep(world, seconds);
        dJointGroupEmpty(contacts);
    }

    Pose pose(int body) override {
        const dReal *q = dBodyGetQuaternion(bodies[body]);
        return {from(dBodyGetPosition(bodies[body])), {q[1], q[2], q[3], q[0]}};
    }

    Motion motion(int body) override {
        return {from(dBodyGetLinearVel(bodies[body])), from(dBodyGetAngularVel(bodies[body]))};
    }

  private:
    void meet(dGeomID first, dGeomID second) {
        dBodyID a = dGeomGetBody(first), b = dGeomGetBody(second);
        if (!(a && dBodyIsEnabled(a)) && !(b && dBodyIsEnabled(b)))
            return;
        if (jointed && a && b && dAreConnectedExcluding(a, b, dJointTypeContact))
            return;
        // Against a mesh ODE keeps the first points that it finds, which may all be on one triangle.
        constexpr int ON_MESH = 8;
        bool mesh = dGeomGetClass(first) == dTriMeshClass || dGeomGetClass(second) == dTriMeshClass;
        dContactGeom points[ON_MESH];
        int count = dCollide(first, second, mesh ? ON_MESH : 4, points, sizeof *points);
        for (int i = 0; i < count; i++) {
            dContact contact = {surface, points[i], {}};
            dJointAttach(dJointCreateContact(world, contacts, &contact), a, b);
        }
    }

    dBodyID make_body(const bench_body &body, double step) {
        dBodyID made = dBodyCreate(world);
        dMass mass;
        dMassSetParameters(&mass, body.mass, 0, 0, 0, body.inertia.x, body.inertia.y, body.inertia.z, 0, 0,
                           0);
        dBodySetMass(made, &mass);
        dQuaternion rotation = {body.rotation.w, body.rotation.x, body.rotation.y, body.rotation.z};
        dBodySetQuaternion(made, rotation);
        dBodySetPosition(made, body.position.x, body.position.y, body.position.z);
        dBodySetLinearVel(made, body.velocity.x, body.velocity.y, body.velocity.z);
        dBodySetAngularVel(made, body.spin.x, body.spin.y, body.spin.z);
        dBodySetDamping(made, 1 - std::exp(-body.damping * step), 1 - std::exp(-body.angular_damping * step));
        return made;
    }

    dGeomID make_geom(const bench_body &body) {
        const Shape &shape = shapes[body.shape];
        const Surface &own = surfaces[body.shape];
        bench_vector up = rotate(body.rotation, {0, 1, 0});
        switch (shape.type) {
        case BENCH_PLANE:
            return dCreatePlane(space, up.x, up.y, up.z, dot(up, body.position));
        case BENCH_BOX:
            return dCreateBox(space, 2 * shape.half.x, 2 * shape.half.y, 2 * shape.half.z);
        case BENCH_SPHERE:
            return dCreateSphere(space, shape.radius);
        case BENCH_CAPSULE:
            return dCreateCapsule(space, shape.radius, 2 * shape.half.y);
        case BENCH_CYLINDER:
            return dCreateCylinder(space, shape.radius, 2 * shape.half.y);
        case BENCH_HULL:
            return dCreateConvex(space, own.planes.data(), shape.triangles, own.points.data(), shape.vertices,
                                 own.polygons.data());
        default:
            return dCreateTriMesh(space, own.mesh, nullptr, nullptr, nullptr);
        }
    }

    void add_geom(const bench_body &body, dBodyID owner) {
        int type = shapes[body.shape].type;
        bool along_z = type == BENCH_CAPSULE || type == BENCH_CYLINDER;
        dQuaternion upright = {along_z ? M_SQRT1_2 : 1, along_z ? -M_SQRT1_2 : 0, 0, 0},
                    rotation = {body.rotation.w, body.rotation.x, body.rotation.y, body.rotation.z}, both;
        dGeomID geom = make_geom(body);
        if (owner) {
            dGeomSetBody(geom, owner);
            if (along_z)
                dGeomSetOffsetQuaternion(geom, upright);
        } else if (type != BENCH_PLANE) {
            dQMultiply0(both, rotation, upright);
            dGeomSetQuaternion(geom, both);
            dGeomSetPosition(geom, body.position.x, body.position.y, body.position.z);
        }
    }

    void add_joint(const bench_joint &joint) {
        dJointID made = joint.hinge ? dJointCreateHinge(world, joints) : dJointCreateBall(world, joints);
        dJointAttach(made, bodies[joint.a], joint.b < 0 ? nullptr : bodies[joint.b]);
        (joint.hinge ? dJointSetHingeAnchor : dJointSetBallAnchor)(made, joint.anchor.x, joint.anchor.y,
                                                                   joint.anchor.z);
        if (joint.hinge)
            dJointSetHingeAxis(made, joint.axis.x, joint.axis.y, joint.axis.z);
        if (joint.limited) {
            dJointSetHingeParam(made, dParamLoStop, joint.low);
            dJointSetHingeParam(made, dParamHiStop, joint.high);
        }
    }

    const std::vector<Shape> &shapes;
    Choices choices;
    std::vector<Surface> surfaces;
    dWorldID world;
    dJointGroupID contacts, joints;
    dSpaceID space = nullptr;
    dSurfaceParameters surface = {};
    std::vector<dBodyID> bodies; // null for static ones
    bool jointed = false;
};

} // namespace

std::unique_ptr<Engine> make_engine(const std::vector<Shape> &shapes, const Choices &choices) {
    return std::make_unique<Ode>(shapes, choices);
}

std::string engine_version() {
    return dODE_VERSION;
}
