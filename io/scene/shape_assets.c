// Reads a shape's points, triangles, frames and files, once for each template.
#include "io/scene/shape_assets.h"

#include <string.h>

typedef struct {
    const tb_form_context *context;
    tb_scene *scene;
    const tb_form *form;
    const tb_shape_spec *spec;
    tb_shape_assets *assets;
} reading;

static bool complain(const reading *r, const tb_node *node, const char *key, const char *message) {
    return tb_error(r->context->problems, node->where, "%s%s%s: %s", r->form->path, *key ? "." : "", key,
                    message);
}

// A template's nodes may be copies, so the scene's own are found by where they were written.
static void rename_file(tb_node *node, tb_location where, const char *name, const char *stored_name) {
    if (node->kind == TB_SCALAR && node->where.source == where.source && node->where.line == where.line &&
        node->where.column == where.column && tb_equal(node->text, name))
        node->text = stored_name;
    TB_EACH_CHILD (child, node)
        rename_file(child, where, name, stored_name);
}

// Leaves the scene with the name under which the results hold the file.
static const tb_input *open_file(const reading *r, const tb_node *node, const char *key) {
    tb_inputs *inputs = &r->scene->inputs;
    const char *name = node->text;
    if (node->kind != TB_SCALAR || node->variable) {
        complain(r, node, key, "expected the name of a model file");
        return NULL;
    }
    bool has_namesake = false;
    for (int i = 0; i < inputs->files.count; i++) {
        const char *stored = inputs->files.items[i]->stored_name;
        if (stored == name)
            return inputs->files.items[i];
        has_namesake |= stored && tb_starts_with(stored, "2_") && tb_equal(stored + 2, tb_base_name(name));
    }
    // A stored table keeps the paths that were in it.
    const tb_input *input =
        tb_read_input(&r->scene->arena, inputs, inputs->closed && !has_namesake ? tb_base_name(name) : name,
                      node->where, TB_BINARY_INPUT, r->context->problems);
    if (input)
        rename_file(r->scene->document, node->where, name, input->stored_name);
    return input;
}

static bool read_file(const reading *r, const tb_input *input, const tb_node *named, tb_model_file *model) {
    tb_model_request request = {&r->scene->arena, &r->scene->inputs, input, r->assets->node, named->where};
    return input && tb_read_model_file(&request, model, r->context->problems);
}

// NULL unless the item is a list of three.
static const tb_node *triple(const reading *r, const tb_node *item, const char *key, const char *message) {
    item = tb_resolve(r->context, item);
    if (item->kind == TB_LIST && item->children.count == 3)
        return item;
    complain(r, item, key, message);
    return NULL;
}

static bool read_coordinate(const reading *r, const tb_node *node, const char *path, int axis,
                            double *value) {
    tb_dimension dimension;
    if (!node->variable && tb_read_number(node->text, value) && isfinite(*value * *value))
        return true;
    tb_program program = tb_compile_number(r->context, node, path, &dimension);
    if (!program.length)
        return false;
    if (dimension.certainty == TB_STATED && !tb_same_dimension(dimension, tb_dimension_of("m")))
        return tb_error(r->context->problems, node->where,
                        "%s: wrong kind of unit: this is in %s, but a unit like m is needed", path,
                        tb_unit_text(dimension).text);
    if (tb_is_constant(&program, value))
        return isfinite(*value * *value) ||
               tb_error(r->context->problems, node->where, "%s: must be a finite number", path);
    TB_ARENA_PUSH(r->context->arena, r->assets->varying,
                  (tb_varying_coordinate){r->assets->model.vertices.count, axis, program});
    return true;
}

