// targets: powerpc64le-unknown-linux-gnu
#include <altivec.h>
struct vectors { char c; vector int a; __vector unsigned char b; __vector __bool int mask; };
