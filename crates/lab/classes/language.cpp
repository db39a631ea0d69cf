// Everyday C++, with no library. Every class here must be resolved, and as the compilers have it.

namespace outer {
inline namespace v1 { struct Versioned { int a; char b; }; }
namespace inner::most { struct Deep { outer::Versioned v; char c; }; }
namespace { struct Hidden { short s; }; }
struct UsesHidden { Hidden h; char c; };
typedef long Word;
}
namespace alias = outer::inner::most;
typedef char Word;
namespace user {
using namespace outer::inner;
using outer::Versioned;
struct Lookup { most::Deep d; Versioned v; Word global; ::outer::Word other; alias::Deep aliased; };
}
namespace outer { struct Reopened { Word w; char c; }; }

extern "C" { struct InLinkage { int i; }; int in_linkage(struct InLinkage *); }
extern "C" typedef struct { char c; } OneLine;

enum class Small : unsigned char { A, B, Count };
enum class Opaque : short;
enum Plain { First = 1 << 3, Second = First | 1 };
constexpr int twice(int n) { return 2 * n; }
constexpr unsigned long power(unsigned long base, unsigned n) { return n == 0 ? 1 : base * power(base, n - 1); }
template <class T> constexpr T larger(T a, T b) { return a < b ? b : a; }
constexpr auto inferred = 3u;
static const int braced{5};

class Members {
public:
  static constexpr int N = 3, M{N + 1};
  static const unsigned long K;
  inline static double rate = 1.5;
  enum { Inner = 2 };
  using Id = unsigned short;
  typedef int (*Callback)(void *, const Members &);
  Members() : a{1}, b(2) {}
  explicit Members(int x) try : a(x) {} catch (...) {}
  Members(const Members &) = delete;
  ~Members() noexcept(true) {}
  auto get() const & -> Id { return id; }
  int one() const, two(int = larger<int>(1, 2)), after;
  bool operator<(const Members &) const { return a < b; }
  int operator()(int, int) volatile;
  char &operator[](int) &&;
  explicit operator bool() const { return true; }
  void *operator new(decltype(sizeof 0));
  void operator delete[](void *);
  template <class T, int = 3> T as() const { return T{}; }
  template <class T> friend struct Friend;
  friend bool operator==(const Members &, const Members &) { return true; }
  friend class Other;
  [[nodiscard]] static Members *make();
  void (*handler(int))(int);
  int (parenthesised)() const;
  static_assert(N < M, "");

private:
  int a = larger(1, 2), b{2};
  mutable char c[twice(N) + static_cast<int>(Small::Count) + Inner + int(Second) + power(2, 3) + inferred + braced];
  Id id : 4, rest : 3;
  Callback callback = [](void *, const Members &) { return 0; };
  Small small;
  Opaque opaque;
  decltype(a + 1L) sum;
  decltype(id) same;
  const Members &self = *this;
  char (&row)[7] = *new char[1][7];
  struct Later *later;
  union { char x; double y; };
  struct Nested;
  wchar_t wide;
  char32_t point;
};
struct Members::Nested { Id id; char c[N]; };
const unsigned long Members::K = 3;
inline int Members::one() const { return 1; }

struct Shadow { typedef char T; T t; };
struct Shadowed : Shadow { T u; struct In { T v[3]; } in; };
struct Wide { typedef long long T; };
struct Left : virtual Shadow {};
struct Right : virtual Shadow { typedef short T; };
struct Dominant : Left, Right { T t2; };
struct Final final : Shadow { Final(); };
struct stat_like { int i; };
int stat_like(struct stat_like *);
struct HoldsTag { struct stat_like s; };

