#ifndef __PADMAP_THREADS_H
#define __PADMAP_THREADS_H

#include <time.h>

#define thread_local _Thread_local
typedef __padmap_unsettled cnd_t, mtx_t, once_flag, thrd_t, tss_t;
typedef int (*thrd_start_t)(void *);
typedef void (*tss_dtor_t)(void *);

#endif
