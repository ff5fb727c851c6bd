#include "cli/shard.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>

static bool make_shard(tb_shard *shard, long index, long count) {
    *shard = (tb_shard){.index = index, .count = count};
    bool valid = index >= 0 && index < count && count <= TB_MOST_SHARDS;
    if (valid)
        snprintf(shard->text, sizeof shard->text, "%d/%d", (int)index, (int)count);
    return valid;
}

// -1 unless the text is digits and then `ending`.
static long read_whole(const char *text, char ending, const char **rest) {
    char *end = NULL;
    long value = isdigit((unsigned char)*text) ? strtol(text, &end, 10) : -1;
    *rest = end && *end ? end + 1 : "";
    return end && *end == ending && value <= INT32_MAX ? value : -1;
}

bool tb_parse_shard(tb_shard *shard, const char *text) {
    long index = read_whole(text, '/', &text);
    return make_shard(shard, index, read_whole(text, '\0', &text));
}

static long variable(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? read_whole(text, '\0', &text) : otherwise;
}

// This process's place among those that one launcher started. Returns false if there is no launcher. Slurm
// comes last, since mpirun inside a job passes on the job's own variables.
static bool find_rank(long *rank, long *size) {
    static const char *const NAMES[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                           {"PMI_RANK", "PMI_SIZE"},
                                           {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
                                           {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
                                           {"SLURM_PROCID", "SLURM_NTASKS"}};
    // The script of an array's task is one process, however many tasks it may start.
    int known = TB_COUNT(NAMES) - (getenv("SLURM_ARRAY_TASK_ID") != NULL);
    for (int i = 0; i < known; i++)
        if (getenv(NAMES[i][0]) && getenv(NAMES[i][1])) {
            *rank = variable(NAMES[i][0], -1);
            *size = variable(NAMES[i][1], -1);
            return true;
        }
    return false;
}

// An array's tasks divide the sweep, and the ranks within each divide its part.
static bool ask_launcher(tb_shard *shard, tb_problems *problems) {
    long rank = 0, size = 1, task = 0, tasks = 1;
    bool launched = find_rank(&rank, &size);
    if (getenv("SLURM_ARRAY_TASK_ID")) {
        long lowest = variable("SLURM_ARRAY_TASK_MIN", 0), step = variable("SLURM_ARRAY_TASK_STEP", 1);
        tasks = variable("SLURM_ARRAY_TASK_COUNT", -1);
        long highest = lowest + (tasks - 1) * step;
        if (tasks < 1 || step < 1 || variable("SLURM_ARRAY_TASK_MAX", highest) != highest)
            return tb_error(problems, TB_NOWHERE,
                            "--shard auto needs a job array that is one range, such as 0-15; for some of its "
                            "tasks, use --shard $SLURM_ARRAY_TASK_ID/N");
        task = (variable("SLURM_ARRAY_TASK_ID", -1) - lowest) / step;
    } else if (!launched) {
        return tb_error(problems, TB_NOWHERE,
                        "--shard auto finds no rank and size: start tumble from a Slurm job array, srun or "
                        "mpirun, or give --shard I/N");
    }
    return (rank >= 0 && rank < size && make_shard(shard, task * size + rank, tasks * size)) ||
           tb_error(problems, TB_NOWHERE,
                    "--shard auto: Slurm's or MPI's variables do not give a rank below a size");
}

bool tb_choose_shard(tb_shard *shard, const char *option, tb_problems *problems) {
    if (option && tb_equal(option, "auto"))
        return ask_launcher(shard, problems);
    return !option || tb_parse_shard(shard, option) ||
           tb_error(problems, TB_NOWHERE,
                    "--shard takes auto or I/N, with I from 0 to N-1 and N within the limit of %d, not '%s'",
                    TB_MOST_SHARDS, option);
}
