#include "sim/collide/side.h"

void tb_forget_sides(tb_batch *batch) {
    TB_RESERVE(batch->scratch.collide.sides, batch->shape_stride);
    batch->scratch.collide.visit++;
}

// One Newton step is enough for a quaternion that has only been rounded to floats.
static inline tb_quat widen_rotation(tb_quat q) {
    double scale = 1.5 - 0.5 * tb_quat_dot(q, q);
    return (tb_quat){q.x * scale, q.y * scale, q.z * scale, q.w * scale};
}

// Sets the axes from the frame's rotation. Returns the offset of the shape's centre.
TW_INLINE tb_vec3 turn_posture(const tb_side *side, tb_posture *p) {
    tb_collider body;
    tb_place_collider(&body, p->frame);
    tb_basis axes = tb_basis_of(body.axes);
    p->into_body = tb_invert_basis(&axes);
    if (!side->displaced) {
        p->axes = axes;
        memcpy(p->collider.axes, body.axes, sizeof body.axes);
        return TB_ZERO;
    }
    tb_collider own;
    tb_place_collider(&own, (tb_transform){.rotation = tb_compose(p->frame.rotation, side->place.rotation)});
    p->axes = tb_basis_of(own.axes);
    memcpy(p->collider.axes, own.axes, sizeof own.axes);
    return tb_out_of_collider(&body, side->place.position);
}

static inline void move_posture(tb_posture *p, tb_vec3 position, tb_vec3 offset) {
    p->frame.position = position;
    p->position = tb_four_of(position);
    p->collider.center = tb_add(position, offset);
    p->center = tb_four_of(p->collider.center);
}

// As tw_forecast_from.
static tb_four acceleration_of(const tb_batch *batch, int body, float substep) {
    if (!tb_is_pushed(batch, body))
        return tw_zero();
    tb_four gravity = tb_load_three(&batch->constants[body].half_kick),
            kick = gravity + tb_load_three(&batch->carry[body].support);
    float weight = tb_four_length(gravity), size = tb_four_length(kick);
    return kick * (2 / substep * (size > weight ? weight / size : 1));
}

__attribute__((noinline)) static void load(const tb_batch *batch, const tb_contact *contact, int shape,
                                           tb_side *side) {
    const tb_world *world = &batch->worlds[contact->world];
    int body = batch->geometry[shape].body;
    const tb_shape *own = tb_model_shape(batch, contact->world, shape);
    if (own->frame_rate > 0) {
        side->deformed = *own;
        side->deformed.time = tb_substep_time(batch, world);
        own = &side->deformed;
    }
    tb_posture *p = &side->now;
    p->collider.shape = own;
    p->rolls = own->type >= TB_CYLINDER && own->type <= TB_ELLIPSOID && own->half.x == own->half.z;
    p->frame.rotation = widen_rotation(tb_to_quat(batch->pose[body].rotation));
    side->displaced = batch->geometry[shape].displaced;
    side->core = tb_core_of(own);
    side->place = batch->place[shape];
    side->shift = tb_to_vec3(batch->pose[body].shift);
    side->offset = turn_posture(side, p);
    if (own->type == TB_PLANE && batch->links[body].activity == TB_FIXED)
        p->axes.y = tb_four_of(p->collider.axes[1] = batch->plane_normal[shape]);
    p->velocity = tb_load_three(&batch->motion[body].velocity);
    p->spin = tb_load_three(&batch->motion[body].spin);
    p->acceleration = acceleration_of(batch, body, contact->substep);
    side->visit = batch->scratch.collide.visit;
}

tb_side *tb_load_side(tb_batch *batch, const tb_contact *contact, int shape) {
    tb_side *side = &batch->scratch.collide.sides.items[shape - contact->world * batch->shape_stride];
    if (side->visit != batch->scratch.collide.visit)
        load(batch, contact, shape, side);
    side->now.collider.triangle = -1;
    tb_vec3 span =
        tb_subtract(batch->position[batch->geometry[shape].body], batch->position[contact->body_b]);
    move_posture(&side->now, tb_add(span, side->shift), side->offset);
    return side;
}

void tb_foresee_side(const tb_side *side, double time, tb_posture *later) {
    const tb_posture *now = &side->now;
    *later = *now;
    tw_quad turn = tw_turn(tb_spread_vector(now->spin * (float)time));
    later->frame.rotation = tb_compose(
        widen_rotation((tb_quat){turn.v.x[0], turn.v.y[0], turn.v.z[0], turn.w[0]}), now->frame.rotation);
    later->velocity += now->acceleration * (float)time;
    move_posture(later,
                 tb_add_scaled(now->frame.position, tb_vec3_of(now->velocity + later->velocity), time / 2),
                 turn_posture(side, later));
}

tb_collider tb_neighbour_collider(tb_batch *batch, const tb_contact *contact, const tb_posture *a,
                                  int shape) {
    if (shape == contact->shape_a) {
        tb_collider whole = a->collider;
        whole.triangle = -1;
        return whole;
    }
    if (contact->body_a == batch->ground)
        return tb_load_side(batch, contact, shape)->now.collider;
    return tb_collider_of(tb_model_shape(batch, contact->world, shape),
                          tb_attach(a->frame, batch->place[shape]));
}
