#define PRAGMA(text) _Pragma(#text)
#define TIGHTEN PRAGMA(pack(push, 1))
#define GLUE(a, b) a##b
static void packs_by_macro(void) { TIGHTEN }
struct tight { char tag; long value; };
static void unpacks_by_directive(void) {
#pragma pack(pop)
}
struct loose { char tag; long value; };
static void packs_by_pasting(void) { GLUE(TIGH, TEN) }
struct tight_again { char tag; long value; };
#pragma pack(pop)
