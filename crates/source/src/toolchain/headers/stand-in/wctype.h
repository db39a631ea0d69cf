#ifndef __PADMAP_WCTYPE_H
#define __PADMAP_WCTYPE_H

#define __need_wint_t
#include <stddef.h>

typedef __padmap_unsettled wctrans_t, wctype_t;
#pragma padmap unsettled WEOF

#endif
