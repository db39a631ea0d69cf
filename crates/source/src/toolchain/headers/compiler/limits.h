#ifndef __PADMAP_LIMITS_H
#define __PADMAP_LIMITS_H

/* This name tells glibc and newlib that the compiler's header has been read. */
#define _GCC_LIMITS_H_
/* GCC's goes on to the library's whether hosted or not, unless it was built for no system. */
#if defined __GNUC__ && !defined __clang__
#if (defined __unix__ || defined _WIN32) && __has_include_next(<limits.h>)
#include_next <limits.h>
#endif
#elif __STDC_HOSTED__ && __has_include_next(<limits.h>)
#include_next <limits.h>
#endif

#define CHAR_BIT __CHAR_BIT__
#ifndef MB_LEN_MAX
#if __STDC_HOSTED__ == 0 || defined __GNUC__ && !defined __clang__ && !defined __unix__ && !defined _WIN32
#define MB_LEN_MAX 1
#endif
#endif

#define SCHAR_MAX __SCHAR_MAX__
#define SHRT_MAX __SHRT_MAX__
#define INT_MAX __INT_MAX__
#define LONG_MAX __LONG_MAX__
#define LLONG_MAX __LONG_LONG_MAX__
#define SCHAR_MIN (-SCHAR_MAX - 1)
#define SHRT_MIN (-SHRT_MAX - 1)
#define INT_MIN (-INT_MAX - 1)
#define LONG_MIN (-LONG_MAX - 1L)
#define LLONG_MIN (-LLONG_MAX - 1LL)

#define UCHAR_MAX (SCHAR_MAX * 2 + 1)
#if __SHRT_MAX__ == __INT_MAX__
#define USHRT_MAX (SHRT_MAX * 2U + 1U)
#else
#define USHRT_MAX (SHRT_MAX * 2 + 1)
#endif
#define UINT_MAX (INT_MAX * 2U + 1U)
#define ULONG_MAX (LONG_MAX * 2UL + 1UL)
#define ULLONG_MAX (LLONG_MAX * 2ULL + 1ULL)

#if defined __CHAR_UNSIGNED__ || defined _CHAR_UNSIGNED
#define CHAR_MIN 0
#define CHAR_MAX UCHAR_MAX
#else
#define CHAR_MIN SCHAR_MIN
#define CHAR_MAX SCHAR_MAX
#endif

#if defined __USE_GNU || !defined __GNU_LIBRARY__ && !defined __STRICT_ANSI__ && defined __GNUC__
#define LONG_LONG_MIN LLONG_MIN
#define LONG_LONG_MAX LLONG_MAX
#define ULONG_LONG_MAX ULLONG_MAX
#endif

#if __STDC_VERSION__ > 201710L
#define BOOL_WIDTH 1
#define CHAR_WIDTH 8
#define SCHAR_WIDTH 8
#define UCHAR_WIDTH 8
#define SHRT_WIDTH 16
#define USHRT_WIDTH 16
#define INT_WIDTH (__SIZEOF_INT__ * 8)
#define UINT_WIDTH INT_WIDTH
#define LONG_WIDTH (__SIZEOF_LONG__ * 8)
#define ULONG_WIDTH LONG_WIDTH
#define LLONG_WIDTH 64
#define ULLONG_WIDTH 64
#ifdef __BITINT_MAXWIDTH__
#define BITINT_MAXWIDTH __BITINT_MAXWIDTH__
#endif
#endif

#endif
