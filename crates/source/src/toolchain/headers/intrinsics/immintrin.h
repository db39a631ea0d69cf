#ifndef __PADMAP_IMMINTRIN_H
#define __PADMAP_IMMINTRIN_H

#include <emmintrin.h>

typedef float __m256 __PADMAP_VECTOR(32);
typedef float __m256_u __PADMAP_UNALIGNED(32);
typedef long long __m256i __PADMAP_VECTOR(32);
typedef long long __m256i_u __PADMAP_UNALIGNED(32);
typedef double __m256d __PADMAP_VECTOR(32);
typedef double __m256d_u __PADMAP_UNALIGNED(32);
typedef char __v32qi __attribute__((__vector_size__(32)));
typedef short __v16hi __attribute__((__vector_size__(32)));
typedef int __v8si __attribute__((__vector_size__(32)));
typedef long long __v4di __attribute__((__vector_size__(32)));
typedef float __v8sf __attribute__((__vector_size__(32)));
typedef double __v4df __attribute__((__vector_size__(32)));

typedef float __m512 __PADMAP_VECTOR(64);
typedef float __m512_u __PADMAP_UNALIGNED(64);
typedef long long __m512i __PADMAP_VECTOR(64);
typedef long long __m512i_u __PADMAP_UNALIGNED(64);
typedef double __m512d __PADMAP_VECTOR(64);
typedef double __m512d_u __PADMAP_UNALIGNED(64);
typedef char __v64qi __attribute__((__vector_size__(64)));
typedef short __v32hi __attribute__((__vector_size__(64)));
typedef int __v16si __attribute__((__vector_size__(64)));
typedef long long __v8di __attribute__((__vector_size__(64)));
typedef float __v16sf __attribute__((__vector_size__(64)));
typedef double __v8df __attribute__((__vector_size__(64)));

typedef short __m128h __PADMAP_VECTOR(16);
typedef short __m128bh __PADMAP_VECTOR(16);
typedef short __m256h __PADMAP_VECTOR(32);
typedef short __m256bh __PADMAP_VECTOR(32);
typedef short __m512h __PADMAP_VECTOR(64);
typedef short __m512bh __PADMAP_VECTOR(64);

typedef unsigned char __mmask8;
typedef unsigned short __mmask16;
typedef unsigned int __mmask32;
typedef unsigned long long __mmask64;

#endif
