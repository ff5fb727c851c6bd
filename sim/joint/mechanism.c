#include "sim/joint/mechanism.h"

#include <string.h>

// A share that floats cannot tell from none.
#define ROUNDING 5e-8

// The most that a tree's limb may have of inertia about its joint, for each unit of its body's least.
#define MOST_LEVERAGE 1e4

typedef struct {
    tb_batch *batch;
    const tb_model *model;
    int world;
    int *first_end, *next_end; // each body's list of joint ends, which are numbered 2 * joint + side
    int *numbers;              // of each body within its mechanism, or -1
    int *parents;              // of each body, on the way to the first
    bool *taken;               // joints
    tb_ints bodies, joints;    // of the mechanism at hand
    TB_ARRAY(tb_joint_link) links;
} finder;

static int body_at(const finder *f, int end) {
    return end % 2 ? f->model->joints.items[end / 2].b : f->model->joints.items[end / 2].a;
}

static bool is_dynamic(const finder *f, int body) {
    return body >= 0 && f->model->bodies.items[body].type == TB_DYNAMIC;
}

// Lists the mechanism's dynamic bodies and its joints, breadth first.
static void explore(finder *f, int start) {
    f->bodies.count = f->joints.count = 0;
    f->numbers[start] = 0;
    f->parents[start] = -1;
    TB_PUSH(f->bodies, start);
    for (int i = 0; i < f->bodies.count; i++)
        for (int end = f->first_end[f->bodies.items[i]]; end >= 0; end = f->next_end[end]) {
            int other = body_at(f, end ^ 1);
            if (!f->taken[end / 2])
                TB_PUSH(f->joints, end / 2);
            f->taken[end / 2] = true;
            if (is_dynamic(f, other) && f->numbers[other] < 0) {
                f->numbers[other] = f->bodies.count;
                f->parents[other] = f->bodies.items[i];
                TB_PUSH(f->bodies, other);
            }
        }
}

static void explore_again(finder *f, int start) {
    for (int i = 0; i < f->bodies.count; i++)
        f->numbers[f->bodies.items[i]] = -1;
    for (int i = 0; i < f->joints.count; i++)
        f->taken[f->joints.items[i]] = false;
    explore(f, start);
}

// The middle is halfway between two bodies that are farthest apart. A loop is left to start from one side,
// which keeps the front of its elimination narrow.
static void explore_from_middle(finder *f, int body) {
    explore(f, body);
    int inner_joints = 0;
    for (int i = 0; i < f->joints.count; i++)
        inner_joints += is_dynamic(f, body_at(f, 2 * f->joints.items[i])) &&
                        is_dynamic(f, body_at(f, 2 * f->joints.items[i] + 1));
    if (inner_joints >= f->bodies.count)
        return;
    explore_again(f, f->bodies.items[f->bodies.count - 1]);
    int middle = f->bodies.items[f->bodies.count - 1];
    for (int ahead = middle; f->parents[ahead] >= 0 && f->parents[f->parents[ahead]] >= 0;) {
        ahead = f->parents[f->parents[ahead]];
        middle = f->parents[middle];
    }
    explore_again(f, middle);
}

// Whether the body at an end is symmetric about a principal axis, with a point joint on that axis there.
static bool is_on_axis(const finder *f, int end, int axis) {
    const tb_joint *joint = &f->model->joints.items[end / 2];
    const tb_body *body = &f->model->bodies.items[body_at(f, end)];
    tb_vec3 anchor = tb_relative(body->principal, joint->frames[end % 2]).position;
    double first = tb_dot(body->inertia, tb_axis((axis + 1) % 3)),
           second = tb_dot(body->inertia, tb_axis((axis + 2) % 3));
    return joint->type == TB_POINT_JOINT && fabs(first - second) <= ROUNDING * first &&
           tb_length(tb_cross(anchor, tb_axis(axis))) <= ROUNDING * sqrt(first / body->mass);
}

