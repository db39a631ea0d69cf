#ifndef __PADMAP_WASM_SIMD128_H
#define __PADMAP_WASM_SIMD128_H

#include <stdbool.h>
#include <stdint.h>

typedef int32_t v128_t __attribute__((__vector_size__(16), __aligned__(16)));

#endif
