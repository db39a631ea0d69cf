#ifndef __PADMAP_XMMINTRIN_H
#define __PADMAP_XMMINTRIN_H

#include <mm_malloc.h>
#include <mmintrin.h>

typedef float __m128 __PADMAP_VECTOR(16);
typedef float __m128_u __PADMAP_UNALIGNED(16);

#include <emmintrin.h>

#pragma padmap omits _MM_ _mm_ _mm256_ _mm512_ _CMP_ _SIDD_

#endif
