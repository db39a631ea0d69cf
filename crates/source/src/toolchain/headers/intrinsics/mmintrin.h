#ifndef __PADMAP_MMINTRIN_H
#define __PADMAP_MMINTRIN_H

/* MSVC's vectors are unions that require their alignment; Clang's ask for it; GCC's merely have it. */
#if defined __clang__ || defined _MSC_VER
#define __PADMAP_VECTOR(size) __attribute__((__vector_size__(size), __aligned__(size)))
#else
#define __PADMAP_VECTOR(size) __attribute__((__vector_size__(size)))
#endif
#define __PADMAP_UNALIGNED(size) __attribute__((__vector_size__(size), __aligned__(1)))

#ifdef __clang__
typedef long long __m64 __PADMAP_VECTOR(8);
#else
typedef int __m64 __PADMAP_VECTOR(8);
#endif

#endif