static int rod_axis_of(const finder *f, int body) {
    for (int axis = 0; axis < 3 && is_dynamic(f, body) && !f->model->bodies.items[body].locks; axis++) {
        int end = f->first_end[body];
        while (end >= 0 && is_on_axis(f, end, axis))
            end = f->next_end[end];
        if (end < 0)
            return axis;
    }
    return TB_NO_ROD;
}

// The body from which the mechanism can be solved as a tree, or -1. Rods alone have quicker passes.
static int root_of_tree(const finder *f) {
    int root = f->bodies.items[0], moorings = 0, rods = 0;
    for (int i = 0; i < f->joints.count; i++) {
        const tb_joint *joint = &f->model->joints.items[f->joints.items[i]];
        if (joint->type > TB_HINGE || isfinite(joint->break_force) || isfinite(joint->break_torque) ||
            tb_state_of_joint(f->batch, f->world, f->joints.items[i])->broken)
            return -1;
        if (!is_dynamic(f, joint->a) || !is_dynamic(f, joint->b)) {
            root = is_dynamic(f, joint->a) ? joint->a : joint->b;
            moorings++;
        }
    }
    for (int i = 0; i < f->bodies.count; i++) {
        if (f->model->bodies.items[f->bodies.items[i]].locks)
            return -1;
        rods += rod_axis_of(f, f->bodies.items[i]) != TB_NO_ROD;
    }
    return moorings <= 1 && f->joints.count - moorings < f->bodies.count && rods < f->bodies.count ? root
                                                                                                   : -1;
}

// Of a limb: its mass, a bound on how far from its joint that can resist turning, and the most that its
// bodies' own inertias can add.
typedef struct {
    double mass, reach, inertia;
} bulk;

static bulk bulk_of_limb(const finder *f, int number, const bulk *bulks) {
    const tb_body *body = &f->model->bodies.items[f->bodies.items[number]];
    double mass = body->mass, arm = 0, beyond = 0,
           inertia = tb_max(body->inertia.x, tb_max(body->inertia.y, body->inertia.z));
    for (int end = f->first_end[f->bodies.items[number]]; end >= 0; end = f->next_end[end]) {
        const tb_joint *joint = &f->model->joints.items[end / 2];
        int other = body_at(f, end ^ 1);
        arm = tb_max(arm, tb_length(tb_relative(body->principal, joint->frames[end % 2]).position));
        if (!is_dynamic(f, other) || f->numbers[other] < number)
            continue;
        const bulk *child = &bulks[f->numbers[other]];
        mass += child->mass;
        if (joint->type == TB_POINT_JOINT)
            continue;
        beyond = tb_max(beyond, child->reach);
        inertia += child->inertia;
    }
    return (bulk){mass, 2 * arm + beyond, inertia};
}

// Whether each body's inertia stands out from the rounding of its limb's.
static bool is_stout(const finder *f) {
    bulk *bulks = tb_allocate((size_t)f->bodies.count, sizeof *bulks);
    bool stout = true;
    for (int i = f->bodies.count - 1; stout && i >= 0; i--) {
        tb_vec3 inertia = f->model->bodies.items[f->bodies.items[i]].inertia;
        bulks[i] = bulk_of_limb(f, i, bulks);
        stout = bulks[i].mass * bulks[i].reach * bulks[i].reach + bulks[i].inertia <=
                MOST_LEVERAGE * tb_min(inertia.x, tb_min(inertia.y, inertia.z));
    }
    free(bulks);
    return stout;
}

// If the mechanism can be solved as a tree, lists it from its root.
static bool explore_as_tree(finder *f) {
    const int middle = f->bodies.items[0], root = root_of_tree(f);
    if (root < 0)
        return false;
    explore_again(f, root);
    if (is_stout(f))
        return true;
    explore_again(f, middle);
    return false;
}

