// Bullet, with its defaults: sequential impulses, 10 iterations. The shapes, the dispatcher and the solver
// are made once.
#include "bench/peers/peer.h"

#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <deque>
#include <optional>

namespace {

btVector3 to(bench_vector v) {
    return {btScalar(v.x), btScalar(v.y), btScalar(v.z)};
}
bench_vector from(const btVector3 &v) {
    return {v.x(), v.y(), v.z()};
}

class Bullet final : public Engine {
  public:
    explicit Bullet(const std::vector<Shape> &described) {
        for (const Shape &shape : described)
            shapes.emplace_back(make_shape(shape));
    }

    void load(const Variant &variant) override {
        broadphase.emplace();
        world.emplace(&dispatcher, &*broadphase, &solver, &configuration);
        world->setGravity(to(variant.gravity));
        world->setForceUpdateAllAabbs(false);
        world->getSolverInfo().m_restitutionVelocityThreshold = BOUNCE_SPEED;
        gDeactivationTime = SLEEP_TIME;
        for (const bench_body &body : variant.body)
            add_body(variant, body);
        for (const bench_joint &joint : variant.joint)
            world->addConstraint(joints.emplace_back(make_joint(joint)).get(), true);
    }

    void unload() override {
        for (auto &joint : joints)
            world->removeConstraint(joint.get());
        for (auto body = bodies.rbegin(); body != bodies.rend(); ++body)
            world->removeRigidBody(&*body);
        world.reset();
        joints.clear();
        bodies.clear();
    }

    void step(double seconds) override {
        world->stepSimulation(btScalar(seconds), 0);
    }

    Pose pose(int body) override {
        btQuaternion q = bodies[body].getOrientation();
        return {from(bodies[body].getCenterOfMassPosition()), {q.x(), q.y(), q.z(), q.w()}};
    }

    Motion motion(int body) override {
        return {from(bodies[body].getLinearVelocity()), from(bodies[body].getAngularVelocity())};
    }

  private:
    btCollisionShape *make_shape(const Shape &shape) {
        switch (shape.type) {
        case BENCH_PLANE:
            return new btStaticPlaneShape({0, 1, 0}, 0);
        case BENCH_BOX:
            return new btBoxShape(to(shape.half));
        case BENCH_SPHERE:
            return new btSphereShape(btScalar(shape.radius));
        case BENCH_CAPSULE:
            return new btCapsuleShape(btScalar(shape.radius), btScalar(2 * shape.half.y));
        case BENCH_CYLINDER:
            return new btCylinderShape(to(shape.half));
        case BENCH_HULL: {
            auto *hull = new btConvexHullShape;
            hull->setMargin(0.01F); // it lies outside the hull, and the default is 4 cm
            for (bench_vector point : shape.points)
                hull->addPoint(to(point));
            return hull;
        }
        default:
            btTriangleMesh &mesh = meshes.emplace_back();
            for (const bench_triangle &face : shape.faces)
                mesh.addTriangle(to(shape.points[face.at[0]]), to(shape.points[face.at[1]]),
                                 to(shape.points[face.at[2]]));
            return new btBvhTriangleMeshShape(&mesh, true);
        }
    }

    void add_body(const Variant &variant, const bench_body &body) {
        btRigidBody::btRigidBodyConstructionInfo info(btScalar(body.mass), nullptr, shapes[body.shape].get(),
                                                      to(body.mass > 0 ? body.inertia : bench_vector{}));
        bench_rotation q = body.rotation;
        info.m_startWorldTransform = btTransform(btQuaternion(q.x, q.y, q.z, q.w), to(body.position));
        // Bullet multiplies the two bodies' values, and damps by a share each second.
        info.m_friction = btScalar(std::sqrt(variant.friction));
        info.m_restitution = btScalar(std::sqrt(variant.restitution));
        info.m_linearDamping = btScalar(1 - std::exp(-body.damping));
        info.m_angularDamping = btScalar(1 - std::exp(-body.angular_damping));
        info.m_linearSleepingThreshold = SLEEP_SPEED;
        info.m_angularSleepingThreshold = 2 * SLEEP_SPEED;
        btRigidBody &made = bodies.emplace_back(info);
        made.setLinearVelocity(to(body.velocity));
        made.setAngularVelocity(to(body.spin));
        if (body.mass > 0 && !variant.sleep)
            made.setActivationState(DISABLE_DEACTIVATION);
        if (body.collides)
            world->addRigidBody(&made);
        else
            world->addRigidBody(&made, btBroadphaseProxy::DefaultFilter, 0);
    }

    btTypedConstraint *make_joint(const bench_joint &joint) {
        btRigidBody &a = bodies[joint.a],
                    &b = joint.b < 0 ? btTypedConstraint::getFixedBody() : bodies[joint.b];
        btTransform frame(joint.hinge ? shortestArcQuat({0, 0, 1}, to(joint.axis))
                                      : btQuaternion::getIdentity(),
                          to(joint.anchor)),
            on_a = a.getWorldTransform().inverseTimes(frame),
            on_b = b.getWorldTransform().inverseTimes(frame);
        if (!joint.hinge)
            return new btPoint2PointConstraint(a, b, on_a.getOrigin(), on_b.getOrigin());
        auto *hinge = new btHingeConstraint(a, b, on_a, on_b);
        if (joint.limited)
            hinge->setLimit(btScalar(joint.low), btScalar(joint.high));
        return hinge;
    }

    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btSequentialImpulseConstraintSolver solver;
    std::deque<btTriangleMesh> meshes;
    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::optional<btDbvtBroadphase> broadphase;
    std::deque<btRigidBody> bodies;
    std::vector<std::unique_ptr<btTypedConstraint>> joints;
    std::optional<btDiscreteDynamicsWorld> world;
};

} // namespace

std::unique_ptr<Engine> make_engine(const std::vector<Shape> &shapes, const Choices & /*choices*/) {
    return std::make_unique<Bullet>(shapes);
}

std::string engine_version() {
    return std::to_string(btGetVersion() / 100) + "." + std::to_string(btGetVersion() % 100);
}
