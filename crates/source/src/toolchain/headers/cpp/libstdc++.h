/* The shapes of libstdc++ 12's classes. A constructor stands for whatever makes the real one no POD. */
#ifndef __PADMAP_LIBRARY
#define __PADMAP_LIBRARY
#ifndef _GLIBCXX_USE_CXX11_ABI
#define _GLIBCXX_USE_CXX11_ABI 1
#endif
#include <padmap/standard.h>
#include <padmap/features.h>

namespace std {
template <class _T> struct __allocator_base {};
template <class _T> struct allocator : __allocator_base<_T> { allocator(); };
template <class _T> struct __elements<_T, 0> {};
template <size_t _N, size_t _A = alignof(struct { char __c __attribute__((aligned)); })>
struct aligned_storage { struct type { alignas(_A) unsigned char bytes[_N]; }; };

template <class _A, class _B> class __pair_base {};
template <class _A, class _B> struct pair : __pair_base<_A, _B> { typedef _A first_type; typedef _B second_type; _A first; _B second; };

template <class... _T> class tuple;
template <class _T> struct __is_tuple : false_type {};
template <class _T, class... _R> struct __is_tuple<tuple<_T, _R...>> : true_type {};
template <size_t, class _T, bool = __is_empty(_T) && !__is_final(_T) && !__is_tuple<_T>::value> struct __element { _T value; __element(); };
template <size_t _I, class _T> struct __element<_I, _T, true> { [[no_unique_address]] _T value; __element(); };
template <size_t, class...> struct __tuple;
template <size_t _I, class _T> struct __tuple<_I, _T> : __element<_I, _T> {};
template <size_t _I, class _T, class _U, class... _R> struct __tuple<_I, _T, _U, _R...> : __tuple<_I + 1, _U, _R...>, __element<_I, _T> {};
template <class... _T> class tuple : __tuple<0, _T...> { public: tuple(); };
template <> class tuple<> {};
template <class _P, class _D> using __owner = tuple<_P, _D>;

template <class _T> struct __payload { union { char nothing; _T value; }; bool engaged; __payload(); };
template <class _T> class optional { __payload<_T> payload; public: optional(); };
template <class... _T> union __one_of {};
template <class _T, class... _R> union __one_of<_T, _R...> { _T first; __one_of<_R...> rest; };
template <class... _T> class variant {
  __one_of<_T...> value;
  conditional_t<(sizeof...(_T) < 256), unsigned char, unsigned short> index;
public:
  variant();
};
class any { void (*manager)(); void *storage; public: any(); };
template <class> class function { void (any::*storage)(); void (*manager)(), (*invoker)(); public: function(); };

template <class _T> struct atomic {
private:
  alignas((sizeof(_T) & (sizeof(_T) - 1)) == 0 && sizeof(_T) <= 16 && sizeof(_T) > alignof(_T) ? sizeof(_T) : alignof(_T)) _T value;
public:
  atomic();
};

template <int, class _T, bool = __is_empty(_T) && !__is_final(_T)> struct __maybe_empty { _T value; __maybe_empty(); };
template <int _I, class _T> struct __maybe_empty<_I, _T, true> : _T {};
/* The allocator of a container's nodes, which is never of the type that a user names. */
template <class _A, class _N> struct __rebound_to { typedef _A type; };
template <class _T, class _N> struct __rebound_to<allocator<_T>, _N> { typedef allocator<_N> type; };
template <class _A, class _N> using __rebound = typename __rebound_to<_A, _N>::type;

template <class _C, class _A> struct __string {
  struct __start : _A { _C *data; } start;
#if _GLIBCXX_USE_CXX11_ABI
  size_t size;
  union { _C local[15 / sizeof(_C) + 1]; size_t capacity; };
#endif
  __string();
};
template <class _C> struct __view { size_t size; const _C *data; __view(); };

#ifndef _GLIBCXX_DEBUG
template <class _T, class _A> struct __vector { struct __data : _A { _T *begin, *end, *end_of_storage; } data; __vector(); };
struct __bit_iterator { unsigned long *word; unsigned bit; __bit_iterator(); };
template <class _A> struct __bit_vector { struct __data : __rebound<_A, unsigned long> { __bit_iterator begin, end; unsigned long *end_of_storage; } data; __bit_vector(); };
template <class _T, class _A> struct __list {
  struct __data : __rebound<_A, __list> {
    void *next, *previous;
#if _GLIBCXX_USE_CXX11_ABI
    size_t size;
#endif
  } data;
  __list();
};
template <class _T, class _A> struct __forward_list { struct __data : __rebound<_A, __forward_list> { void *head; } data; __forward_list(); };
template <class _T> struct __deque_iterator { _T *current, *first, *last, **node; __deque_iterator(); };
template <class _T, class _A> struct __deque { struct __data : _A { _T **map; size_t map_size; __deque_iterator<_T> begin, end; } data; __deque(); };

template <class _C> struct __ordering { _C compare; __ordering(); };
enum __color { __red, __black };
struct __tree_header { __color color; void *root, *leftmost, *rightmost; size_t size; __tree_header(); };
template <class _T, class _C, class _A> struct __tree { struct __data : __rebound<_A, __tree>, __ordering<_C>, __tree_header {} data; __tree(); };
template <class _T, class _H, class _E, class _A>
struct __table : __maybe_empty<1, _H>, __maybe_empty<0, _E>, __maybe_empty<2, __rebound<_A, __table<_T, _H, _E, _A>>> {
  void **buckets;
  size_t bucket_count;
  void *first;
  size_t size;
  struct { float max_load_factor; size_t next_resize; } policy;
  void *single_bucket;
};
#endif

template <class _I> class reverse_iterator { _I current; public: reverse_iterator(); };
typedef unsigned long __bit_word;
typedef int64_t __long_count;
typedef nano __system_tick;
constexpr int __future_words = 2;

class locale { void *implementation; public: locale(); };
class ios_base {
  ptrdiff_t precision, width;
  int32_t flags, exceptions, state;
  void *callbacks;
  struct __word { void *pointer; long number; } zero_word, local_words[8];
  int word_count;
  __word *words;
  locale its_locale;
public:
  virtual ~ios_base();
  typedef int32_t fmtflags, iostate, openmode, seekdir;
  class Init {};
};
template <class _C> struct __ios : ios_base { void *tie; _C fill; bool has_fill; void *buffer, *ctype, *num_put, *num_get; };
template <class _C> struct __buffer { _C *get[3], *put[3]; locale its_locale; virtual ~__buffer(); };
template <class _C, class _S> struct __string_buffer { ios_base::openmode mode; _S string; __string_buffer(); };
template <class _S> struct __path { _S text; void *components; __path(); };
}
#endif
