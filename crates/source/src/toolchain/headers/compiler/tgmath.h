#ifndef __PADMAP_TGMATH_H
#define __PADMAP_TGMATH_H

#if __has_include(<complex.h>)
#include <complex.h>
#endif
#include <math.h>

#endif
