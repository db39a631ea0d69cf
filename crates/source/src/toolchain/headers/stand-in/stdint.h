#include <padmap/fixed-width.h>

/* Each C library has its own idea of what is fast. Where the target names none, the compiler's holds. */
#define __PADMAP_LIBC
#if defined __PADMAP_Glibc || defined __PADMAP_Bionic
#define __PADMAP_FAST(which) which(8, 8) which(16, ptr) which(32, ptr)
#elif defined __PADMAP_Musl || defined __PADMAP_Ucrt
#define __PADMAP_FAST(which) which(8, 8) which(16, 32) which(32, 32)
#elif defined __PADMAP_FreeBsd || defined __PADMAP_Newlib && !defined __clang__
#define __PADMAP_FAST(which) which(8, 32) which(16, 32) which(32, 32)
#else
#define __PADMAP_FAST(which) which(8, 8) which(16, 16) which(32, 32)
#endif

#define __PADMAP_FAST_TYPES(bits, as) typedef int##as##_t int_fast##bits##_t; typedef uint##as##_t uint_fast##bits##_t;
__PADMAP_FAST(__PADMAP_FAST_TYPES)

#pragma padmap unsettled INT_FAST8_MAX INT_FAST16_MAX INT_FAST32_MAX UINT_FAST8_MAX UINT_FAST16_MAX
#pragma padmap unsettled UINT_FAST32_MAX
