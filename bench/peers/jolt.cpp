// Jolt, with its defaults: 10 velocity and 2 position iterations. The shapes, the allocator and the system
// are made once, jobs run on the calling thread, and nothing takes a lock.
#include "bench/peers/peer.h"

// Jolt's other headers need this one first.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/GroupFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <stdexcept>

namespace {

JPH::Vec3 to(bench_vector v) {
    return {float(v.x), float(v.y), float(v.z)};
}
bench_vector from(JPH::Vec3 v) {
    return {v.GetX(), v.GetY(), v.GetZ()};
}

enum : JPH::ObjectLayer { FIXED, MOVING, INTANGIBLE, LAYER_COUNT };

struct Layers final : JPH::BroadPhaseLayerInterface,
                      JPH::ObjectVsBroadPhaseLayerFilter,
                      JPH::ObjectLayerPairFilter {
    JPH::uint GetNumBroadPhaseLayers() const override {
        return LAYER_COUNT;
    }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override {
        return JPH::BroadPhaseLayer(JPH::uint8(layer));
    }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
    const char *GetBroadPhaseLayerName(JPH::BroadPhaseLayer) const override {
        return "layer";
    }
#endif
    bool ShouldCollide(JPH::ObjectLayer a, JPH::ObjectLayer b) const override {
        return a != INTANGIBLE && b != INTANGIBLE && (a == MOVING || b == MOVING);
    }
    bool ShouldCollide(JPH::ObjectLayer a, JPH::BroadPhaseLayer b) const override {
        return ShouldCollide(a, JPH::ObjectLayer(b.GetValue()));
    }
};

JPH::ShapeSettings::ShapeResult make_shape(const Shape &shape) {
    auto radius = float(shape.radius), half_length = float(shape.half.y);
    JPH::Array<JPH::Vec3> points;
    JPH::TriangleList triangles;
    for (bench_vector point : shape.points)
        points.push_back(to(point));
    for (const bench_triangle &face : shape.faces)
        triangles.emplace_back(points[face.at[0]], points[face.at[1]], points[face.at[2]]);
    switch (shape.type) {
    case BENCH_PLANE:
        return JPH::PlaneShapeSettings(JPH::Plane(JPH::Vec3::sAxisY(), 0)).Create();
    case BENCH_BOX:
        return JPH::BoxShapeSettings(to(shape.half)).Create();
    case BENCH_SPHERE:
        return JPH::SphereShapeSettings(radius).Create();
    case BENCH_CAPSULE:
        return JPH::CapsuleShapeSettings(half_length, radius).Create();
    case BENCH_CYLINDER:
        return JPH::CylinderShapeSettings(half_length, radius).Create();
    case BENCH_HULL:
        return JPH::ConvexHullShapeSettings(points).Create();
    default:
        return JPH::MeshShapeSettings(triangles).Create();
    }
}

class Jolt final : public Engine {
  public:
    Jolt(const std::vector<Shape> &described, const Choices &choices) : choices(choices) {
        for (const Shape &shape : described)
            shapes.push_back(make_shape(shape).Get());
        // Each step clears tables of these sizes, so they are no larger than they must be.
        JPH::uint most = choices.large ? 2048 : 32;
        system.Init(most, 0, 8 * most, 8 * most, layers, layers, layers);
        JPH::PhysicsSettings settings;
        settings.mMinVelocityForRestitution = BOUNCE_SPEED;
        settings.mPointVelocitySleepThreshold = SLEEP_SPEED;
        settings.mTimeBeforeSleep = SLEEP_TIME;
        system.SetPhysicsSettings(settings);
    }

    void load(const Variant &variant) override {
        system.SetGravity(to(variant.gravity));
        JPH::Ref<JPH::GroupFilterTable> joined =
            variant.joints ? new JPH::GroupFilterTable(variant.bodies) : nullptr;
        for (const bench_body &body : variant.body)
            add_body(variant, body, joined);
        JPH::BodyInterface &interface = system.GetBodyInterfaceNoLock();
        interface.AddBodiesFinalize(ids.data(), variant.bodies,
                                    interface.AddBodiesPrepare(ids.data(), variant.bodies),
                                    JPH::EActivation::Activate);
        for (const bench_joint &joint : variant.joint) {
            if (joint.b >= 0)
                joined->DisableCollision(joint.a, joint.b);
            system.AddConstraint(make_joint(joint));
        }
        system.OptimizeBroadPhase();
    }

