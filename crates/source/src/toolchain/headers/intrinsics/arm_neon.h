#ifndef __PADMAP_ARM_NEON_H
#define __PADMAP_ARM_NEON_H

#include <stdint.h>

typedef float float32_t;
typedef uint8_t poly8_t;
typedef uint16_t poly16_t;
typedef uint64_t poly64_t;

#define __PADMAP_NEON_SET(element, name, bytes) \
    typedef element name##_t __attribute__((__vector_size__(bytes))); \
    typedef struct name##x2_t { name##_t val[2]; } name##x2_t; \
    typedef struct name##x3_t { name##_t val[3]; } name##x3_t; \
    typedef struct name##x4_t { name##_t val[4]; } name##x4_t;
#define __PADMAP_NEON(kind, in_half, in_whole) \
    __PADMAP_NEON_SET(kind##_t, kind##x##in_half, 8) __PADMAP_NEON_SET(kind##_t, kind##x##in_whole, 16)

__PADMAP_NEON(int8, 8, 16)
__PADMAP_NEON(int16, 4, 8)
__PADMAP_NEON(int32, 2, 4)
__PADMAP_NEON(int64, 1, 2)
__PADMAP_NEON(uint8, 8, 16)
__PADMAP_NEON(uint16, 4, 8)
__PADMAP_NEON(uint32, 2, 4)
__PADMAP_NEON(uint64, 1, 2)
__PADMAP_NEON(poly8, 8, 16)
__PADMAP_NEON(poly16, 4, 8)
__PADMAP_NEON(poly64, 1, 2)
__PADMAP_NEON(float32, 2, 4)

#if defined __aarch64__ && !defined _MSC_VER || defined __clang__ || defined __ARM_FP16_FORMAT_IEEE
typedef __fp16 float16_t;
__PADMAP_NEON(float16, 4, 8)
#endif

#if defined __aarch64__ || defined _M_ARM64
typedef double float64_t;
__PADMAP_NEON(float64, 1, 2)
#endif

#endif
