// targets: x86_64-unknown-linux-gnu:clang x86_64-pc-windows-gnu:clang x86_64-apple-macos
#include <immintrin.h>

struct lanes { char a; __m64 b; char c; __m128 d; char e; __m128i_u f; __m256d g; char h; __m512i i; __mmask16 j; };
