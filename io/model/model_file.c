#include "io/model/model_file.h"

#include "io/model/import.h"
#include "sim/base/random.h"

#include <assimp/postprocess.h>
#include <string.h>

typedef struct {
    tb_vec3 columns[4];
} placement;

static tb_vec3 turned(const placement *p, double x, double y, double z) {
    return tb_add(tb_add(tb_scale(p->columns[0], x), tb_scale(p->columns[1], y)), tb_scale(p->columns[2], z));
}

static placement placed_in(const placement *parent, const struct aiMatrix4x4 *m) {
    return (placement){{turned(parent, m->a1, m->b1, m->c1), turned(parent, m->a2, m->b2, m->c2),
                        turned(parent, m->a3, m->b3, m->c3),
                        tb_add(turned(parent, m->a4, m->b4, m->c4), parent->columns[3])}};
}

// The nodes are walked twice: to count, and then to fill.
typedef struct {
    const tb_model_request *request;
    const struct aiScene *scene;
    tb_model_file *model; // NULL while counting
    long vertices, triangles;
    bool finite;
    tb_suggestion suggestion;
} walk;

static void add_mesh(walk *w, const struct aiMesh *mesh, const placement *place) {
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        const unsigned *at = mesh->mFaces[i].mIndices;
        int first = (int)w->vertices;
        if (mesh->mFaces[i].mNumIndices == 3 && w->model)
            w->model->triangles.items[w->triangles] =
                (tb_triangle){{first + (int)at[0], first + (int)at[1], first + (int)at[2]}};
        w->triangles += mesh->mFaces[i].mNumIndices == 3;
    }
    for (unsigned i = 0; w->model && i < mesh->mNumVertices; i++) {
        const struct aiVector3D *v = &mesh->mVertices[i];
        tb_vec3 vertex = tb_add(turned(place, v->x, v->y, v->z), place->columns[3]);
        w->finite &= isfinite(tb_dot(vertex, vertex));
        w->model->vertices.items[w->vertices + i] = vertex;
    }
    w->vertices += mesh->mNumVertices;
}

static bool is_wanted(walk *w, const struct aiString *name) {
    if (w->request->node && name->length)
        tb_consider(&w->suggestion, name->data);
    return !w->request->node || tb_equal(name->data, w->request->node);
}

static void add_node(walk *w, const struct aiNode *node, const placement *parent, bool wanted) {
    placement place = placed_in(parent, &node->mTransformation);
    long first = w->vertices;
    wanted |= is_wanted(w, &node->mName);
    for (unsigned i = 0; i < node->mNumMeshes && w->triangles <= TB_MOST_TRIANGLES; i++) {
        const struct aiMesh *mesh = w->scene->mMeshes[node->mMeshes[i]];
        if (wanted || is_wanted(w, &mesh->mName))
            add_mesh(w, mesh, &place);
    }
    if (w->model && w->vertices > first)
        TB_ARENA_PUSH(w->request->arena, w->model->parts,
                      (tb_model_part){tb_format(w->request->arena, "%s", node->mName.data), (int)first,
                                      (int)(w->vertices - first)});
    for (unsigned i = 0; i < node->mNumChildren; i++)
        add_node(w, node->mChildren[i], &place, wanted);
}

// NULL if the meshes are sound. Sets whether any face has more than three corners.
static const char *fault_of(const struct aiScene *scene, bool *has_polygons) {
    for (unsigned m = 0; m < scene->mNumMeshes; m++) {
        const struct aiMesh *mesh = scene->mMeshes[m];
        if (!mesh || (mesh->mNumVertices && !mesh->mVertices) || (mesh->mNumFaces && !mesh->mFaces))
            return "it is cut short";
        for (const struct aiFace *face = mesh->mFaces; face && face < mesh->mFaces + mesh->mNumFaces;
             face++) {
            *has_polygons |= face->mNumIndices > 3;
            for (unsigned i = 0; i < face->mNumIndices; i++)
                if (face->mIndices[i] >= mesh->mNumVertices)
                    return "a face uses a vertex that it does not have";
        }
    }
    return scene->mRootNode ? NULL : "it is empty: there are no vertices";
}

static const char *gather(const tb_model_request *request, const struct aiScene *scene,
                          tb_model_file *model) {
    static const placement IDENTITY = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};
    walk w = {.request = request, .scene = scene, .suggestion.typed = request->node};
    add_node(&w, scene->mRootNode, &IDENTITY, false);
    if (w.triangles > TB_MOST_TRIANGLES || w.vertices > 3L * TB_MOST_TRIANGLES)
        return "it has more than the limit of 10 million triangles";
    if (w.vertices == 0)
        return request->node ? tb_format(request->arena, "it has no node '%s' with vertices%s", request->node,
                                         tb_advice(&w.suggestion))
                             : "it is empty: there are no vertices";
    model->vertices.count = (int)w.vertices;
    model->vertices.items = tb_arena_take(request->arena, (size_t)w.vertices, sizeof(tb_vec3));
    model->triangles.count = (int)w.triangles;
    model->triangles.items = tb_arena_take(request->arena, (size_t)w.triangles, sizeof(tb_triangle));
    w = (walk){request, scene, model, .finite = true, .suggestion.typed = request->node};
    add_node(&w, scene->mRootNode, &IDENTITY, false);
    return w.finite ? NULL : "a vertex is not a finite number";
}

bool tb_read_model_file(const tb_model_request *request, tb_model_file *model, tb_problems *problems) {
    *model = (tb_model_file){0};
    const struct aiScene *scene = tb_import_model(request, problems);
    if (!scene)
        return false;
    bool has_polygons = false;
    const char *fault = fault_of(scene, &has_polygons);
    if (!fault && has_polygons)
        scene = tb_assimp()->process(scene, aiProcess_Triangulate);
    if (!fault)
        fault = scene ? gather(request, scene, model) : "its polygons cannot be cut into triangles";
    if (scene)
        tb_assimp()->release(scene);
    return !fault || tb_error(problems, request->named, "cannot use the model '%s': %s",
                              request->input->source.path, fault);
}

static uint64_t hash_of(tb_vec3 vertex) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        double value = tb_component(vertex, axis) + 0.0;
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        hash = tb_mix(hash, bits);
    }
    return hash;
}

// In a closed surface every edge comes twice, so their hashes cancel.
bool tb_is_open_surface(const tb_model_file *model) {
    uint64_t unpaired = 0;
    for (int i = 0; i < 3 * model->triangles.count; i++) {
        const int *at = model->triangles.items[i / 3].at;
        uint64_t from = hash_of(model->vertices.items[at[i % 3]]),
                 to = hash_of(model->vertices.items[at[(i + 1) % 3]]);
        unpaired ^= from == to ? 0 : tb_mix(0, from + to);
    }
    return unpaired != 0;
}