static tb_joint_link link_for(finder *f, int index, int first_row) {
    static const int ROWS[] = {[TB_FIXED_JOINT] = 6, [TB_POINT_JOINT] = 3, [TB_HINGE] = 5, [TB_SLIDER] = 5};
    const tb_joint *joint = &f->model->joints.items[index];
    bool rigid = joint->low == joint->high, distance = joint->type == TB_DISTANCE_JOINT;
    bool acted_on = isfinite(joint->low) || isfinite(joint->high) || joint->motor ||
                    joint->stiffness + joint->damping + joint->friction > 0;
    tb_joint_link link = {joint->type,
                          {0, 0},
                          first_row,
                          distance ? rigid : ROWS[joint->type],
                          (distance ? !rigid : acted_on) ? 0 : -1,
                          {0, 0}};
    for (int side = 0; side < 2; side++) {
        int body = body_at(f, 2 * index + side);
        link.bodies[side] = is_dynamic(f, body) ? f->numbers[body] : f->bodies.count;
        link.rod_axes[side] = rod_axis_of(f, body);
        if (!is_dynamic(f, body))
            TB_PUSH(f->bodies, body);
    }
    return link;
}

static bool is_chain(const tb_mechanism_kind *kind) {
    for (int i = 0; i < kind->link_count; i++)
        for (int side = 0; side < 2; side++)
            if (kind->links[i].bodies[side] < kind->dynamic_count &&
                kind->links[i].rod_axes[side] == TB_NO_ROD)
                return false;
    for (int i = 0; i < kind->link_count - 1; i++)
        if (kind->pattern.panels[i].couplings[0].count + kind->pattern.panels[i].couplings[1].count != 1)
            return false;
    return !kind->towed && kind->pattern.count == kind->link_count;
}

static tb_mechanism_kind *find_kind(tb_rigging *rigging, tb_mechanism_kind wanted) {
    for (int i = rigging->kinds.count - 1; i >= 0; i--) {
        tb_mechanism_kind *kind = rigging->kinds.items[i];
        if (kind->link_count == wanted.link_count && kind->dynamic_count == wanted.dynamic_count &&
            kind->towed == wanted.towed && kind->is_tree == wanted.is_tree &&
            memcmp(kind->links, wanted.links, sizeof(tb_joint_link) * (size_t)wanted.link_count) == 0)
            return kind;
    }
    tb_mechanism_kind *kind = tb_allocate(1, sizeof *kind);
    *kind = wanted;
    kind->links = tb_arena_copy(&kind->arena, wanted.links, (size_t)wanted.link_count, sizeof(tb_joint_link));
    kind->pattern = tb_plan_pattern(kind);
    kind->is_chain = is_chain(kind);
    if (kind->is_tree)
        kind->tree = tb_plan_tree(kind);
    TB_PUSH(rigging->kinds, kind);
    return kind;
}

// The ground stands for every fixed body.
static int place_in_batch(const finder *f, int body) {
    int place = body < 0 ? f->batch->ground : f->world * f->batch->body_stride + body;
    return f->batch->links[place].activity == TB_FIXED ? f->batch->ground : place;
}

static void add_mechanism(finder *f) {
    tb_mechanism_kind wanted = {.dynamic_count = f->bodies.count, .link_count = f->joints.count};
    wanted.is_tree = explore_as_tree(f);
    TB_RESIZE(f->links, f->joints.count);
    for (int i = 0; i < f->links.count; i++) {
        f->links.items[i] = link_for(f, f->joints.items[f->joints.count - 1 - i], wanted.row_count);
        wanted.row_count += f->links.items[i].rows;
        wanted.slides |= f->links.items[i].type > TB_HINGE;
    }
    for (int i = 0; i < f->links.count; i++)
        if (f->links.items[i].axis_row == 0)
            f->links.items[i].axis_row = wanted.row_count++;
    wanted.body_count = f->bodies.count;
    wanted.has_loop = wanted.link_count >= wanted.dynamic_count + (wanted.body_count > wanted.dynamic_count);
    for (int i = wanted.dynamic_count; i < wanted.body_count; i++)
        wanted.towed |= place_in_batch(f, f->bodies.items[i]) != f->batch->ground;
    wanted.links = f->links.items;

    tb_mechanism_kind *kind = find_kind(f->batch->rigging, wanted);
    tb_ints *members = &kind->members;
    TB_PUSH(kind->changed, members->count / tb_member_size(kind));
    TB_PUSH(*members, f->world);
    for (int i = 0; i < f->bodies.count; i++)
        TB_PUSH(*members, place_in_batch(f, f->bodies.items[i]));
    for (int i = f->joints.count - 1; i >= 0; i--)
        TB_PUSH(*members, f->joints.items[i]);
}

