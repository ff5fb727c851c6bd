// Threads inside one world.
#include "analysis/run/gang.h"
#include "tests/support.h"

#include <omp.h>

// Bodies of every kind of pair fall onto a floor, a wall and a turning table.
static const char SCENE[] =
    "bodies:\n"
    "  floor: {type: static, shape: {type: plane}}\n"
    "  wall: {type: static, shape: {type: box, size: [1, 4, 9]}, position: [-0.8, 2, 2]}\n"
    "  table: {type: kinematic, shape: {type: box, size: [3, 0.2, 3]}, position: [3, 0, 3],\n"
    "    angular_velocity: [0, 1, 0]}\n"
    "  box: {repeat: {k: 3, i: 10, j: 10}, shape: {type: box, size: 0.5}, rotation: {euler: [0, 0.01 * i, "
    "0]},\n"
    "    position: [0.52 * i + 0.1 * k, 0.4 + 0.52 * k, 0.52 * j]}\n"
    "  ball: {repeat: {i: 10, j: 10}, shape: {type: sphere, radius: 0.2}, velocity: [-2, -4, 0],\n"
    "    position: [0.5 * i, 2.2, 0.5 * j]}\n"
    "  log: {repeat: {i: 5}, shape: {type: cylinder, radius: 0.2, length: 1}, position: [i, 3, 2],\n"
    "    rotation: random, velocity: [0, -4, 0]}\n";

enum { STEPS = 20 };

static void run_with(tb_team *team, simulation *s) {
    s->batch->team = team;
    for (int i = 0; i < STEPS; i++)
        step(s);
    tb_gang_dismiss(team);
}

// The last gang is larger than the threads that turn up.
LOOP_TEST(a_world_has_the_same_bits_with_any_gang, 3) {
    simulation alone = start("%s", SCENE), shared = start("%s", SCENE);
    run_with(NULL, &alone);
    tb_team *gang = tb_gang_create((int[]){2, 3, TB_LARGEST_TEAM}[_i]);
#pragma omp parallel num_threads(_i ? 3 : 2)
    if (omp_get_thread_num() == 0)
        run_with(gang, &shared);
    else
        tb_gang_serve(gang, omp_get_thread_num());
    tb_gang_free(gang);
    ck_assert_uint_eq(shared.batch->worlds[0].hash, alone.batch->worlds[0].hash);
    ck_assert_double_gt(energy(&alone, TB_ENERGY_loss_friction), 0);
    ck_assert(energy(&shared, TB_ENERGY_loss_friction) == energy(&alone, TB_ENERGY_loss_friction));
    finish(&alone);
    finish(&shared);
}
