#if __STDC_HOSTED__
#include <stdlib.h>
#if defined __MINGW32__ && defined __clang__
#include <malloc.h>
#elif defined __MINGW32__
#include <errno.h>
#endif
#endif