static bool read_vertices(const reading *r, const tb_node *list, const char *key) {
    static const char *const EXPECTED =
        "expected a list of points, such as [[0, 0, 0], [1, 0, 0], [0, 1, 0]]";
    if (list->kind != TB_LIST || list->children.count == 0)
        return complain(r, list, key, EXPECTED);
    TB_EACH_CHILD (item, list) {
        const tb_node *point = triple(r, item, key, EXPECTED);
        const char *path =
            tb_format(r->context->arena, "%s.%s.%d", r->form->path, key, r->assets->model.vertices.count);
        double at[3] = {0};
        for (int axis = 0; axis < 3; axis++)
            if (!point ||
                !read_coordinate(r, point->children.items[axis],
                                 tb_format(r->context->arena, "%s.%c", path, 'x' + axis), axis, &at[axis]))
                return false;
        TB_ARENA_PUSH(r->context->arena, r->assets->model.vertices, (tb_vec3){at[0], at[1], at[2]});
    }
    return true;
}

static bool read_triangles(const reading *r, const tb_node *list) {
    static const char *const EXPECTED =
        "expected three vertex numbers for each triangle, such as [[0, 1, 2]]";
    tb_model_file *model = &r->assets->model;
    int vertices = model->vertices.count / r->assets->frames;
    if (list->kind != TB_LIST || list->children.count == 0)
        return complain(r, list, "triangles", EXPECTED);
    memset(&model->triangles, 0, sizeof model->triangles);
    TB_EACH_CHILD (item, list) {
        const tb_node *corners = triple(r, item, "triangles", EXPECTED);
        tb_triangle triangle;
        for (int i = 0; i < 3; i++) {
            double number = 0;
            if (!corners)
                return false;
            const tb_node *node = corners->children.items[i];
            if (!tb_read_number(node->text, &number) || number != floor(number) || number < 0 ||
                number >= vertices)
                return complain(r, node, "triangles",
                                tb_format(r->context->arena, "a vertex number must be from 0 to %d, not '%s'",
                                          vertices - 1, tb_node_text(r->context->arena, node)));
            triangle.at[i] = (int)number;
        }
        TB_ARENA_PUSH(r->context->arena, model->triangles, triangle);
    }
    return true;
}

static bool read_frame(const reading *r, const tb_node *frame) {
    tb_model_file *model = &r->assets->model, own;
    if (frame->kind != TB_SCALAR)
        return read_vertices(r, frame, "frames");
    if (!read_file(r, open_file(r, frame, "frames"), frame, &own))
        return false;
    if (own.vertices.count > 9 * TB_MOST_TRIANGLES - model->vertices.count)
        return complain(r, frame, "frames", "together they have more than the limit of 90 million vertices");
    for (int i = 0; i < own.vertices.count; i++)
        TB_ARENA_PUSH(r->context->arena, model->vertices, own.vertices.items[i]);
    if (!model->triangles.count)
        model->triangles = own.triangles;
    return true;
}

// The frames take the place of any vertices that have been read, and must match them in number.
static bool read_frames(const reading *r, const tb_node *list) {
    tb_shape_assets *assets = r->assets;
    int count = assets->model.vertices.count;
    if (list->kind != TB_LIST || list->children.count == 0)
        return complain(r, list, "frames", "expected a list of files, or of lists of vertices");
    memset(&assets->model.vertices, 0, sizeof assets->model.vertices);
    assets->varying.count = assets->frames = 0;
    TB_EACH_CHILD (item, list) {
        int before = assets->model.vertices.count;
        if (!read_frame(r, tb_resolve(r->context, item)))
            return false;
        int added = assets->model.vertices.count - before;
        count = count ? count : added;
        if (added != count)
            return complain(r, item, "frames",
                            tb_format(r->context->arena, "frame %d has %d vertices, but the mesh has %d",
                                      assets->frames, added, count));
        assets->frames++;
    }
    return true;
}

static bool check_keys(const reading *r) {
    const tb_shape_spec *s = r->spec;
    const tb_node *node = r->form->node, *own = s->type == TB_HULL ? s->points : s->vertices;
    const char *size = s->type == TB_BOX ? "size" : "radius", *fault = NULL;
    if ((s->type == TB_BOX || s->type == TB_SPHERE) && !s->fit == !tb_lookup(node, size))
        fault =
            tb_format(r->context->arena, s->fit ? "give '%s' or 'fit', not both" : "'%s' is missing", size);
    else if (s->type == TB_HULL && !s->file == !own)
        fault = own ? "give 'points' or 'file', not both" : "'points' or 'file' is missing";
    else if (s->file && (own || s->triangles))
        fault = "give 'file', or 'vertices' and 'triangles', not both";
    else if (s->type == TB_MESH && !s->file && !own && !s->frames)
        fault = "'file', or 'vertices' and 'triangles', is missing";
    else if (s->node && !s->file && !s->fit && !s->frames)
        fault = "'node' picks a part of a model file, but there is none";
    else if (tb_lookup(node, "frame_rate") && !s->frames)
        fault = "'frame_rate' needs 'frames'";
    return !fault || complain(r, node, "", fault);
}

