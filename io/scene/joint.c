// Joints, from their keys to a model's.
#include "io/scene/builder.h"
#include "io/scene/compilation.h"

#include <string.h>

static void compile_motor(tb_compilation *c, tb_joint_template *joint, const char *path, const char *unit) {
    const tb_motor_spec *motor = &((const tb_joint_spec *)joint->form.prototype)->motor;
    const tb_node *node = tb_lookup(joint->form.node, "motor");
    if (!node || joint->form.broken)
        return;
    if (!motor->speed == !motor->target || !motor->target != !tb_lookup(node, "stiffness") ||
        (motor->speed && tb_lookup(node, "damping"))) {
        tb_error(c->context.problems, node->where,
                 "%s.motor: give {speed, max_force}, or for a servo {target, stiffness, damping, max_force}",
                 path);
        return;
    }
    joint->goal_node = motor->speed ? motor->speed : motor->target;
    if (!tb_needs_signals(&c->context, joint->goal_node))
        joint->goal =
            tb_compile_quantity(&c->context, joint->goal_node,
                                tb_format(c->context.arena, "%s.motor.%s", path, joint->goal_node->key->text),
                                motor->speed ? tb_format(c->context.arena, "%s/s", unit) : unit);
}

const tb_node *tb_compile_joint(tb_compilation *c, tb_body_entry *entry, const char *path) {
    tb_joint_template *joint = entry->joint = tb_arena_take(c->context.arena, 1, sizeof *joint);
    joint->form = tb_compile_form(&c->context, &TB_JOINT_SECTION, entry->node, path);
    const tb_joint_spec *spec = joint->form.prototype;
    const char *unit = spec->type == TB_HINGE ? "rad" : "m";
    memcpy(joint->counters, c->scope.counters, sizeof joint->counters);
    joint->a = tb_compile_reference(c, spec->a, path, "a");
    joint->b = tb_compile_reference(c, spec->b, path, "b");
    tb_compile_interval(c, spec->limits, tb_join_path(c->context.arena, path, "limits"), unit, joint->limits);
    compile_motor(c, joint, path, unit);
    entry->broken |=
        joint->form.broken || (spec->limits && !(joint->limits[0].length && joint->limits[1].length));
    return spec->condition;
}

// While the scene is being loaded, the first variant that makes a copy compiles its goal with its counters.
static int steering_for(tb_builder *builder, const tb_body_entry *entry, int copy) {
    tb_joint_template *from = entry->joint;
    tb_scene *scene = builder->loading;
    while (scene && from->steerings.count <= copy)
        TB_ARENA_PUSH(&scene->arena, from->steerings, 0);
    if (scene && !from->steerings.items[copy]) {
        tb_steering steering = {
            scene->groups.items[entry->group].range.first + copy,
            tb_compile_with_signals(builder, from->counters, from->goal_node,
                                    tb_join_path(&scene->arena, from->form.path, "motor"))};
        TB_ARENA_PUSH(&scene->arena, scene->measures.steerings, steering);
        from->steerings.items[copy] = scene->measures.steerings.count;
    }
    return copy < from->steerings.count ? from->steerings.items[copy] - 1 : -1;
}

// A distance joint is a rod, unless something is given that needs its length to change.
static void set_length(const tb_joint_template *from, const tb_joint_spec *spec, tb_joint *joint) {
    double length = tb_given_or(spec->length, tb_length(tb_subtract(joint->anchor, joint->anchor_b)));
    bool elastic = tb_lookup(from->form.node, "spring"),
         rod = !spec->limits && !joint->motor && !elastic && spec->friction == 0;
    joint->slack = spec->slack != 0;
    joint->rest = tb_given_or(spec->spring.rest, length);
    if ((joint->slack && !elastic) || rod)
        joint->high = tb_min(joint->high, length);
    if (!joint->slack && rod)
        joint->low = length;
}

static bool check_joint(tb_builder *builder, const tb_model *model, const tb_form *form,
                        const tb_joint_spec *spec, const tb_joint *joint) {
    const tb_body *a = &model->bodies.items[joint->a],
                  *b = joint->b < 0 ? NULL : &model->bodies.items[joint->b];
    if (a == b || (b && a->world != b->world))
        return tb_refuse(builder, form, "b", "a joint needs two different bodies, in one world");
    if (a->type != TB_DYNAMIC && (!b || b->type != TB_DYNAMIC))
        tb_caution(builder, form, "a", "this joint has no dynamic body, so it does nothing");
    if (!isnan(spec->axis.x) && !isnormal(tb_dot(spec->axis, spec->axis)))
        return tb_refuse(builder, form, "axis", "the axis cannot be zero");
    if (joint->type == TB_DISTANCE_JOINT && !b && isnan(spec->anchor_b.x))
        return tb_refuse(builder, form, "type",
                         "a distance joint to the world needs 'anchor_b', its fixed end");
    if (!(joint->low <= joint->high))
        return tb_refuse(builder, form, "limits", "expected [low, high], with the lower first");
    return true;
}

void tb_build_joint(tb_builder *builder, tb_model *model, const tb_body_entry *entry, int copy) {
    const tb_joint_template *from = entry->joint;
    tb_joint_spec spec;
    int a = tb_build_reference(builder, &from->a), b = tb_build_reference(builder, &from->b);
    if (!tb_fill(builder, &from->form, &spec) || a < 0 || (b < 0 && from->b.node))
        return;
    const tb_body *bodies = model->bodies.items;
    tb_joint *joint = &model->joints.items[builder->scene->groups.items[entry->group].range.first + copy];
    *joint = (tb_joint){
        .collide = spec.collide != 0,
        .type = spec.type,
        .a = a,
        .b = b,
        .anchor = isnan(spec.anchor.x) ? bodies[a].start.position : spec.anchor,
        .axis = isnan(spec.axis.x) ? tb_axis(0) : tb_normalize(spec.axis),
        .low = spec.limits ? tb_evaluate(builder, &from->limits[0]) : -INFINITY,
        .high = spec.limits ? tb_evaluate(builder, &from->limits[1]) : INFINITY,
        .motor = spec.motor.speed    ? TB_SPEED_MOTOR
                 : spec.motor.target ? TB_SERVO
                                     : TB_NO_MOTOR,
        .steering = from->goal_node && !from->goal.length ? steering_for(builder, entry, copy) : -1,
        .goal = from->goal.length ? tb_evaluate(builder, &from->goal) : 0,
        .max_force = tb_given_or(spec.motor.max_force, INFINITY),
        .motor_stiffness = tb_given_or(spec.motor.stiffness, 0),
        .motor_damping = spec.motor.damping,
        .stiffness = spec.spring.stiffness,
        .damping = spec.spring.damping,
        .rest = tb_given_or(spec.spring.rest, 0),
        .friction = spec.friction,
        .break_force = tb_given_or(spec.break_force, INFINITY),
        .break_torque = tb_given_or(spec.break_torque, INFINITY),
    };
    joint->anchor_b = !isnan(spec.anchor_b.x)                      ? spec.anchor_b
                      : joint->type == TB_DISTANCE_JOINT && b >= 0 ? bodies[b].start.position
                                                                   : joint->anchor;
    if (joint->type == TB_DISTANCE_JOINT)
        set_length(from, &spec, joint);
    joint->exists = check_joint(builder, model, &from->form, &spec, joint);
    tb_set_joint_frames(joint, bodies[a].start,
                        b < 0 ? (tb_transform){.rotation = TB_NO_ROTATION} : bodies[b].start);
    tb_enlist_joint(model, joint, false);
}
