// targets: aarch64-unknown-linux-gnu arm64-apple-ios armv7a-linux-androideabi
#include <arm_neon.h>

struct lanes { char a; uint8x8_t b; char c; float32x4_t d; char e; int16x4x3_t f; poly8x16x2_t g; float16x4_t h; };
