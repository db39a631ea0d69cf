// targets: x86_64-unknown-linux-gnu
// Only headers' bodies are skipped unexpanded, so the traps are in a header.
#include <hidden-braces.h>
#include <hidden-pragmas.h>
