#include "analysis/report/payload.h"

#include "io/text/quoting.h"

#include <float.h>
#include <libdeflate.h>
#include <string.h>

static tb_text *begin_value(tb_payload *payload, const char *key) {
    tb_text *json = &payload->json;
    if (json->count && !strchr("{[", json->items[json->count - 1]))
        tb_append(json, ",", 1);
    if (key) {
        tb_quote_for_json(json, key);
        tb_append(json, ":", 1);
    }
    return json;
}

void tb_put_open(tb_payload *payload, const char *key, char bracket) {
    tb_append(begin_value(payload, key), &bracket, 1);
}

void tb_put_close(tb_payload *payload, char bracket) {
    tb_append(&payload->json, &bracket, 1);
}

void tb_put_text(tb_payload *payload, const char *key, const char *text) {
    tb_quote_for_json(begin_value(payload, key), text);
}

void tb_put_number(tb_payload *payload, const char *key, double number) {
    tb_appendf(begin_value(payload, key), "%s", isfinite(number) ? tb_exact_number(number).text : "null");
}

void tb_put_flag(tb_payload *payload, const char *key, bool flag) {
    tb_appendf(begin_value(payload, key), "%s", flag ? "true" : "false");
}

void tb_put_texts(tb_payload *payload, const char *key, const char *const *texts, long count) {
    tb_put_open(payload, key, '[');
    for (long i = 0; i < count; i++)
        tb_put_text(payload, NULL, texts[i]);
    tb_put_close(payload, ']');
}

// All the first bytes come first, then all the second, and so on, which compresses far better.
void tb_put_array(tb_payload *payload, const char *key, const double *numbers, long count, bool exact) {
    size_t size = sizeof(float), length = (size_t)count;
    for (long i = 0; i < count; i++)
        if (isfinite(numbers[i]) &&
            (fabs(numbers[i]) > FLT_MAX || (exact && (float)numbers[i] != numbers[i])))
            size = sizeof(double);
    tb_appendf(begin_value(payload, key), "{\"$at\":%d,\"count\":%ld,\"size\":%zu}", payload->arrays.count,
               count, size);
    payload->too_large |= (size_t)payload->arrays.count + length * size > TB_MOST_PAYLOAD_BYTES;
    if (payload->too_large)
        return;
    char *planes = tb_allocate(length, size);
    for (size_t i = 0; i < length; i++) {
        char bytes[sizeof(double)];
        if (size == sizeof(float))
            memcpy(bytes, &(float){(float)numbers[i]}, sizeof(float));
        else
            memcpy(bytes, &numbers[i], sizeof(double));
        for (size_t k = 0; k < size; k++)
            planes[k * length + i] = bytes[k];
    }
    tb_append(&payload->arrays, planes, length * size);
    free(planes);
}

static void write_base64(const unsigned char *bytes, size_t size, FILE *file) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = tb_allocate(size / 3 + 1, 4), *end = text;
    for (size_t i = 0; i < size; i += 3) {
        unsigned group = 0;
        for (size_t k = 0; k < 3; k++)
            group = group << 8 | (i + k < size ? bytes[i + k] : 0);
        for (size_t k = 0; k < 4; k++)
            *end++ = i + k <= size ? DIGITS[group >> (18 - 6 * k) & 63] : '=';
    }
    fwrite(text, 1, (size_t)(end - text), file);
    free(text);
}

void tb_write_payload(const tb_payload *payload, FILE *file) {
    enum { LEVEL = 6 };
    size_t size = (size_t)payload->arrays.count;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    if (!compressor)
        tb_out_of_memory(size);
    size_t room = libdeflate_zlib_compress_bound(compressor, size);
    unsigned char *packed = tb_allocate(room, 1);
    size_t packed_size = libdeflate_zlib_compress(compressor, payload->arrays.items, size, packed, room);
    fprintf(file, "<script id=\"data\" type=\"application/json\">%s</script>\n", payload->json.items);
    fputs("<script id=\"arrays\" type=\"application/octet-stream\">", file);
    write_base64(packed, packed_size, file);
    fputs("</script>\n", file);
    free(packed);
    libdeflate_free_compressor(compressor);
}

void tb_payload_free(tb_payload *payload) {
    free(payload->json.items);
    free(payload->arrays.items);
}
