#ifndef __PADMAP_LOCALE_H
#define __PADMAP_LOCALE_H

#define __need_NULL
#include <stddef.h>

__padmap_unsettled struct lconv;
#pragma padmap unsettled LC_ALL LC_COLLATE LC_CTYPE LC_MONETARY LC_NUMERIC LC_TIME

#endif
