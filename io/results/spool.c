#include "io/results/spool.h"

#include "io/text/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 12 << 20 };

static FILE *open_nameless(const char *folder) {
    tb_text path = {0};
    tb_appendf(&path, "%s/.tumble-spool-XXXXXX", folder);
    int descriptor = mkstemp(path.items);
    if (descriptor >= 0)
        unlink(path.items);
    free(path.items);
    return descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
}

static void fail(tb_spool *spool) {
    spool->error = spool->error ? spool->error : errno ? errno : EIO;
}

tb_spooled tb_spool_add(tb_spool *spool, const void *bytes, size_t size) {
    size_t used = (size_t)spool->memory.count;
    if (used + size <= MOST_IN_MEMORY) {
        TB_RESIZE(spool->memory, (int)(used + size));
        memcpy(spool->memory.items + used, bytes, size);
        return (tb_spooled){used, size, false};
    }
    spool->file = spool->file ? spool->file : open_nameless(spool->folder);
    if (!spool->file || fseeko(spool->file, (off_t)spool->file_size, SEEK_SET) != 0 ||
        fwrite(bytes, 1, size, spool->file) != size)
        fail(spool);
    spool->file_size += size;
    return (tb_spooled){spool->file_size - size, size, true};
}

const void *tb_spool_read(tb_spool *spool, tb_spooled part) {
    if (part.in_file && !spool->error) {
        TB_RESERVE(spool->reading, (long)part.size);
        if (fseeko(spool->file, (off_t)part.offset, SEEK_SET) != 0 ||
            fread(spool->reading.items, 1, part.size, spool->file) != part.size)
            fail(spool);
    }
    return spool->error ? NULL : part.in_file ? spool->reading.items : spool->memory.items + part.offset;
}

void tb_spool_clear(tb_spool *spool) {
    spool->memory.count = 0;
    spool->file_size = 0;
}

void tb_spool_free(tb_spool *spool) {
    if (spool->file)
        fclose(spool->file);
    free(spool->memory.items);
    free(spool->reading.items);
}
