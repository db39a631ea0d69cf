/* The shapes of libc++ 19's classes, in its stable ABI. A constructor stands for whatever makes the real one no POD. */
#ifndef __PADMAP_LIBRARY
#define __PADMAP_LIBRARY
#include <padmap/standard.h>
#include <padmap/features.h>

namespace std {
template <class _T> struct allocator { allocator(); };
template <class _T> struct __elements<_T, 0> { alignas(_T) char bytes[sizeof(_T)]; };
constexpr size_t __best_align(size_t __size, size_t __most) { return __size < __most ? __best_align(__size, __most / 2) : __most; }
template <size_t _N, size_t _A = __best_align(_N, max(__alignof__(long double), __alignof__(long long)))>
struct aligned_storage { struct type { alignas(_A) unsigned char bytes[(_N + _A - 1) / _A * _A]; }; };

template <class _A, class _B> struct pair { typedef _A first_type; typedef _B second_type; _A first; _B second; pair(); };

template <size_t, class _T, bool = __is_empty(_T) && !__is_final(_T)> struct __maybe_empty { _T value; __maybe_empty(); };
template <size_t _I, class _T> struct __maybe_empty<_I, _T, true> : _T {};
template <class _A, class _B> struct __both : __maybe_empty<0, _A>, __maybe_empty<1, _B> {};
template <class _P, class _D> using __owner = __both<_P, _D>;

template <size_t, class _T, bool = __is_empty(_T) && !__is_final(_T)> struct __element { _T value; __element(); };
template <size_t _I, class _T> struct __element<_I, _T, true> : _T {};
template <class, class...> struct __tuple;
template <size_t... _I, class... _T> struct __tuple<index_sequence<_I...>, _T...> : __element<_I, _T>... {};
template <class... _T> class tuple { __tuple<make_index_sequence<sizeof...(_T)>, _T...> elements; public: tuple(); };
template <> class tuple<> {};

/* `optional` and `variant` have an empty base that says whether they can be copied. It gets in the way of an equal one
   at the start of their value, and where that counts and is not certain, they are refused. */
struct __copies {};
template <class _T> struct __after_copies : __copies { _T value; };
template <class _T> constexpr bool __starts_with_copies = sizeof(__after_copies<_T>) != sizeof(_T);
template <bool _IsCertain, class _T> struct __if_certain { typedef _T type; };
template <class _T> struct __if_certain<false, _T> { typedef __depends_on_whether_it_can_be_copied type; };
template <class _T> class optional;
template <class _T> struct __is_optional : false_type {};
template <class _T> struct __is_optional<optional<_T>> : true_type {};
template <class _T> struct __optional {
  union { char nothing; _T value; };
  typename __if_certain<alignof(_T) != 1 || !__starts_with_copies<_T> || __is_optional<_T>::value, bool>::type engaged;
  __optional();
};
template <class _T> class optional : __optional<_T>, __copies { public: optional(); };
template <class... _T> union __one_of {};
template <class _T, class... _R> union __one_of<_T, _R...> { _T first; __one_of<_R...> rest; };
template <class... _T> class variant : __copies {
  struct { __one_of<_T...> value; typename __if_certain<!__starts_with_copies<__one_of<_T...>>, unsigned>::type index; } data;
public:
  variant();
};
class any { void (*handler)(); void *storage[3]; public: any(); };
template <class> class function { struct { aligned_storage<3 * sizeof(void *)>::type buffer; void *callable; } data; public: function(); };

template <class _T> struct atomic { private: _Atomic(_T) value; public: atomic(); };

/* The allocator of a container's nodes, which is never of the type that a user names. */
template <class _A, class _N> struct __rebound_to { typedef _A type; };
template <class _T, class _N> struct __rebound_to<allocator<_T>, _N> { typedef allocator<_N> type; };
template <class _A, class _N> using __rebound = typename __rebound_to<_A, _N>::type;

template <class _C, class _A> struct __string { struct __words { size_t capacity, size; _C *data; }; __both<__words, _A> data; __string(); };
template <class _C> struct __view { const _C *data; size_t size; __view(); };
template <class _T, class _A> struct __vector { _T *begin, *end; __both<_T *, _A> end_of_storage; __vector(); };
struct __bit_iterator { size_t *word; unsigned bit; __bit_iterator(); };
template <class _A> struct __bit_vector { size_t *words, size; __both<size_t, _A> capacity; __bit_vector(); };
template <class _T, class _A> struct __list { void *previous, *next; __both<size_t, _A> size; __list(); };
template <class _T, class _A> struct __forward_list { __both<void *, __rebound<_A, __forward_list>> head; __forward_list(); };
template <class _T> struct __deque_iterator { _T **block, *current; __deque_iterator(); };
template <class _T, class _A> struct __deque { __vector<_T *, _A> map; _T **first; size_t start; __both<size_t, _A> size; __deque(); };
template <class _T, class _C, class _A> struct __tree { void *leftmost; __both<void *, _A> root; __both<size_t, _C> size; __tree(); };
template <class _T, class _H, class _E, class _A> struct __table {
  void **buckets;
  __both<size_t, _A> bucket_count;
  __both<void *, _A> first;
  __both<size_t, _H> size;
  __both<float, _E> max_load_factor;
  __table();
};

template <class _I> class reverse_iterator { _I unused, current; public: reverse_iterator(); };
typedef size_t __bit_word;
typedef long __long_count;
typedef micro __system_tick;
constexpr int __future_words = 1;

class locale { void *implementation; public: locale(); };
class ios_base {
  unsigned flags;
  ptrdiff_t precision, width;
  unsigned state, exceptions;
  void *buffer, *its_locale, *callbacks, *indices;
  size_t callback_count, callback_capacity;
  struct { void *data; size_t size, capacity; } numbers, pointers;
public:
  virtual ~ios_base();
  typedef unsigned fmtflags, iostate, openmode;
  class Init {};
};
template <class _C> struct __ios : ios_base { void *tie; int fill; };
template <class _C> struct __buffer { locale its_locale; _C *get[3], *put[3]; virtual ~__buffer(); };
template <class _C, class _S> struct __string_buffer { _S string; _C *high_mark; ios_base::openmode mode; __string_buffer(); };
template <class _S> struct __path { _S text; __path(); };
}
#endif
