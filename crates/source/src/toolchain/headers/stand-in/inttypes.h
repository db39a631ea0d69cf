#ifndef __PADMAP_INTTYPES_H
#define __PADMAP_INTTYPES_H

#include <stdint.h>

typedef struct { intmax_t quot, rem; } imaxdiv_t;
#pragma padmap unsettled PRId8 PRId16 PRId32 PRId64 PRIdPTR PRIu8 PRIu16 PRIu32 PRIu64 PRIuPTR PRIx8 PRIx16
#pragma padmap unsettled PRIx32 PRIx64 PRIxPTR

#endif
