// The workloads of bench/scenes in Bullet, set up as a user who wants speed would: shapes, the dispatcher
// and the solver are made once, and only the world and its bodies are made again for each variant. It uses
// Bullet's defaults (10 iterations) at 60 Hz with sleep off, and prints the mean of each scene's metric.
#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <deque>

namespace {

class World {
  public:
    World(btDefaultCollisionConfiguration &configuration, btCollisionDispatcher &dispatcher,
          btConstraintSolver &solver, double friction, double restitution)
        : world(&dispatcher, &broadphase, &solver, &configuration),
          // Bullet multiplies the two bodies' values.
          friction(btScalar(std::sqrt(friction))), restitution(btScalar(std::sqrt(restitution))) {
        world.setGravity({0, -9.81F, 0});
        world.setForceUpdateAllAabbs(false);
    }
    World(const World &) = delete;
    World &operator=(const World &) = delete;
    ~World() {
        for (auto &joint : joints)
            world.removeConstraint(&joint);
        for (auto body = bodies.rbegin(); body != bodies.rend(); ++body)
            world.removeRigidBody(&*body);
    }

    btRigidBody &add(btCollisionShape &shape, double mass, double x, double y, double z,
                     const btQuaternion &rotation = btQuaternion::getIdentity()) {
        btRigidBody::btRigidBodyConstructionInfo info(btScalar(mass), nullptr, &shape);
        if (mass > 0)
            shape.calculateLocalInertia(info.m_mass, info.m_localInertia);
        info.m_startWorldTransform = btTransform(rotation, {btScalar(x), btScalar(y), btScalar(z)});
        info.m_friction = friction;
        info.m_restitution = restitution;
        btRigidBody &body = bodies.emplace_back(info);
        if (mass > 0)
            body.setActivationState(DISABLE_DEACTIVATION);
        world.addRigidBody(&body);
        return body;
    }

    // Joins two bodies at a point, or without `b` one to the world. They collide with nothing.
    void pin(btRigidBody &a, btRigidBody *b, const btVector3 &point) {
        btVector3 on_a = point - a.getCenterOfMassPosition();
        a.getBroadphaseHandle()->m_collisionFilterMask = 0;
        world.addConstraint(b ? &joints.emplace_back(a, *b, on_a, point - b->getCenterOfMassPosition())
                              : &joints.emplace_back(a, on_a),
                            true);
    }

    double widest_gap() const {
        double widest = 0;
        for (const auto &joint : joints) {
            btVector3 apart = joint.getRigidBodyA().getCenterOfMassTransform()(joint.getPivotInA()) -
                              joint.getRigidBodyB().getCenterOfMassTransform()(joint.getPivotInB());
            widest = std::fmax(widest, apart.length2());
        }
        return std::sqrt(widest);
    }

    void step() {
        world.stepSimulation(1.0F / 60, 0);
    }

    void run(int seconds) {
        for (int i = 0; i < 60 * seconds; i++)
            step();
    }

    btVector3 position(size_t body) const {
        return bodies[body].getCenterOfMassPosition();
    }
    size_t size() const {
        return bodies.size();
    }

  private:
    btDbvtBroadphase broadphase;
    std::deque<btRigidBody> bodies;
    std::deque<btPoint2PointConstraint> joints;
    btDiscreteDynamicsWorld world;
    btScalar friction, restitution;
};

struct Kit {
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btSequentialImpulseConstraintSolver solver;
    btStaticPlaneShape floor{{0, 1, 0}, 0};
    btBoxShape cube{{0.25F, 0.25F, 0.25F}};
    btSphereShape ball{0.25F};

