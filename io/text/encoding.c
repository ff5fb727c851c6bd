#include "io/text/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>

static bool convert(const char *encoding, const unsigned char *bytes, size_t size, tb_text *text) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)bytes, buffer[4096];
    bool valid = true;
    text->count = 0;
    tb_append(text, "", 0);
    while (valid && size > 0) {
        char *out = buffer;
        size_t room = sizeof buffer;
        valid = iconv(converter, &in, &size, &out, &room) != (size_t)-1 || errno == E2BIG;
        tb_append(text, buffer, sizeof buffer - room);
    }
    iconv_close(converter);
    return valid;
}

static bool is_ascii(const unsigned char *bytes, size_t size) {
    unsigned char all = 0;
    for (size_t i = 0; i < size; i++)
        all |= bytes[i];
    return all < 0x80;
}

// Without a mark, UTF-16 shows itself by the zero half of an ASCII first character.
static const char *wide_encoding(const unsigned char *bytes, size_t size) {
    if (size < 2)
        return NULL;
    if ((bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    return (bytes[0] == 0xFE && bytes[1] == 0xFF) || (!bytes[0] && bytes[1]) ? "UTF-16BE" : NULL;
}

bool tb_decode(const unsigned char *bytes, size_t size, tb_text *text) {
    const char *wide = wide_encoding(bytes, size);
    if (!wide && is_ascii(bytes, size))
        tb_append(text, (const char *)bytes, size);
    else if (wide ? !convert(wide, bytes, size, text)
                  : !convert("UTF-8", bytes, size, text) && !convert("WINDOWS-1252", bytes, size, text))
        return false;
    int kept = 0;
    for (int i = tb_starts_with(text->items, "\xEF\xBB\xBF") ? 3 : 0; i < text->count; i++) {
        char c = text->items[i];
        if (c == '\0')
            return false;
        if (c != '\r')
            text->items[kept++] = c;
        else if (text->items[i + 1] != '\n')
            text->items[kept++] = '\n';
    }
    text->count = kept;
    text->items[kept] = '\0';
    return true;
}

size_t tb_character_length(const char *text, size_t size) {
    static const uint32_t LEAST[] = {0, 0, 0x80, 0x800, 0x10000}; // for each length
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8 || length > size)
        return bytes[0] < 0x80;
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] >> 6 != 2)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    return code >= LEAST[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}
