#ifndef __PADMAP_TIME_H
#define __PADMAP_TIME_H

#define __need_size_t
#define __need_NULL
#include <stddef.h>

#define __PADMAP_LIBC

#if defined __PADMAP_Darwin
typedef long time_t;
typedef unsigned long clock_t;
#elif defined __LP64__ && (defined __PADMAP_Glibc || defined __PADMAP_Musl || defined __PADMAP_Bionic)
typedef long time_t, clock_t;
#elif defined _WIN64 || defined __PADMAP_Ucrt && !defined _USE_32BIT_TIME_T
typedef long long time_t;
typedef long clock_t;
#else
/* Elsewhere the width of time_t goes by the library's release and by its options. */
#define __PADMAP_UNSETTLED_TIME
typedef __padmap_unsettled time_t, clock_t;
#endif

#ifdef __PADMAP_UNSETTLED_TIME
__padmap_unsettled struct timespec;
#else
struct timespec { time_t tv_sec; long tv_nsec; };
#endif
__padmap_unsettled struct tm;
#pragma padmap unsettled CLOCKS_PER_SEC

#endif
