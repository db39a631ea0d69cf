#ifndef __PADMAP_STDLIB_H
#define __PADMAP_STDLIB_H

#define __need_size_t
#define __need_wchar_t
#define __need_NULL
#include <stddef.h>

typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#pragma padmap unsettled RAND_MAX MB_CUR_MAX _MAX_PATH

#endif
