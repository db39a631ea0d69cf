#define assert(...) ((void)0)
#if __STDC_VERSION__ >= 201112L || defined _MSC_VER
#define static_assert _Static_assert
#endif
