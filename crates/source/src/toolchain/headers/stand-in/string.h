#ifndef __PADMAP_STRING_H
#define __PADMAP_STRING_H

#define __need_size_t
#define __need_NULL
#include <stddef.h>

#endif
