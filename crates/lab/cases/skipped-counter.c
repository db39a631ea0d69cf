// targets: x86_64-unknown-linux-gnu
// What a skipped body does to __COUNTER__, and macros that drop their argument, need a second reading.
#include <hidden-counter.h>
