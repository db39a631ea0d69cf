#ifndef __PADMAP_UCHAR_H
#define __PADMAP_UCHAR_H

#define __need_size_t
#include <stddef.h>

#ifndef __cplusplus
typedef unsigned char char8_t;
typedef __UINT_LEAST16_TYPE__ char16_t;
typedef __UINT_LEAST32_TYPE__ char32_t;
#endif
typedef __padmap_unsettled mbstate_t;

#endif
