#ifndef __PADMAP_MATH_H
#define __PADMAP_MATH_H

#if __FLT_EVAL_METHOD__ == 0 && !defined __i386__ && !defined __s390__ && !defined __clang__ || defined __LP64__ && !defined __s390__
typedef float float_t;
typedef double double_t;
#else
typedef __padmap_unsettled float_t, double_t;
#endif
#pragma padmap unsettled FP_INFINITE FP_NAN FP_NORMAL FP_SUBNORMAL FP_ZERO M_PI M_E INFINITY NAN HUGE_VAL

#endif