static void find_mechanisms(tb_batch *batch, int world) {
    const tb_model *model = batch->worlds[world].model;
    size_t bodies = (size_t)model->bodies.count, joints = (size_t)model->joints.count;
    int *lists = tb_allocate(3 * bodies + 2 * joints, sizeof(int));
    finder f = {.batch = batch,
                .model = model,
                .world = world,
                .first_end = lists,
                .numbers = lists + bodies,
                .parents = lists + 2 * bodies,
                .next_end = lists + 3 * bodies,
                .taken = tb_allocate(joints, sizeof(bool))};
    memset(lists, -1, 2 * bodies * sizeof(int));
    for (int end = 2 * model->joints.count - 1; end >= 0; end--)
        if (model->joints.items[end / 2].present && is_dynamic(&f, body_at(&f, end))) {
            f.next_end[end] = f.first_end[body_at(&f, end)];
            f.first_end[body_at(&f, end)] = end;
        }
    for (int body = 0; body < model->bodies.count; body++)
        if (f.first_end[body] >= 0 && f.numbers[body] < 0) {
            explore_from_middle(&f, body);
            add_mechanism(&f);
        }
    void *arrays[] = {lists, f.taken, f.bodies.items, f.joints.items, f.links.items};
    for (int i = 0; i < TB_COUNT(arrays); i++)
        free(arrays[i]);
}

void tb_outdate_rigging(tb_batch *batch, int world) {
    if (!batch->rigging) {
        batch->rigging = tb_allocate(1, sizeof *batch->rigging);
        batch->rigging->outdated = tb_allocate((size_t)batch->world_capacity, sizeof(bool));
    }
    batch->rigging->outdated[world] = batch->rigging->some_outdated = true;
}

// The last mechanism fills each gap, so that few packs change.
static void drop_outdated(tb_mechanism_kind *kind, const bool *outdated) {
    int size = tb_member_size(kind), *members = kind->members.items;
    for (int at = kind->members.count - size; at >= 0; at -= size)
        if (outdated[members[at]]) {
            kind->members.count -= size;
            memmove(members + at, members + kind->members.count, (size_t)size * sizeof(int));
            TB_PUSH(kind->changed, at / size);
            TB_PUSH(kind->changed, kind->members.count / size);
        }
}

static void free_kind(tb_mechanism_kind *kind) {
    for (int i = 0; i < kind->packs.count; i++)
        free(kind->packs.items[i]);
    free(kind->packs.items);
    free(kind->members.items);
    free(kind->changed.items);
    tb_arena_free(&kind->arena);
    free(kind);
}

void tb_update_rigging(tb_batch *batch) {
    tb_rigging *rigging = batch->rigging;
    for (int k = 0; k < rigging->kinds.count; k++)
        drop_outdated(rigging->kinds.items[k], rigging->outdated);
    for (int w = 0; w < batch->world_count; w++) {
        if (rigging->outdated[w])
            find_mechanisms(batch, w);
        rigging->outdated[w] = false;
    }
    int kept = 0;
    for (int k = 0; k < rigging->kinds.count; k++)
        if (rigging->kinds.items[k]->members.count)
            rigging->kinds.items[kept++] = rigging->kinds.items[k];
        else
            free_kind(rigging->kinds.items[k]);
    rigging->kinds.count = kept;
    rigging->some_outdated = false;
}

void tb_free_joints(tb_batch *batch) {
    tb_rigging *rigging = batch->rigging;
    if (!rigging)
        return;
    for (int k = 0; k < rigging->kinds.count; k++)
        free_kind(rigging->kinds.items[k]);
    free(rigging->kinds.items);
    free(rigging->packs.items);
    free(rigging->outdated);
    free(rigging->spare.items);
    free(rigging);
    batch->rigging = NULL;
}
