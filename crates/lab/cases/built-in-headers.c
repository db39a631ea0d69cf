// targets: all
#include <float.h>
#include <limits.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct standard_types {
    bool a; max_align_t b; char c; va_list d; char e; wchar_t f; char g; size_t h; ptrdiff_t i; int8_t j; uint64_t k; int_fast8_t l;
    int_fast16_t m; uint_fast32_t n; int_least16_t o; intptr_t p; char q; intmax_t r; alignas(8) char s;
    atomic_flag t; atomic_llong u; memory_order v; atomic_int_fast16_t w;
};

struct standard_limits {
    char sign[1 + (CHAR_MIN < 0) + 2 * (WCHAR_MIN < 0)];
    char integers[INT_MAX % 61 + LONG_MAX % 59 + SIZE_MAX % 53 + UINT_FAST16_MAX % 47];
    char constants[sizeof(INT8_C(1)) + sizeof(UINT32_C(1)) + sizeof(INT64_C(1)) + sizeof(USHRT_MAX) + sizeof(UINT16_MAX)];
    char digits[LDBL_MANT_DIG + DBL_DIG];
};

#include <float.h>
struct evaluation_method { char by_method[FLT_EVAL_METHOD + 2]; };
