// targets: -pc-windows-msvc:clang
typedef unsigned __int64 QWORD;
__declspec(dllimport) void __stdcall imported(int);
static __forceinline int twice(int x) { return 2 * x; }
__pragma(pack(push, 2))
struct keywords {
    __int8 a; unsigned __int16 b; __int32 c; QWORD d;
    void * __ptr32 narrow; void * __ptr64 wide;
    int (__cdecl *call)(void);
    short __unaligned *loose;
    char suffixes[sizeof(1i64) + sizeof(1ui8)];
};
__pragma(pack(pop))
struct __declspec(align(16)) after_keyword { char c; };
__declspec(align(8)) struct before_keyword { char c; } variable;
__declspec(align(32)) struct before_keyword only_the_variable;
typedef struct { char c; } __declspec(align(4)) only_the_typedef;
struct forward_enum { enum undefined_yet e; };
