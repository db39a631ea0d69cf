/* The classes that hold the C library's, where that is POSIX's and is installed. */
#if !defined __PADMAP_THREADS && defined __PADMAP_SHARED
#define __PADMAP_THREADS
namespace std {
template <class _M> class unique_lock { _M *mutex; bool owns; public: unique_lock(); };
template <class _M> class shared_lock { _M *mutex; bool owns; public: shared_lock(); };
template <class _M> class lock_guard { _M &mutex; };
template <class _T> class future { void *state[__future_words]; public: future(); };
template <class _T> class shared_future { void *state[__future_words]; public: shared_future(); };
}

#if (defined __linux__ || defined __APPLE__ || defined __FreeBSD__) && __has_include(<pthread.h>)
#include <pthread.h>
#include <stdio.h>
#include <wchar.h>
namespace std {
class mutex { pthread_mutex_t native; };
class recursive_mutex { pthread_mutex_t native; };
class condition_variable { pthread_cond_t native; };
class thread { public: class id { pthread_t native; }; private: id its_id; };

#ifdef __GLIBCXX__
class timed_mutex { pthread_mutex_t native; };
class shared_mutex { pthread_rwlock_t native; };
struct once_flag { private: pthread_once_t state; };
template <class _C> struct __file_buffer {
  pthread_mutex_t lock;
  struct { FILE *file; bool is_owned; } file;
  ios_base::openmode mode;
  mbstate_t states[3];
  _C *buffer;
  size_t size;
  bool is_allocated, is_reading, is_writing;
  _C put_back, *saved[2];
  bool has_put_back;
  void *converter, *external;
  streamsize external_size;
  char *external_next, *external_end;
  __file_buffer();
};
#else
class timed_mutex { mutex lock; condition_variable changed; bool is_locked; };
class shared_mutex { struct { mutex lock; condition_variable gates[2]; unsigned state; } data; };
struct once_flag { private: unsigned long state; };
template <class _C> struct __file_buffer {
  char *external[3], smallest[8];
  size_t external_size;
  _C *internal;
  size_t internal_size;
  FILE *file;
  void *converter;
  mbstate_t states[2];
  ios_base::openmode modes[2];
  bool owns_external, owns_internal, never_converts;
  __file_buffer();
};
#endif

template <class _C, class _R = char_traits<_C>> class basic_filebuf : public basic_streambuf<_C, _R>, __file_buffer<_C> {};
#define __PADMAP_FILE(name, base) \
  template <class _C, class _R = char_traits<_C>> class basic_##name : public basic_##base<_C, _R> { basic_filebuf<_C, _R> buffer; }; \
  typedef basic_##name<char> name; typedef basic_##name<wchar_t> w##name;
__PADMAP_FILE(ifstream, istream) __PADMAP_FILE(ofstream, ostream) __PADMAP_FILE(fstream, iostream)
typedef basic_filebuf<char> filebuf;
}
#endif
#endif
