// The scenes of configs/, which the build embeds with embed_examples.sh.
#ifndef TB_CLI_EXAMPLES_H
#define TB_CLI_EXAMPLES_H

typedef struct {
    const char *name;
    const unsigned char *text;
} tb_example;

// Ends in one without a name.
extern const tb_example TB_EXAMPLES[];

#endif
