// The scene format described for others. schema.h has the page for people; here is the one for editors.
#ifndef TB_IO_SCHEMA_REFERENCE_H
#define TB_IO_SCHEMA_REFERENCE_H

#include "io/schema/schema.h"

typedef TB_ARRAY(const tb_section *) tb_sections;

// Every section, from the scene's own down. Release them with free(sections.items).
tb_sections tb_all_sections(void);

// Appends a JSON Schema, of draft 7.
void tb_write_json_schema(tb_text *text);

#endif
