// Four floats as data that scalar code shares with kernels of any width. fours.h has the arithmetic.
#ifndef TB_SIM_BASE_FOUR_H
#define TB_SIM_BASE_FOUR_H

typedef float tb_four __attribute__((vector_size(16)));

// The columns of a rotation.
typedef struct {
    tb_four x, y, z;
} tb_basis;

#endif
