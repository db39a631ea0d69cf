#define __GNUC_VA_LIST 1
typedef __builtin_va_list __gnuc_va_list;

#ifdef __need___va_list
#undef __need___va_list
#else
#define _VA_LIST
#define _VA_LIST_DEFINED
typedef __builtin_va_list va_list;
#define va_start(...) __builtin_va_start(__VA_ARGS__)
#define va_arg(list, type) __builtin_va_arg(list, type)
#define va_end(list) __builtin_va_end(list)
#define va_copy(to, from) __builtin_va_copy(to, from)
#define __va_copy(to, from) __builtin_va_copy(to, from)
#endif
