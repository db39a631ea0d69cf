#if defined __MINGW32__ && !defined __clang__ && __has_include_next(<stddef.h>)
/* MinGW's own does all that GCC's does, and more. */
#include_next <stddef.h>
#else

/* A C library may define __need_NAME first, to get that one part alone. */
#if !defined __need_size_t && !defined __need_ptrdiff_t && !defined __need_wchar_t \
    && !defined __need_wint_t && !defined __need_NULL
#define __PADMAP_WHOLE_STDDEF
#endif

#if defined __need_size_t || defined __PADMAP_WHOLE_STDDEF
#define _SIZE_T
#define _SIZE_T_DEFINED
#define _SIZE_T_DECLARED
#define __size_t__
typedef __SIZE_TYPE__ size_t;
#endif

#if defined __need_ptrdiff_t || defined __PADMAP_WHOLE_STDDEF
#define _PTRDIFF_T
#define _PTRDIFF_T_DECLARED
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#endif

#if defined __need_wchar_t || defined __PADMAP_WHOLE_STDDEF
#define _WCHAR_T
#define _WCHAR_T_DEFINED
#define _WCHAR_T_DECLARED
#ifndef __cplusplus
typedef __WCHAR_TYPE__ wchar_t;
#endif
#endif

#if defined __need_wint_t
#define _WINT_T
typedef __WINT_TYPE__ wint_t;
#endif

#if defined __need_NULL || defined __PADMAP_WHOLE_STDDEF
#undef NULL
#define NULL ((void *)0)
#endif

#if defined __PADMAP_WHOLE_STDDEF && !defined __PADMAP_STDDEF_H
#define __PADMAP_STDDEF_H
#define offsetof(type, member) __builtin_offsetof(type, member)

#if defined _MSC_VER
typedef double max_align_t;
#elif __STDC_VERSION__ < 201112L && !defined __cplusplus
/* max_align_t came with C11. */
#elif defined __APPLE__
typedef long double max_align_t;
#elif defined __clang__
#define __CLANG_MAX_ALIGN_T_DEFINED
typedef struct {
    long long __clang_max_align_nonce1 __attribute__((__aligned__(__alignof__(long long))));
    long double __clang_max_align_nonce2 __attribute__((__aligned__(__alignof__(long double))));
} max_align_t;
#else
#define _GCC_MAX_ALIGN_T
typedef struct {
    long long __max_align_ll __attribute__((__aligned__(__alignof__(long long))));
    long double __max_align_ld __attribute__((__aligned__(__alignof__(long double))));
#if defined __i386__ && !defined __MINGW32__ && __GNUC__ >= 7
    __float128 __max_align_f128 __attribute__((__aligned__(__alignof__(__float128))));
#endif
} max_align_t;
#endif

#if __STDC_VERSION__ > 201710L || defined __cplusplus
typedef __typeof__((void *)0) nullptr_t;
#endif
#endif

#undef __PADMAP_WHOLE_STDDEF
#undef __need_size_t
#undef __need_ptrdiff_t
#undef __need_wchar_t
#undef __need_wint_t
#undef __need_NULL

#endif
