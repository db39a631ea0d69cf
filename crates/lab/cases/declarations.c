// targets: x86_64-unknown-linux-gnu i686-unknown-linux-gnu avr-none:gcc x86_64-pc-windows-msvc:clang mips-unknown-linux-gnu:gcc
// flags: -Wno-implicit-int
typedef int word, *word_pointer, word_pair[2], handler(int);
struct declarators {
    word word;
    unsigned word_pair;
    word_pointer pointer;
    handler *call;
    int (*(*table[2])(void))[3];
    void (*signal)(int, void (*)(int));
    char (parenthesised)[3], (*to_array)[5];
    long unsigned const int long mixed_order;
    struct declarators *next;
    enum { RED, GREEN = 300 } colour : 10, : 0;
    ;
    _Static_assert(sizeof(word) == sizeof(int), "in a record");
    __extension__ union { struct { char low, high; }; short both; };
};

typedef struct { char c; } *only_pointer, two_of_them[2];
struct { char c; long l; } variable, *second_variable;
struct { short s; char c; } array_of_them[3];
struct holder { struct { char c; int i; } inner[2], *pointer; struct tagged { char c; } tagged; };
typedef struct tagged wide_tagged __attribute__((aligned(8)));

struct early;
typedef struct early early_small __attribute__((aligned(1)));
struct early { long long value; };
struct __attribute__((packed)) mentioned;
struct mentioned { char c; long l; };
__attribute__((packed)) struct attribute_first { char c; long l; };
typedef struct { char c; long l; } attribute_last __attribute__((packed));
struct of_early { char c; early_small early; char by_type_name[_Alignof(int __attribute__((aligned(16))))]; };

old_style(a, b) int a; char *b; { return a; }
static implied_int;
extern int labelled(void) __asm__("other") __attribute__((unused));

struct pair { short a; char name[4]; union { int i; char c; } u; int : 3; struct { int x, y; }; };
static const int numbers[] = { 1, 2, [7] = 3, 4, [2 ... 4] = 5, };
static const char text[] = "ab" "c\0", braced_text[] = { "abcd" }, *const words[] = { "a", "b", 0 };
static const char rows[][3] = { "ab", { 1, 2 }, 1, 2, 3, 4 };
static const struct pair elided[] = { 1, "abc", 2, 3, 4, 5, 'a', 'b', 'c', 'd', 6, 7, 8, 9 };
static const struct pair designated[] = { [1].y = 1, { 2 }, [3].name[3] = 1, 2, 3, 4, 5 };
extern const int numbers[];
struct counted {
    char numbers[sizeof numbers / sizeof *numbers];
    char text[sizeof text + sizeof braced_text];
    char words[sizeof words / sizeof words[0]];
    char rows[sizeof rows];
    char elided[sizeof elided / sizeof elided[0]];
    char designated[sizeof designated / sizeof designated[0]];
    char literal[sizeof((char[]){ 1, 2, 3 })];
};

#define OFFSET(type, member) ((__SIZE_TYPE__)&((type *)0)->member)
#define IS_CONSTANT(x) (sizeof(int) == sizeof(*(8 ? ((void *)((long)(x) * 0l)) : (int *)8)))
#define ZERO_OR_ERROR(test) ((int)sizeof(struct { int : (-!!(test)); }))
extern int unknown_value;
extern double function(void);
extern char aligned_variable __attribute__((aligned(8)));
struct expressions {
    char old_offsetof[OFFSET(struct pair, name[2]) + OFFSET(struct pair, y)];
    char offsetof_path[__builtin_offsetof(struct holder, inner[1].i)];
    char difference[(char *)&((struct pair *)0)->u - (char *)0];
    char constant[1 + IS_CONSTANT(3) + 2 * IS_CONSTANT(unknown_value)];
    char constant_p[1 + __builtin_constant_p(3) + 2 * __builtin_constant_p(unknown_value)];
    char zero[1 + ZERO_OR_ERROR(0)];
    char unevaluated[sizeof(function()) + sizeof(unknown_value++) + (1 ? 2 : 1 / 0) + (0 && unknown_value)];
    char decays[sizeof(0, text) + sizeof(&text) + sizeof(*&text) + sizeof(text + 1)];
    char promoted[sizeof(+(char)1) + sizeof((char)1) + sizeof('a') + sizeof(1 ? (char)1 : 1.0f)];
    char elvis[0 ?: 4];
    char variable[__alignof__(aligned_variable)];
    char length[__builtin_strlen("four")];
    char generic[_Generic(text, const char *: 1, default: 2) + _Generic((char)0, signed char: 4, char: 8)];
    char negated[-(-3) + ~-2 + !0 + (int)-(-2.5)];
    __typeof__(elided[0].name) by_typeof;
};

enum big { SMALL = 1, LARGE = 0x7fffffffL };
enum follows { FIRST = -2, SECOND, THIRD = SECOND + 5, FOURTH };
struct enumerators { char value[FOURTH]; char sizes[sizeof(SMALL) + sizeof(LARGE)]; enum big big; };

struct captioned { char caption[8]; int value; } captions[] = { ("a"), 1, ("b"), 2 };
char triples[][4] = { ("abc"), ("def"), ("ghi") }, wrapped[] = { __extension__ "abc" };
struct strings_in_parentheses { char captions[sizeof captions], triples[sizeof triples], wrapped[sizeof wrapped]; };

struct unprototyped {
    char narrow[1 + __builtin_types_compatible_p(int(), int(char))];
    char promoted[1 + __builtin_types_compatible_p(int(), int(long))];
};

typedef char shadowed;
void condition_is_a_scope(void) {
    if (sizeof(enum { shadowed = 1 })) {}
    _Static_assert(sizeof(shadowed) == 1, "the enumerator ends with its statement");
}