template <class T, unsigned N = 4> struct Ring { T items[N]; unsigned char head; static constexpr unsigned size = N; T &at(int i) { return items[i < N ? i : 0]; } };
template <unsigned N> struct Ring<bool, N> { unsigned char bits[(N + 7) / 8]; };
template <> struct Ring<void, 1> { short none; };
template <class T, unsigned N> struct Ring<T *, N> { T *first; int more[N]; };
template <unsigned N> struct Ring<const char *, N> { char text[N]; };
template <class T> using Pair = Ring<T, 2>;
template <class T> constexpr unsigned words = (sizeof(T) + 3) / 4;
template <int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { enum { value = 1 }; };
template <template <class, unsigned> class C, class T> struct Wrap { C<T, 3> inside; };
template <class T> struct List { struct Node { T value; Node *next; List<T> more; }; Node *head; template <class U> struct With { T t; U u; }; };
struct Tree { List<Tree> children; char mark; };
template <class D> struct Counted { D *self; };
struct Crtp : Counted<Crtp> { char c; };
typedef int T;
template <class B> struct Dependent : B { T outer_one; typename B::T its_own; };
template <class... Ts> struct All : Ts... { char count[sizeof...(Ts) + 1]; };
template <class...> struct Row {};
template <class H, class... R> struct Row<H, R...> { H head; Row<R *...> rest; };
template <class> struct Signature;
template <class R, class... A> struct Signature<R(A...)> { R result; Row<A...> arguments; };
template <class> struct Extent { char none; };
template <class E, unsigned long N> struct Extent<E[N]> { char each[N]; };
template <class> struct Kind { char c; };
template <> struct Kind<wchar_t> { long long c; };
template <class U> struct Kind<const U> { short c; };
template <class U> struct Kind<U &> { int c[3]; };
template <class U, unsigned N> struct Kind<Ring<U, N>> { char c[N]; };
template <class...> using Void = void;
template <class U, class = void> struct Detect { char no; };
template <class U> struct Detect<U, Void<typename U::T>> { typename U::T yes[3]; };
template <bool B, class A, class C> struct Pick { using type = A; };
template <class A, class C> struct Pick<false, A, C> { using type = C; };
template <auto V> struct Value { decltype(V) v; };
template <class U, int = 2> struct Early;
struct Points { Early<int> *early; };
template <class V, int N> struct Early { V v[N]; };
#pragma pack(push, 1)
template <class U> struct Tight { char c; U u; };
#pragma pack(pop)
template <class U> struct alignas(U) Aligned { char bytes[sizeof(U)]; };

struct Instances {
  Ring<char, 5> a; Ring<double> b; Ring<bool, 20> c; Ring<void, 1> d; Ring<int *, 3> e; Ring<const char *, 9> f;
  Pair<Pair<short>> g; Ring<Ring<char, (8 >> 1)>, Ring<int, 3>::size> h; char i[Factorial<4>::value + words<Ring<char, 9>>];
  Wrap<Ring, long> j; List<Tree>::Node k; List<char>::With<double> l; Dependent<Wide> m; All<Shadow, Wide, Tree> n; All<> o;
  Row<char, int, short> p; Signature<char(int, double)> q; Extent<int[6]> r; Extent<int> s;
  Kind<int> t; Kind<wchar_t> u; Kind<const int> v; Kind<char &> w; Kind<Pair<int>> x; Detect<int> y; Detect<Wide> z; Detect<Tree> aa;
  Pick<(sizeof(long) > 4), char, double>::type ab; Value<'c'> ac; Early<short> ad; Tight<int> ae; Aligned<double> af;
  Ring<::Word, 1 + 2> ag = Ring<char, 3>(), ah;
};
template struct Ring<long, 3>;
extern template struct Ring<long, 4>;

struct Pointers { int Shadow::*data; void (Shadow::*call)(int) const; int (Dominant::*both[2])(); char c; int outer::Versioned::*qualified; };

template <class> struct Which { char c; };
template <> struct Which<void(int, int *)> { short s; };
template <> struct Which<decltype(nullptr)> { int i; };
struct Later { char c; };
namespace order { template <class U> struct Before { Later later; U u; }; struct Later { double d; }; }
template <auto V> struct Inferred { char c[sizeof(V)]; };
struct __attribute__((aligned(16))) Announced;
struct Announced { char c; };
struct Listed { __builtin_va_list list; char c; };
enum Narrow { letter = 'x', letter_size = sizeof(letter) };
struct Identities : Listed {
  char a[letter_size], b[(true and not false) + 1];
  Which<void(const int, int[2])> c; Which<void(int, int *) const> d; Which<void(int, int *) noexcept> e; Which<void *> f; Which<decltype(nullptr)> g;
  order::Before<char> h; Kind<decltype(L'a')> i; Inferred<1> j; Inferred<'\1'> k; Announced l;
};

int main() {
  struct Local : Shadow { int n; Local() { struct Inside { char c[3]; }; } };
  for (auto &item : Ring<int>{}.items) item = 0;
  return sizeof(Local) + sizeof(Instances) + sizeof(Members);
}
