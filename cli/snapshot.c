#include "cli/snapshot.h"

#include "cli/formats.h"
#include "sim/collide/contacts.h"
#include "sim/collide/distance.h"
#include "sim/observe/body_state.h"
#include "sim/observe/ledger.h"

#include <inttypes.h>
#include <stdio.h>

// A snapshot is sections of items with fields, which in JSON are lists of objects.
typedef struct {
    const tb_scene *scene;
    const tb_batch *batch;
    const tb_world *world;
    bool json;
    int items, fields; // so far, in this section and this item
} printer;

static void begin_section(printer *p, const char *name) {
    printf(p->json ? ", \"%s\": [" : "\n%s\n", name);
    p->items = 0;
}

static void end_section(const printer *p) {
    fputs(p->json ? (p->items ? "}]" : "]") : p->items ? "" : "  none\n", stdout);
}

static void begin_field(printer *p, const char *name) {
    if (p->json)
        printf("%s\"%s\": ", p->fields++ ? ", " : "", name);
    else
        printf("    %-17s", name);
}

// `keys` names the words, for JSON, and ends in NULL. A word may be NULL.
static void begin_item(printer *p, const char *const *keys, const char *const *words) {
    fputs(!p->json ? "" : p->items ? "}, {" : "{", stdout);
    p->items++;
    p->fields = 0;
    for (int i = 0; keys[i]; i++) {
        if (words[i] && p->json) {
            begin_field(p, keys[i]);
            tb_print_json_text(words[i]);
        } else if (words[i]) {
            printf("%s%s", i ? ", " : "  ", words[i]);
        }
    }
    fputs(p->json ? "" : "\n", stdout);
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void print_numbers(printer *p, const char *name, const double *values, int count, const char *unit) {
    begin_field(p, name);
    for (int i = 0; i < count; i++) {
        if (p->json) {
            fputs(i ? ", " : count > 1 ? "[" : "", stdout);
            tb_print_json_number(values[i]);
        } else {
            printf(" %15.9g", values[i] + 0.0);
        }
    }
    if (p->json)
        fputs(count > 1 ? "]" : "", stdout);
    else
        printf("%s%s\n", *unit ? "  " : "", unit);
}

static void print_number(printer *p, const char *name, double value, const char *unit) {
    print_numbers(p, name, &value, 1, unit);
}

static void print_vector(printer *p, const char *name, tb_vec3 value, const char *unit) {
    print_numbers(p, name, (double[]){value.x, value.y, value.z}, 3, unit);
}

static const char *body_name(const printer *p, int body) {
    return body >= 0 && body < p->scene->extent.bodies ? p->scene->body_names[body] : NULL;
}

static void print_bodies(printer *p) {
    static const char *const STATES[] = {
        [TB_FIXED] = "static", [TB_DRIVEN] = "kinematic", [TB_ASLEEP] = "asleep", [TB_AWAKE] = "awake"};
    begin_section(p, "bodies");
    for (int body = 0; body < p->scene->extent.bodies; body++) {
        tb_activity activity = p->batch->links[body].activity;
        if (activity == TB_ABSENT)
            continue;
        tb_body_state state = tb_read_body(p->batch, 0, body);
        tb_quat q = state.frame.rotation;
        begin_item(p, WORDS("name", "state"), WORDS(body_name(p, body), STATES[activity]));
        print_vector(p, "position", state.frame.position, "m");
        print_numbers(p, "rotation", (double[]){q.x, q.y, q.z, q.w}, 4, "");
        if (activity != TB_FIXED || p->json) {
            print_vector(p, "velocity", state.velocity, "m/s");
            print_vector(p, "angular_velocity", state.spin, "rad/s");
        }
        print_vector(p, "contact_force", state.contact_force, "N");
    }
    end_section(p);
}

// The middle of its points, on b's surface.
static tb_vec3 contact_centre(const printer *p, const tb_contact *contact) {
    tb_vec3 sum = {0, 0, 0};
    int count = 0;
    for (int i = 0; i < contact->point_count; i++)
        if (contact->points[i].absence == 0) {
            sum = tb_add(sum, tb_to_vec3(contact->points[i].anchor_b));
            count++;
        }
    tb_vec3 arm = tb_rotate(tb_to_quat(p->batch->pose[contact->body_b].rotation), tb_scale(sum, 1.0 / count));
    return tb_subtract(tb_add(p->batch->position[contact->body_b], arm),
                       tb_scale(tb_to_vec3(contact->normal), contact->radius_b));
}

// The engine also has contacts that only look ahead. These are the ones that touch, or pushed in this step.
static void print_contacts(printer *p) {
    begin_section(p, "contacts");
    for (int i = 0; p->world->step > 0 && i < p->world->pairs.count; i++) {
        const tb_contact *contact = &p->batch->contacts.items[p->world->pairs.items[i].contact];
        if (!contact->point_count)
            continue;
        const tb_shape *a = &p->world->model->shapes.items[contact->shape_a],
                       *b = &p->world->model->shapes.items[contact->shape_b];
        double gap = tb_shape_gap(a, tb_read_body(p->batch, 0, a->body).frame, b,
                                  tb_read_body(p->batch, 0, b->body).frame, INFINITY);
        if (gap > contact->tolerance && contact->pressed_step != (uint32_t)p->world->step)
            continue;
        begin_item(p, WORDS("body_a", "body_b"), WORDS(body_name(p, a->body), body_name(p, b->body)));
        print_vector(p, "point", contact_centre(p, contact), "m");
        print_vector(p, "normal", tb_to_vec3(contact->normal), "");
        print_vector(p, "force", tb_scale(tb_substep_impulse(contact), 1 / p->world->substep), "N");
        print_number(p, "gap", gap, "m");
    }
    end_section(p);
}

static void print_joints(printer *p) {
    static const char *const TYPES[] = {[TB_FIXED_JOINT] = "fixed",
                                        [TB_POINT_JOINT] = "point",
                                        [TB_HINGE] = "hinge",
                                        [TB_SLIDER] = "slider",
                                        [TB_DISTANCE_JOINT] = "distance"};
    begin_section(p, "joints");
    for (int i = 0; i < p->scene->extent.joints; i++) {
        const tb_joint_state *state = tb_read_joint(p->batch, 0, i);
        if (!state)
            continue;
        tb_joint_type type = p->world->model->joints.items[i].type;
        begin_item(p, WORDS("name", "type", "state"),
                   WORDS(p->scene->joint_names[i], TYPES[type], state->broken ? "broken" : "intact"));
        if (type != TB_FIXED_JOINT && type != TB_POINT_JOINT) {
            print_number(p, "position", state->position, type == TB_HINGE ? "rad" : "m");
            print_number(p, "speed", state->speed, type == TB_HINGE ? "rad/s" : "m/s");
        }
        print_number(p, "force", state->force, "N");
        print_number(p, "torque", state->torque, "N*m");
        print_number(p, "error", state->error, "m");
    }
    end_section(p);
}

static void print_impacts(printer *p) {
    begin_section(p, "impacts");
    for (int i = 0; i < p->world->log.impacts.count; i++) {
        const tb_impact *impact = &p->world->log.impacts.items[i];
        if (impact->last_step != p->world->step - 1)
            continue;
        begin_item(p, WORDS("body_a", "body_b"),
                   WORDS(body_name(p, impact->body_a), body_name(p, impact->body_b)));
        print_number(p, "time", impact->time, "s");
        print_number(p, "speed", impact->speed, "m/s");
        print_number(p, "impulse", impact->impulse, "N*s");
        print_vector(p, "point", impact->point, "m");
    }
    end_section(p);
}

static void print_events(printer *p, const tb_playback *playback) {
    int count = 0;
    const tb_event_row *events = tb_latest_events(playback, &count);
    begin_section(p, "events");
    for (int i = 0; i < count; i++) {
        begin_item(p, WORDS("kind", "body", "other"),
                   WORDS(p->scene->event_kinds.list.items[events[i].kind], body_name(p, events[i].body),
                         body_name(p, events[i].other)));
        print_number(p, "time", events[i].time, "s");
    }
    end_section(p);
}

static void print_ledger(printer *p) {
    tb_totals totals = tb_world_totals(p->batch, 0);
    fputs(p->json ? ", \"energy\": {" : "\nenergy ledger\n", stdout);
    p->fields = 0;
    for (int term = 0; term < TB_ENERGY_COUNT; term++)
        print_number(p, TB_ENERGY_NAMES[term], totals.energy[term], "J");
    fputs(p->json ? "}, \"momentum\": {" : "\nmomentum\n", stdout);
    p->fields = 0;
    print_vector(p, "linear", totals.linear_momentum, "kg*m/s");
    print_vector(p, "angular", totals.angular_momentum, "kg*m^2/s");
    fputs(p->json ? "}}\n" : "", stdout);
}

static void print_heading(const printer *p, long variant, long end) {
    double time = tb_substep_time(p->batch, p->world);
    if (p->json) {
        printf("{\"variant\": %ld, \"step\": %ld, \"time\": %s, \"ended\": %s, \"hash\": \"%016" PRIx64 "\"",
               variant, p->world->step, tb_exact_number(time).text, p->world->step == end ? "true" : "false",
               p->world->hash);
        return;
    }
    tb_text text = {0};
    tb_describe_variant(&p->scene->sweep, variant, &text);
    tb_print_cell(text.items, 0);
    free(text.items);
    printf(": step %ld of %s%ld, t = %.9g s, hash %016" PRIx64 "\n", p->world->step,
           end < 0 ? "at most " : "", end < 0 ? p->world->model->steps : end, time, p->world->hash);
    if (p->world->failed_body >= 0)
        printf("It fails here: the state of body '%s' is no longer finite.\n",
               body_name(p, p->world->failed_body));
}

void tb_print_snapshot(const tb_playback *playback, long variant, bool json) {
    printer p = {playback->layout.scene, playback->batch, &playback->batch->worlds[0], json, 0, 0};
    print_heading(&p, variant, playback->end);
    print_bodies(&p);
    print_contacts(&p);
    print_joints(&p);
    print_impacts(&p);
    print_events(&p, playback);
    print_ledger(&p);
    fflush(stdout);
}