    void unload() override {
        for (JPH::Constraint *joint : system.GetConstraints())
            system.RemoveConstraint(joint);
        system.GetBodyInterfaceNoLock().RemoveBodies(ids.data(), int(ids.size()));
        system.GetBodyInterfaceNoLock().DestroyBodies(ids.data(), int(ids.size()));
        ids.clear();
        bodies.clear();
    }

    void step(double seconds) override {
        if (system.Update(float(seconds), 1, &allocator, &jobs) != JPH::EPhysicsUpdateError::None)
            throw std::runtime_error("Jolt has dropped contacts; choose 'large'");
    }

    Pose pose(int body) override {
        JPH::Quat q = bodies[body]->GetRotation();
        return {from(bodies[body]->GetCenterOfMassPosition()), {q.GetX(), q.GetY(), q.GetZ(), q.GetW()}};
    }

    Motion motion(int body) override {
        return {from(bodies[body]->GetLinearVelocity()), from(bodies[body]->GetAngularVelocity())};
    }

  private:
    void add_body(const Variant &variant, const bench_body &body, const JPH::GroupFilter *joined) {
        bench_rotation q = body.rotation;
        JPH::ObjectLayer layer = !body.collides ? INTANGIBLE : body.mass > 0 ? MOVING : FIXED;
        JPH::BodyCreationSettings settings(
            shapes[body.shape], to(body.position), JPH::Quat(q.x, q.y, q.z, q.w),
            body.mass > 0 ? JPH::EMotionType::Dynamic : JPH::EMotionType::Static, layer);
        settings.mOverrideMassProperties = JPH::EOverrideMassProperties::MassAndInertiaProvided;
        settings.mMassPropertiesOverride.mMass = float(body.mass);
        settings.mMassPropertiesOverride.mInertia = JPH::Mat44::sScale(to(body.inertia));
        settings.mLinearVelocity = to(body.velocity);
        settings.mAngularVelocity = to(body.spin);
        settings.mFriction = float(variant.friction);
        settings.mRestitution = float(variant.restitution);
        settings.mLinearDamping = float(body.damping);
        settings.mAngularDamping = float(body.angular_damping);
        settings.mAllowSleeping = variant.sleep;
        settings.mApplyGyroscopicForce = choices.gyroscopic;
        settings.mCollisionGroup = JPH::CollisionGroup(joined, 0, JPH::uint32(bodies.size()));
        JPH::Body *made = system.GetBodyInterfaceNoLock().CreateBody(settings);
        if (!made)
            throw std::runtime_error("too many bodies for Jolt; choose 'large'");
        bodies.push_back(made);
        ids.push_back(made->GetID());
    }

    // Jolt measures a hinge's second body from its first.
    JPH::Constraint *make_joint(const bench_joint &joint) {
        JPH::Body &first = joint.b < 0 ? JPH::Body::sFixedToWorld : *bodies[joint.b],
                  &second = *bodies[joint.a];
        if (!joint.hinge) {
            JPH::PointConstraintSettings point;
            point.mPoint1 = point.mPoint2 = to(joint.anchor);
            return point.Create(first, second);
        }
        JPH::HingeConstraintSettings hinge;
        hinge.mPoint1 = hinge.mPoint2 = to(joint.anchor);
        hinge.mHingeAxis1 = hinge.mHingeAxis2 = to(joint.axis);
        hinge.mNormalAxis1 = hinge.mNormalAxis2 = to(joint.axis).GetNormalizedPerpendicular();
        if (joint.limited) {
            hinge.mLimitsMin = float(joint.low);
            hinge.mLimitsMax = float(joint.high);
        }
        return hinge.Create(first, second);
    }

    Choices choices;
    Layers layers;
    JPH::TempAllocatorImpl allocator{64 << 20};
    JPH::JobSystemSingleThreaded jobs{JPH::cMaxPhysicsJobs};
    std::vector<JPH::ShapeRefC> shapes;
    JPH::PhysicsSystem system;
    std::vector<JPH::Body *> bodies;
    std::vector<JPH::BodyID> ids; // Jolt reorders these
};

} // namespace

std::unique_ptr<Engine> make_engine(const std::vector<Shape> &shapes, const Choices &choices) {
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
    return std::make_unique<Jolt>(shapes, choices);
}

std::string engine_version() {
    return std::to_string(JPH_VERSION_MAJOR) + "." + std::to_string(JPH_VERSION_MINOR);
}
