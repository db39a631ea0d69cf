#ifndef __PADMAP_TGMATH_H
#define __PADMAP_TGMATH_H

#include <complex.h>
#include <math.h>

#endif
