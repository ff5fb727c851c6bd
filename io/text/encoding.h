// Text files however they were saved.
#ifndef TB_IO_TEXT_ENCODING_H
#define TB_IO_TEXT_ENCODING_H

#include "io/text/text.h"

// Converts UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark and with any line ends, to UTF-8
// with "\n". Returns false for bytes that are not text.
bool tb_decode(const unsigned char *bytes, size_t size, tb_text *text);

#endif
