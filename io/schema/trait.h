// The keys of bodies' traits.
#ifndef TB_IO_SCHEMA_TRAIT_H
#define TB_IO_SCHEMA_TRAIT_H

#include "io/schema/body.h"
#include "sim/trait/drive.h"
#include "sim/trait/traits.h"

typedef struct {
    double time;
    tb_vec3 position;
    tb_rotation_spec rotation;
} tb_keyframe_spec;

extern const tb_section TB_STICKY_SECTION, TB_MAGNET_SECTION, TB_BOUNCE_SECTION, TB_STABILIZE_SECTION,
    TB_DRIVE_SECTION, TB_KEYFRAME_SECTION, TB_SMOOTHING_SECTION, TB_ITEM_SECTION, TB_SPEAR_SECTION,
    TB_DESTRUCTIBLE_SECTION, TB_CHARACTER_SECTION;

#endif
