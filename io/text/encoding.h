// Text files however they were saved.
#ifndef TB_IO_TEXT_ENCODING_H
#define TB_IO_TEXT_ENCODING_H

#include "io/text/text.h"

// Converts UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark and with any line ends, to UTF-8
// with "\n". Returns false for bytes that are not text.
bool tb_decode(const unsigned char *bytes, size_t size, tb_text *text);

// The bytes of the UTF-8 character that starts a text of this size, or 0 if it is not a valid one.
size_t tb_character_length(const char *text, size_t size);

#endif
