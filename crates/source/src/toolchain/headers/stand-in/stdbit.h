#ifndef __PADMAP_STDBIT_H
#define __PADMAP_STDBIT_H

#include <stddef.h>
#include <stdint.h>

#define __STDC_ENDIAN_LITTLE__ __ORDER_LITTLE_ENDIAN__
#define __STDC_ENDIAN_BIG__ __ORDER_BIG_ENDIAN__
#define __STDC_ENDIAN_NATIVE__ __BYTE_ORDER__

#endif
