#ifndef __PADMAP_EMMINTRIN_H
#define __PADMAP_EMMINTRIN_H

#include <xmmintrin.h>

typedef long long __m128i __PADMAP_VECTOR(16);
typedef long long __m128i_u __PADMAP_UNALIGNED(16);
typedef double __m128d __PADMAP_VECTOR(16);
typedef double __m128d_u __PADMAP_UNALIGNED(16);
typedef char __v16qi __attribute__((__vector_size__(16)));
typedef short __v8hi __attribute__((__vector_size__(16)));
typedef int __v4si __attribute__((__vector_size__(16)));
typedef long long __v2di __attribute__((__vector_size__(16)));
typedef float __v4sf __attribute__((__vector_size__(16)));
typedef double __v2df __attribute__((__vector_size__(16)));

#endif
