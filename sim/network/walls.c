// The harm that corrections do: overlaps, and bodies pushed through walls.
#include "sim/collide/distance.h"
#include "sim/network/session.h"

double tb_depth_of(const tb_actor *self, int number) {
    const tb_body *body = tb_body_of(self, number);
    tb_transform frame = tb_state_of(self, number).frame;
    double gap = 0;
    for (int k = 0; k < self->model->shapes.count; k++) {
        const tb_shape *other = &self->model->shapes.items[k];
        if (other->type != TB_PLANE &&
            tb_length(tb_subtract(self->batch->position[number], self->batch->position[other->body])) >
                self->batch->constants[number].extent + self->batch->constants[other->body].extent)
            continue;
        tb_shape now = tb_read_shape(self->batch, 0, other);
        for (int i = body->first_shape; i < body->first_shape + body->shape_count; i++)
            if (tb_can_collide(self->model, i, k))
                gap = tb_min(tb_shape_gap(&self->model->shapes.items[i], frame, &now,
                                          tb_state_of(self, other->body).frame, gap),
                             gap);
    }
    return -gap;
}

static bool is_in_the_way(const tb_actor *self, int shape, tb_vec3 from, tb_vec3 to) {
    static const tb_shape POINT = {.type = TB_SPHERE, .place.rotation.w = 1};
    tb_shape wall = tb_read_shape(self->batch, 0, &self->model->shapes.items[shape]);
    return tb_body_of(self, wall.body)->present &&
           tb_shape_sweep(&POINT, (tb_transform){from, TB_NO_ROTATION}, tb_subtract(to, from), &wall,
                          tb_state_of(self, wall.body).frame) <= 1;
}

// Whether the body has come through a wall since it was at `from`, and the server's is on the other side.
static bool is_through(const tb_actor *server, const tb_actor *self, int number, int wall, tb_vec3 from) {
    tb_vec3 now = tb_state_of(self, number).center, truth = tb_state_of(server, number).center;
    return !isnan(truth.x) && is_in_the_way(self, wall, from, now) && is_in_the_way(self, wall, truth, now);
}

// A body whose centre is in a wall may yet come out on the side that it went in by. A plane has no other
// side.
void tb_watch_walls(const tb_actor *server, tb_client *client, int number, tb_vec3 from) {
    tb_actor self = tb_actor_in(client->batch);
    const tb_body *body = tb_body_of(&self, number);
    tb_follower *follower = &client->followers.items[number];
    tb_vec3 now = tb_state_of(&self, number).center;
    int left =
        follower->wall && !is_in_the_way(&self, follower->wall - 1, now, now) ? follower->wall - 1 : -1;
    if (left >= 0) {
        follower->tunnelled |= is_through(server, &self, number, left, follower->before_wall);
        follower->wall = 0;
    }
    for (int i = 0; body->shape_count && i < self.model->shapes.count; i++) {
        const tb_shape *shape = &self.model->shapes.items[i];
        if (i == left || shape->type == TB_PLANE || tb_body_of(&self, shape->body)->type == TB_DYNAMIC ||
            !tb_can_collide(self.model, body->first_shape, i) || !is_in_the_way(&self, i, from, now))
            continue;
        if (!is_in_the_way(&self, i, now, now)) {
            follower->tunnelled |= is_through(server, &self, number, i, from);
        } else if (!follower->wall) {
            follower->wall = 1 + i;
            follower->before_wall = from;
        }
    }
}
