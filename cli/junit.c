#include "cli/junit.h"

#include "cli/derived_file.h"

#include <string.h>
#include <sys/stat.h>

// How many bytes the character takes, or 0 if XML cannot hold it. A file's name need not be UTF-8.
static int xml_character_length(const unsigned char *at) {
    static const unsigned LEAST[] = {0, ' ', 0x80, 0x800, 0x10000};
    int length = *at < 0x80 ? 1 : *at < 0xC0 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : *at < 0xF8 ? 4 : 0;
    unsigned code = length > 1 ? *at & (0x7FU >> length) : *at;
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3FU);
    }
    bool allowed = code >= LEAST[length] && code <= 0x10FFFF && code >> 11 != 0x1B && code >> 1 != 0x7FFF;
    return allowed ? length : 0;
}

static void append_xml(tb_text *xml, const char *before, const char *text, const char *after) {
    tb_appendf(xml, "%s", before);
    for (int length = 0; *text; text += length ? length : 1) {
        length = xml_character_length((const unsigned char *)text);
        if (strchr("<>&\"'", *text))
            tb_appendf(xml, "&#%d;", *text);
        else
            tb_append(xml, length ? text : "?", length ? (size_t)length : 1);
    }
    tb_appendf(xml, "%s", after);
}

static void append_counts(tb_text *xml, const tb_verdicts *verdicts, int first, int end) {
    int counts[TB_CHECK_BROKEN + 1] = {0};
    for (int i = first; i < end; i++)
        counts[verdicts->list.items[i]->result]++;
    tb_appendf(xml, " tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"%d\">\n", end - first,
               counts[TB_CHECK_FAILED], counts[TB_CHECK_BROKEN], counts[TB_CHECK_SKIPPED]);
}

static void append_case(tb_text *xml, const tb_verdict *verdict) {
    static const char *const ELEMENTS[] = {"system-out", "system-out", "skipped", "failure", "error"};
    append_xml(xml, "    <testcase classname=\"", verdict->subject, "\"");
    tb_appendf(xml, " name=\"%s\">\n      <%s", verdict->name, ELEMENTS[verdict->result]);
    if (verdict->result > TB_CHECK_NOTED)
        append_xml(xml, " message=\"", verdict->summary, "\"");
    append_xml(xml, ">", verdict->summary, "");
    for (int i = 0; i < verdict->details.count; i++)
        append_xml(xml, "\n", verdict->details.items[i], "");
    tb_appendf(xml, "</%s>\n    </testcase>\n", ELEMENTS[verdict->result]);
}

bool tb_write_junit(const tb_verdicts *verdicts, const char *command, const char *path,
                    tb_problems *problems) {
    tb_text xml = {0};
    tb_appendf(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"tumble %s\"", command);
    append_counts(&xml, verdicts, 0, verdicts->list.count);
    for (int first = 0, end = 0; first < verdicts->list.count; first = end) {
        const char *subject = verdicts->list.items[first]->subject;
        while (end < verdicts->list.count && tb_equal(verdicts->list.items[end]->subject, subject))
            end++;
        append_xml(&xml, "  <testsuite name=\"", subject, "\"");
        append_counts(&xml, verdicts, first, end);
        for (int i = first; i < end; i++)
            append_case(&xml, verdicts->list.items[i]);
        tb_appendf(&xml, "  </testsuite>\n");
    }
    tb_appendf(&xml, "</testsuites>\n");
    bool written = tb_replace_with_text(path, &xml, problems);
    free(xml.items);
    return written;
}

bool tb_may_write_junit(const char *path, tb_problems *problems) {
    struct stat status;
    if (!path || lstat(path, &status) != 0)
        return true;
    FILE *file = S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    char start[6] = {0};
    bool is_xml =
        file && (!fgets(start, sizeof start, file) || tb_equal(start, "<?xml") || tb_equal(start, "<test"));
    if (file)
        fclose(file);
    return is_xml || tb_error(problems, TB_NOWHERE,
                              "--junit: '%s' exists and is not an XML file; choose another name", path);
}
