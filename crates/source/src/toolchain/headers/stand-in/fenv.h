#ifndef __PADMAP_FENV_H
#define __PADMAP_FENV_H

typedef __padmap_unsettled fenv_t, fexcept_t, femode_t;
#pragma padmap unsettled FE_ALL_EXCEPT FE_DIVBYZERO FE_INEXACT FE_INVALID FE_OVERFLOW FE_UNDERFLOW
#pragma padmap unsettled FE_TONEAREST FE_DOWNWARD FE_UPWARD FE_TOWARDZERO

#endif
