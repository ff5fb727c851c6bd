// The analyses of `tumble analyze`. Each takes its file from the second operand.
#ifndef TB_CLI_ANALYZE_H
#define TB_CLI_ANALYZE_H

#include "cli/command.h"

tb_exit tb_analyze_sensitivity(tb_arguments *arguments, bool json, tb_problems *problems);
tb_exit tb_analyze_convergence(tb_arguments *arguments, bool json, tb_problems *problems);

#endif
