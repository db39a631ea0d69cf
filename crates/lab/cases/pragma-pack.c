// targets: x86_64-unknown-linux-gnu x86_64-pc-windows-msvc:clang arm64-apple-macos
// The forms of the pragma on which GCC and Clang part.
#define TWO 2
#pragma pack(TWO)
struct by_macro { char c; long long l; };
#pragma pack()
#pragma pack(push, TWO)
struct pushed_macro { char c; long long l; };
#pragma pack(pop)
#pragma pack(push, 4)
#pragma pack(push, 1)
#pragma pack(pop, never_pushed)
struct unknown_label { char c; long long l; };
#pragma pack(pop, 2)
struct pop_with_value { char c; long long l; };
#pragma pack(1)
#pragma pack(3)
struct bad_value { char c; long long l; };
#pragma pack(0)
struct zero { char c; long long l; };
#pragma pack(push, 2, label)
struct label_last { char c; long long l; };
#pragma pack()
#pragma pack 1
struct no_parentheses { char c; long long l; };
#pragma pack(1);
struct with_semicolon { char c; long long l; };
#pragma pack()
struct set_inside {
#pragma pack(1)
    char c; long long l;
};
#pragma pack()
#pragma pack()
#pragma options align=packed
struct options { char c; long long l; };
#pragma options align=reset
#pragma ms_struct on
struct ms { char c : 1; int i : 1; };
#pragma ms_struct off
struct not_ms { char c : 1; int i : 1; };
