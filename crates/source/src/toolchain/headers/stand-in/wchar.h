#ifndef __PADMAP_WCHAR_H
#define __PADMAP_WCHAR_H

#define __need_size_t
#define __need_wchar_t
#define __need_wint_t
#define __need_NULL
#include <stddef.h>

typedef __padmap_unsettled mbstate_t;
#define WCHAR_MAX __WCHAR_MAX__
#pragma padmap unsettled WEOF

#endif