    World world(double friction, double restitution) {
        return {configuration, dispatcher, solver, friction, restitution};
    }
};

double spaced(double from, double to, int index, int count) {
    return from + (to - from) * index / (count - 1);
}

double toss(Kit &kit) {
    double travel = 0;
    for (int variant = 0; variant < 64 * 64; variant++) {
        World world = kit.world(spaced(0.1, 0.9, variant / 64, 64), 0.3);
        world.add(kit.floor, 0, 0, 0, 0);
        btRigidBody &cube = world.add(kit.cube, 125, 0, 1, 0, btQuaternion({1, 0, 1}, SIMD_PI / 6));
        cube.setLinearVelocity({btScalar(spaced(0, 5, variant % 64, 64)), 0, 0});
        cube.setAngularVelocity({3, 1, 2});
        world.run(3);
        travel += world.position(1).x();
    }
    return travel / (64 * 64);
}

double topple(Kit &kit) {
    double on_floor = 0;
    for (int variant = 0; variant < 32 * 32; variant++) {
        World world = kit.world(0.5, 0);
        world.add(kit.floor, 0, 0, 0, 0);
        for (int row = 0; row < 5; row++)
            for (int i = 0; i < 5 - row; i++)
                world.add(kit.cube, 125, (i - (4 - row) / 2.0) * 0.52, 0.25 + 0.5 * row, 0);
        world.add(kit.ball, spaced(20, 400, variant / 32, 32), 0.1, 0.9, -3)
            .setLinearVelocity({0, 1, btScalar(spaced(5, 15, variant % 32, 32))});
        world.run(5);
        for (size_t cube = 1; cube <= 15; cube++)
            on_floor += world.position(cube).y() < 0.3 ? 1 : 0;
    }
    return on_floor / (32 * 32);
}

double chain(Kit &kit) {
    btCapsuleShapeX capsule(0.05F, 0.4F);
    double gaps = 0;
    for (int variant = 0; variant < 32 * 32; variant++) {
        World world = kit.world(0.25, 0);
        btRigidBody *previous = nullptr;
        for (int i = 0; i < 16; i++) {
            btRigidBody &link =
                world.add(capsule, i == 15 ? spaced(1, 20, variant / 32, 32) : 1, 0.25 + 0.5 * i, 10, 0);
            world.pin(link, previous, {0.5F * btScalar(i), 10, 0});
            previous = &link;
        }
        previous->setLinearVelocity({0, 0, btScalar(spaced(0, 5, variant % 32, 32))});
        double widest = 0;
        for (int i = 0; i < 300; i++) {
            world.step();
            widest = std::fmax(widest, world.widest_gap());
        }
        gaps += widest;
    }
    return gaps / (32 * 32);
}

double pyramid(Kit &kit) {
    const int base = 15;
    btBoxShape cube({0.5F, 0.5F, 0.5F});
    World world = kit.world(0.5, 0);
    world.add(kit.floor, 0, 0, 0, 0);
    for (int k = 0; k < base; k++)
        for (int i = 0; i < base - k; i++)
            for (int j = 0; j < base - k; j++)
                world.add(cube, 1000, (i - (base - 1 - k) / 2.0) * 1.05, 0.5 + k,
                          (j - (base - 1 - k) / 2.0) * 1.05);
    world.run(5);
    return base - 0.5 - world.position(world.size() - 1).y();
}

double pile(Kit &kit) {
    btBoxShape wall_x({0.5F, 5, 5}), wall_z({5, 5, 0.5F});
    btCapsuleShape capsule(0.15F, 0.3F);
    btCollisionShape *shapes[] = {&kit.ball, &kit.cube, &capsule};
    const double masses[] = {1000 * M_PI * 4 / 3 * 0.25 * 0.25 * 0.25, 125,
                             1000 * M_PI * 0.15 * 0.15 * (0.3 + 0.2)};
    World world = kit.world(0.5, 0);
    world.add(kit.floor, 0, 0, 0, 0);
    for (int side = 0; side < 2; side++) {
        world.add(wall_x, 0, 9 * side - 4.5, 5, 0);
        world.add(wall_z, 0, 0, 5, 9 * side - 4.5);
    }
    for (int k = 0; k < 10; k++)
        for (int i = 0; i < 10; i++)
            for (int j = 0; j < 10; j++)
                world.add(*shapes[(i + j + k) % 3], masses[(i + j + k) % 3], 0.7 * (i - 4.5) + 0.05 * (k % 2),
                          1 + 0.7 * k, 0.7 * (j - 4.5) + 0.05 * (k % 3));
    world.run(5);
    double height = 0;
    for (size_t body = 5; body < world.size(); body++)
        height += world.position(body).y();
    return height / 1000;
}

} // namespace

int main(int argc, char **argv) {
    const struct {
        const char *name;
        double (*run)(Kit &);
    } scenes[] = {{"toss", toss}, {"topple", topple}, {"chain", chain}, {"pyramid", pyramid}, {"pile", pile}};
    for (const auto &scene : scenes)
        if (argc == 2 && std::strcmp(argv[1], scene.name) == 0) {
            Kit kit;
            std::printf("%.9g\n", scene.run(kit));
            return 0;
        }
    std::fputs("usage: bullet toss|topple|chain|pyramid|pile\n", stderr);
    return 2;
}
