// targets: x86_64-unknown-linux-gnu i686-pc-windows-gnu x86_64-pc-windows-msvc:clang
// Each member's size shows what the preprocessor made of something.
#define STR(...) #__VA_ARGS__
#define XSTR(...) STR(__VA_ARGS__)
#define CAT(a, b) a##b
#define XCAT(a, b) CAT(a, b)
#define EMPTY
#define ID(x) x
#define TEXT(name, ...) char name[sizeof(XSTR(__VA_ARGS__))]

#define SELF (1 + SELF)
#define PING PONG + 1
#define PONG PING + 2
#define CALLS_NEXT(a) a * NEXT
#define NEXT(a) CALLS_NEXT(a)
#define DEFER(m) m EMPTY
#define TWICE(x) x x
#define HASHES # ## #
#define OPEN (
struct rescanning {
    TEXT(self, SELF ID(SELF) ID(ID(SELF)));
    TEXT(mutual, PING PONG);
    TEXT(tail_call, CALLS_NEXT(2)(9));
    TEXT(no_call, ID + ID);
    TEXT(deferred, DEFER(TWICE)(a) ID(DEFER(TWICE)(b)));
    TEXT(name_as_argument, ID(TWICE)(word));
    TEXT(hashes, a HASHES b);
    char across_lines[ID
        (
            3
        )];
};

#define THREE(a, b, c) a##b##c
#define SPACED(a, b) [a b] [ a] [a ] [a##b]
struct pasting {
    char number[CAT(1, 2)];
    char hex[CAT(0x, 1f)];
    char operator[1 CAT(<, <) 3];
    char wide[sizeof(CAT(L, "ab"))];
    char exponent[(int)CAT(1e, 1)];
    char empties[THREE(, 4, ) + THREE(, , 5) + THREE(1, , 1) THREE(, , )];
    char XCAT(line_, __LINE__);
    TEXT(spacing, SPACED(x, y) SPACED(, y) SPACED(x, ));
    char escapes[sizeof(STR("a\n" '\'' \ b))];
    char folded[sizeof(STR(  a   +/* comment */b
        c  ))];
    TEXT(empty_between, a EMPTY+b(EMPTY) c EMPTY);
};

#define COUNT(...) COUNT_(0 __VA_OPT__(,) __VA_ARGS__, 5, 4, 3, 2, 1, 0)
#define COUNT_(z, a, b, c, d, e, n, ...) n
#define GNU_COUNT(first, rest...) COUNT(first, ##rest)
#define OPTIONAL(a, ...) a##__VA_OPT__(b##__VA_ARGS__ c)##d
#define QUOTED(...) #__VA_OPT__(<__VA_ARGS__>)
struct variadic {
    char none[COUNT() + 1];
    char empty_macro[COUNT(EMPTY) + 1];
    char three[COUNT(a, (b, c), d)];
    char comma_goes[GNU_COUNT(a)];
    char comma_stays[GNU_COUNT(a, b, c)];
    TEXT(pasted, OPTIONAL(x) OPTIONAL(x, y));
    char quoted[sizeof(QUOTED()) + sizeof(QUOTED(1, 2))];
};

#define HAS_ID defined(ID)
struct conditions {
#if -1 > 0u && (1 ? -1 : 0u) > 0 && ~0 == -1 && 18446744073709551615u == -1
    char unsigned_wins;
#endif
#if 0 && 1 / 0 || (1 || 1 % 0) && (2 ? 3 : 1 / 0) == 3 && -7 / 2 == -3 && -1 >> 63 == -1
    char short_circuit;
#endif
#if '\377' < 0
    char signed_char;
#endif
#if HAS_ID && defined STR && !defined(NOTHING) && !NOTHING && !sizeof_word && !int
    char words;
#endif
#if 0
    don't "lex /* this
    six 6' long
#  if nested garbage (
#  else
#  endif
#elif 0x10 == 020 /* a comment
    that goes on */ && 'a' == 97
    char second_group;
#elif 1 / 0
#else
#endif
  /* before */ # /* within */ ifdef ID
    char spaced_directive;
%:endif
#
    char di\
rective_null<:2:>;
};

#define WIDTH 3
#pragma push_macro("WIDTH")
#undef WIDTH
#define WIDTH 5
struct pushed { char inner[WIDTH];
#pragma pop_macro("WIDTH")
    char outer[WIDTH]; };

#define HEADER <once.h>
#define QUOTED_HEADER XSTR(once.h)
#include HEADER
#include QUOTED_HEADER
#include <../include/once.h>
struct questions {
#if __has_include(<once.h>) && __has_include(HEADER) && !__has_include("absent.h")
    char includes;
#endif
    char attributes[1 + __has_attribute(packed) + 2 * __has_attribute(__aligned__) + 4 * __has_attribute(nonsense)];
    char by_compiler[1 + __has_attribute(gcc_struct) + 2 * __has_attribute(ext_vector_type)];
    char builtins[1 + __has_builtin(__builtin_expect) + 2 * __has_builtin(__builtin_assume)];
#ifdef __has_feature
    char features[1 + __has_feature(c_static_assert) + 2 * __has_extension(gnu_asm) + 4 * __has_feature(address_sanitizer)];
#endif
    char counter[__COUNTER__ + __COUNTER__ + 1];
    char clock[sizeof(__DATE__) + sizeof(__TIME__)];
};

#line 500 "renamed.c"
struct renumbered { char line[__LINE__]; char file[sizeof(__FILE__)]; };
