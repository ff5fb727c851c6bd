// Users' text as data in other languages, where it must stay text.
#ifndef TB_IO_TEXT_QUOTING_H
#define TB_IO_TEXT_QUOTING_H

#include "io/text/text.h"

// With its quotes. It holds no `<`, so it is also safe inside an HTML script element.
void tb_quote_for_json(tb_text *out, const char *text);

void tb_quote_for_html(tb_text *out, const char *text);

// Quoted where it must be. Text that a spreadsheet would run as a formula gets an apostrophe before it.
void tb_quote_for_csv(tb_text *out, const char *text);

#endif
