// targets: x86_64-unknown-linux-gnu:clang avr-none:clang
// flags: -std=c23
enum small : unsigned char { ONE = 1'0 };
enum later : short;
constexpr int count = 0b11;
static_assert(count == 3);
struct modern {
    bool flag : 1;
    enum small small;
    enum later later;
    alignas(8) char aligned[count + true];
    [[gnu::aligned(16)]] [[deprecated("old")]] char attribute_first;
    char attribute_after [[gnu::aligned(4)]];
    typeof_unqual(const long) plain;
    typeof(nullptr) pointer;
    char sizes[sizeof(ONE) + sizeof(u8'a') + alignof(long)];
#ifdef NOTHING
#elifndef NOTHING
    char chosen;
#endif
};
struct [[gnu::packed]] tight { char c; long l; };
auto inferred = 1L;
struct of_inferred { typeof(inferred) value; };
