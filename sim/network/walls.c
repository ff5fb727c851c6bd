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

// A body whose centre is in a wall may yet come out on the side that it went in by.
void tb_watch_walls(const tb_actor *server, tb_client *client, int number, tb_vec3 from) {
    tb_actor self = tb_actor_in(client->batch);
    const tb_body *body = tb_body_of(&self, number);
    tb_follower *follower = &client->followers.items[number];
    tb_vec3 now = tb_state_of(&self, number).center, truth = tb_state_of(server, number).center;
    for (int i = 0; body->shape_count && !follower->wall && i < self.model->shapes.count; i++)
        if (tb_body_of(&self, self.model->shapes.items[i].body)->type != TB_DYNAMIC &&
            tb_can_collide(self.model, body->first_shape, i) && is_in_the_way(&self, i, from, now)) {
            follower->wall = 1 + i;
            follower->before_wall = from;
        }
    int wall = follower->wall - 1;
    if (wall < 0 || is_in_the_way(&self, wall, now, now))
        return;
    follower->tunnelled |= !isnan(truth.x) && is_in_the_way(&self, wall, follower->before_wall, now) &&
                           is_in_the_way(&self, wall, truth, now);
    follower->wall = 0;
}
