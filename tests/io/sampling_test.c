#include "io/scene/sampling.h"
#include "tests/support.h"

// Dimension 40 is past the table of direction numbers.
LOOP_TEST(a_sobol_axis_has_one_point_in_each_slice, 41) {
    enum { POINTS = 512 };
    tb_sobol_axis axis = tb_make_sobol_axis(_i, 7);
    int slices[POINTS] = {0}, filled = 0;
    for (int i = 0; i < POINTS; i++)
        filled += !slices[(int)(tb_sobol_coordinate(&axis, i) * POINTS)]++;
    ck_assert_int_eq(filled, POINTS);
}

LOOP_TEST(the_first_two_sobol_axes_have_one_point_in_each_box_of_any_shape, 9) {
    enum { POINTS = 256 };
    tb_sobol_axis first = tb_make_sobol_axis(0, 1), second = tb_make_sobol_axis(1, 2);
    int across = 1 << _i, down = POINTS / across, boxes[POINTS] = {0}, filled = 0;
    for (int i = 0; i < POINTS; i++)
        filled += !boxes[(int)(tb_sobol_coordinate(&first, i) * across) * down +
                         (int)(tb_sobol_coordinate(&second, i) * down)]++;
    ck_assert_int_eq(filled, POINTS);
}

TEST(a_shuffle_of_any_length_takes_each_place_once) {
    enum { LONGEST = 70 };
    for (int count = 1; count <= LONGEST; count++) {
        int taken[LONGEST] = {0}, filled = 0;
        for (int i = 0; i < count; i++) {
            long place = tb_shuffled(5, i, count);
            filled += place < count && !taken[place]++;
        }
        ck_assert_int_eq(filled, count);
    }
}

TEST(normal_quantiles_invert_the_error_function) {
    for (int i = -50; i <= 50; i++) {
        double value = i / 10.0, probability = erfc(-value / sqrt(2)) / 2;
        ASSERT_NEAR(tb_normal_quantile(probability), value, 1e-8);
        ASSERT_NEAR(tb_normal_probability(value), probability, 1e-9);
    }
}