// Other shapes and templates often use the same model.
static const tb_shape_assets *already_read(const reading *r) {
    const tb_shape_assets *own = r->assets;
    for (int t = 0; t < r->scene->sweep.templates && (t == 0 || r->scene->templates[t].definitions); t++)
        for (int e = 0; e < r->scene->templates[t].entries.count; e++) {
            const tb_body_template *body = r->scene->templates[t].entries.items[e].bodies.items;
            for (int i = 0; i < body->shapes.count; i++) {
                const tb_shape_assets *other = body->shapes.items[i].assets;
                if (other && other->input == own->input && tb_equal(other->key, own->key) &&
                    (own->node && other->node ? tb_equal(own->node, other->node) : own->node == other->node))
                    return other;
            }
        }
    return NULL;
}

static void measure(tb_shape_assets *assets) {
    const tb_vec3 *first = assets->model.vertices.items, *end = first + assets->model.vertices.count;
    tb_vec3 low = *first, high = low;
    for (const tb_vec3 *v = first; v < end; v++) {
        low = (tb_vec3){tb_min(low.x, v->x), tb_min(low.y, v->y), tb_min(low.z, v->z)};
        high = (tb_vec3){tb_max(high.x, v->x), tb_max(high.y, v->y), tb_max(high.z, v->z)};
    }
    assets->middle = tb_scale(tb_add(low, high), 0.5);
    assets->half = tb_scale(tb_subtract(high, low), 0.5);
    for (const tb_vec3 *v = first; v < end; v++)
        assets->radius = tb_max(assets->radius, tb_length(tb_subtract(*v, assets->middle)));
    assets->open = assets->input && tb_is_open_surface(&assets->model);
}

// NULL after an error.
static const tb_shape_assets *read_assets(reading *r) {
    const tb_shape_spec *s = r->spec;
    const tb_node *file = s->fit ? s->fit : s->file, *own = s->points ? s->points : s->vertices;
    tb_shape_assets *assets = r->assets = tb_arena_take(r->context->arena, 1, sizeof *assets);
    *assets = (tb_shape_assets){.key = s->frames   ? "frames"
                                       : s->fit    ? "fit"
                                       : s->file   ? "file"
                                       : s->points ? "points"
                                                   : "vertices",
                                .node = s->node ? tb_node_text(r->context->arena, s->node) : NULL,
                                .frames = 1,
                                .store = tb_arena_take(r->context->arena, 1, sizeof(tb_mesh_store))};
    if (file && !(assets->input = open_file(r, file, s->fit ? "fit" : "file")))
        return NULL;
    const tb_shape_assets *known = file && !s->frames ? already_read(r) : NULL;
    if (known)
        return known;
    if ((file && !read_file(r, assets->input, file, &assets->model)) ||
        (own && !read_vertices(r, own, s->points ? "points" : "vertices")) ||
        (s->frames && !read_frames(r, s->frames)) || (s->triangles && !read_triangles(r, s->triangles)))
        return NULL;
    measure(assets);
    return assets;
}

void tb_prepare_shape(const tb_form_context *context, tb_scene *scene, tb_form *form,
                      const tb_shape_assets **assets) {
    reading r = {context, scene, form, form->prototype, NULL};
    *assets = NULL;
    form->broken = r.spec->type < 0 || !check_keys(&r);
    if (!form->broken && (r.spec->fit || r.spec->type == TB_HULL || r.spec->type == TB_MESH))
        form->broken = !(*assets = read_assets(&r));
}
