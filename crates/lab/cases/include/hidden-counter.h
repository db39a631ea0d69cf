#define NEXT __COUNTER__
#define JOIN(a, b) a##b
#define NUMBERED(name, number) JOIN(name, number)
#define DROP(x)
static int counts(void) { return NEXT + NEXT; }
static int table[2] = { NEXT, NEXT };
struct counted { char bytes[NEXT]; char NUMBERED(pad, NEXT); };
static void drops(void) { DROP({) DROP(_Pragma("pack(1)")) }
struct not_packed { char tag; long value; };
static int size = sizeof(struct in_initialiser { char tag; int value; });
struct holds_it { struct in_initialiser inner; };
