#include "io/model/import.h"

#include <assimp/cfileio.h>
#include <string.h>

typedef struct {
    struct aiFileIO io;
    const tb_model_request *request;
    const char *name; // by which assimp knows the model
    bool has_buffers;
    tb_problems *problems;
} folder;

typedef struct {
    struct aiFile file;
    const tb_source *source;
    size_t at;
} stream;

static size_t read_stream(struct aiFile *file, char *into, size_t size, size_t count) {
    stream *s = (stream *)file;
    size_t available = size ? (s->source->length - s->at) / size : 0;
    count = count < available ? count : available;
    if (count)
        memcpy(into, s->source->text + s->at, size * count);
    s->at += size * count;
    return count;
}

static size_t tell_stream(struct aiFile *file) {
    return ((stream *)file)->at;
}

static size_t stream_size(struct aiFile *file) {
    return ((stream *)file)->source->length;
}

static enum aiReturn seek_stream(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    stream *s = (stream *)file;
    size_t to = origin == aiOrigin_SET   ? offset
                : origin == aiOrigin_CUR ? s->at + offset
                                         : s->source->length - offset;
    if (to > s->source->length)
        return aiReturn_FAILURE;
    s->at = to;
    return aiReturn_SUCCESS;
}

// A glTF file's buffer is stored under its own name. Where that is taken, it has the model's name in front.
static const tb_input *read_buffer(const folder *f, const char *name) {
    const tb_model_request *r = f->request;
    const char *base = tb_base_name(name),
               *longer = tb_format(r->arena, "%s.%s", r->input->stored_name, base);
    int known = r->inputs->files.count;
    for (int i = 0; r->inputs->closed && i < known; i++)
        if (r->inputs->files.items[i]->stored_name &&
            tb_equal(r->inputs->files.items[i]->stored_name, longer))
            return r->inputs->files.items[i];
    const tb_input *input =
        tb_read_input(r->arena, r->inputs, r->inputs->closed ? base : name,
                      (tb_location){.source = &r->input->source}, TB_BINARY_INPUT, f->problems);
    if (input && r->inputs->files.count > known && !tb_equal(input->stored_name, base)) {
        tb_add_name(r->arena, &r->inputs->stored_names, longer);
        r->inputs->files.items[known]->stored_name = longer;
    }
    return input;
}

static struct aiFile *open_stream(struct aiFileIO *io, const char *path, const char *mode) {
    const folder *f = (const folder *)io;
    const tb_input *input = tb_equal(path, f->name)                                  ? f->request->input
                            : f->has_buffers && *mode == 'r' && !f->problems->errors ? read_buffer(f, path)
                                                                                     : NULL;
    if (!input)
        return NULL;
    stream *s = tb_allocate(1, sizeof *s);
    *s = (stream){{.ReadProc = read_stream,
                   .TellProc = tell_stream,
                   .FileSizeProc = stream_size,
                   .SeekProc = seek_stream},
                  &input->source,
                  0};
    return &s->file;
}

static void close_stream(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    free(file);
}

// assimp passes over a vertex with a number such as .5, which shifts every later one. They get their zero.
static const tb_input *with_leading_zeros(tb_arena *arena, const tb_input *input) {
    const char *text = input->source.text;
    tb_text mended = {0};
    for (size_t i = 0; i < input->source.length; i++) {
        bool bare = text[i] == '.' && i > 0 && text[i - 1] && strchr(" \t+-", text[i - 1]) &&
                    text[i + 1] >= '0' && text[i + 1] <= '9';
        tb_append(&mended, bare ? "0." : text + i, 1 + (size_t)bare);
    }
    tb_input *copy = tb_arena_copy(arena, input, 1, sizeof *input);
    copy->source.length = (size_t)mended.count;
    copy->source.text = tb_arena_text(arena, mended.items, copy->source.length);
    free(mended.items);
    return copy;
}

const struct aiScene *tb_import_model(const tb_model_request *request, tb_problems *problems) {
    static const char *const ENDINGS[] = {".obj", ".stl", ".ply", ".gltf", ".glb", ".fbx"};
    const char *path = request->input->source.path, *dot = strrchr(request->input->stored_name, '.'),
               *ending = NULL;
    for (int i = 0; dot && i < TB_COUNT(ENDINGS); i++)
        ending = tb_equal_ignoring_case(dot, ENDINGS[i]) ? ENDINGS[i] : ending;
    if (!ending || request->input->source.length == 0) {
        tb_error(problems, request->named, "cannot read the model '%s': %s", path,
                 ending ? "the file is empty" : "its name must end in .obj, .stl, .ply, .gltf, .glb or .fbx");
        return NULL;
    }
    if (*tb_assimp()->failure) {
        tb_system_error(problems, "cannot read the model '%s' without the assimp library: %s", path,
                        tb_assimp()->failure);
        return NULL;
    }
    tb_problems own = {0};
    tb_model_request mended = *request;
    if (tb_equal(ending, ".obj"))
        mended.input = with_leading_zeros(&own.arena, request->input);
    folder f = {{.OpenProc = open_stream, .CloseProc = close_stream},
                &mended,
                tb_format(request->arena, "model%s", ending),
                tb_starts_with(ending, ".gl"),
                &own};
    const struct aiScene *scene = tb_assimp()->import(f.name, 0, &f.io);
    if (!scene) {
        char *cause = (char *)tb_format(&own.arena, "%.200s",
                                        own.errors ? own.list.items[0].message : tb_assimp()->last_error());
        for (char *c = cause; *c; c++) // it may quote the file's bytes
            *c = (char)(*c < ' ' || *c > '~' ? ' ' : *c);
        tb_error(problems, request->named, "cannot read the model '%s', which is broken or empty: %s", path,
                 cause);
    }
    tb_problems_free(&own);
    return scene;
}
