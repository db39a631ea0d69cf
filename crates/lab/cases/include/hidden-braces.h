#define OPEN {
#define CLOSE }
#define INDIRECT CLOSE
#define FINISH_CALL 1)
static void closes_by_macro(void) { if (1) { INDIRECT }
struct between { char tag; long value; };
static void opens_by_macro(void) { if (1) OPEN } }
static void all_by_macro(void) OPEN CLOSE
static int parenthesis_by_macro(void) { return (FINISH_CALL; }
static void literals(void) { char close = '}'; const char *text = "}\"}"; /* } */ }

#define LATER_UNSAFE SOMETHING
static void while_safe(void) { int LATER_UNSAFE; }
#define SOMETHING }
static void once_unsafe(void) { { LATER_UNSAFE }
struct after_redefinition { char tag; int value; };
static void opens_again(void) { OPEN } }

static void with_directives(void) {
#if 0
}
#else
#define SET_IN_BODY 7
#endif
}
struct uses_body_macro { char bytes[SET_IN_BODY]; };

int first(unsigned long, const char *), second(unsigned long count, const char name[]), third(long);
struct prototypes {
    char same[1 + __builtin_types_compatible_p(__typeof__(first), __typeof__(second))];
    char different[1 + __builtin_types_compatible_p(__typeof__(first), __typeof__(third))];
};
