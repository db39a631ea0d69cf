
/* The classes that libstdc++ and libc++ both have, made from the parts above. */
#ifndef __PADMAP_SHARED
#define __PADMAP_SHARED
namespace std {
template <class> struct char_traits {};
template <class _T> struct default_delete { typedef remove_extent_t<_T> *pointer; };
template <class, class> struct unary_function {};
template <class, class, class> struct binary_function {};
template <class _T = void> struct less : binary_function<_T, _T, bool> {};
template <class _T = void> struct greater : binary_function<_T, _T, bool> {};
template <class _T = void> struct equal_to : binary_function<_T, _T, bool> {};
template <class> struct hash {};
template <class, class, class = ptrdiff_t, class = void, class = void> struct iterator {};
struct input_iterator_tag {};
struct output_iterator_tag {};
struct forward_iterator_tag : input_iterator_tag {};
struct bidirectional_iterator_tag : forward_iterator_tag {};
struct random_access_iterator_tag : bidirectional_iterator_tag {};
#ifdef __GCC_DESTRUCTIVE_SIZE
constexpr size_t hardware_destructive_interference_size = __GCC_DESTRUCTIVE_SIZE;
constexpr size_t hardware_constructive_interference_size = __GCC_CONSTRUCTIVE_SIZE;
#endif
struct monostate {};
struct nothrow_t {};
template <size_t _N, size_t... _A> using aligned_storage_t = typename aligned_storage<_N, _A...>::type;
template <class _T> class reference_wrapper { _T *pointer; public: reference_wrapper(); };
template <class _T> class __iterator { void *position; public: __iterator(); };

#define __PADMAP_NAMES(element, ...) \
  typedef element value_type; \
  typedef size_t size_type; \
  typedef ptrdiff_t difference_type; \
  typedef __VA_ARGS__ iterator, const_iterator; \
  typedef std::reverse_iterator<iterator> reverse_iterator, const_reverse_iterator;

template <class _C, class _R = char_traits<_C>, class _A = allocator<_C>>
class basic_string { __string<_C, _A> data; public: __PADMAP_NAMES(_C, __iterator<_C>) basic_string(); static constexpr size_t npos = -1; };
template <class _C, class = char_traits<_C>>
class basic_string_view { __view<_C> data; public: __PADMAP_NAMES(_C, const _C *) basic_string_view(); };
typedef basic_string<char> string;
typedef basic_string<wchar_t> wstring;
typedef basic_string<char16_t> u16string;
typedef basic_string<char32_t> u32string;
typedef basic_string_view<char> string_view;
typedef basic_string_view<wchar_t> wstring_view;
typedef basic_string_view<char16_t> u16string_view;
typedef basic_string_view<char32_t> u32string_view;

constexpr size_t dynamic_extent = -1;
template <class _T, size_t = dynamic_extent> class span { _T *data; public: span(); };
template <class _T> class span<_T, dynamic_extent> { _T *data; size_t size; public: span(); };
template <size_t _N> class bitset { __bit_word words[(_N - 1) / (8 * sizeof(__bit_word)) + 1]; public: bitset(); };
template <> class bitset<0> { public: bitset(); };

#ifndef _GLIBCXX_DEBUG
template <class _T, class _A = allocator<_T>> class vector { __vector<_T, _A> data; public: __PADMAP_NAMES(_T, __iterator<_T>) vector(); };
template <class _A> class vector<bool, _A> { __bit_vector<_A> data; public: __PADMAP_NAMES(bool, __bit_iterator) vector(); };
template <class _T, class _A = allocator<_T>> class list { __list<_T, _A> data; public: __PADMAP_NAMES(_T, __iterator<_T>) list(); };
template <class _T, class _A = allocator<_T>>
class forward_list { __forward_list<_T, _A> data; public: __PADMAP_NAMES(_T, __iterator<_T>) forward_list(); };
template <class _T, class _A = allocator<_T>> class deque { __deque<_T, _A> data; public: __PADMAP_NAMES(_T, __deque_iterator<_T>) deque(); };

#define __PADMAP_KEYED(name, element, ...) class name { __VA_ARGS__ data; public: typedef _K key_type; __PADMAP_NAMES(element, __iterator<name>) name(); };
#define __PADMAP_SETS(set, map) \
  template <class _K, class _C = less<_K>, class _A = allocator<_K>> __PADMAP_KEYED(set, _K, __tree<_K, _C, _A>) \
  template <class _K, class _H = hash<_K>, class _E = equal_to<_K>, class _A = allocator<_K>> \
  __PADMAP_KEYED(unordered_##set, _K, __table<_K, _H, _E, _A>) \
  template <class _K, class _V, class _C = less<_K>, class _A = allocator<pair<const _K, _V>>> \
  class map { typedef pair<const _K, _V> _P; __tree<_P, _C, _A> data; public: __PADMAP_ENTRIES(map) }; \
  template <class _K, class _V, class _H = hash<_K>, class _E = equal_to<_K>, class _A = allocator<pair<const _K, _V>>> \
  class unordered_##map { typedef pair<const _K, _V> _P; __table<_P, _H, _E, _A> data; public: __PADMAP_ENTRIES(unordered_##map) };
#define __PADMAP_ENTRIES(name) typedef _K key_type; typedef _V mapped_type; __PADMAP_NAMES(_P, __iterator<name>) name();
__PADMAP_SETS(set, map)
__PADMAP_SETS(multiset, multimap)

template <class _T, class _C = deque<_T>> class queue { _C container; public: queue(); };
template <class _T, class _C = deque<_T>> class stack { _C container; public: stack(); };
template <class _T, class _C = vector<_T>, class _L = less<_T>> class priority_queue { _C container; _L compare; public: priority_queue(); };
#endif

template <class _T, class _D, class = void> struct __owned { typedef remove_extent_t<_T> *type; };
template <class _T, class _D> struct __owned<_T, _D, void_t<typename _D::pointer>> { typedef typename _D::pointer type; };
template <class _T, class _D = default_delete<_T>>
class unique_ptr { __owner<typename __owned<_T, remove_reference_t<_D>>::type, _D> data; public: unique_ptr(); };
template <class _T> class unique_ptr<_T, default_delete<_T>> { void *pointer; public: unique_ptr(); };
template <class _T, class _F> class unique_ptr<_T, function<_F>> { __owner<void *, function<_F>> data; public: unique_ptr(); };
template <class _T> class auto_ptr { _T *pointer; public: auto_ptr(); };
template <class _T> class shared_ptr { void *pointer, *control; public: shared_ptr(); };
template <class _T> class weak_ptr { void *pointer, *control; public: weak_ptr(); };
template <class _T> class enable_shared_from_this { weak_ptr<_T> self; public: enable_shared_from_this(); };

struct atomic_flag { private: bool value; public: atomic_flag(); };
#define __PADMAP_ATOMIC(name, ...) typedef atomic<__VA_ARGS__> atomic_##name;
#define __PADMAP_ATOMICS(name, type) __PADMAP_ATOMIC(name, type) __PADMAP_ATOMIC(u##name, unsigned type)
#define __PADMAP_SIZED(name) __PADMAP_ATOMIC(name, name) __PADMAP_ATOMIC(u##name, u##name)
__PADMAP_ATOMIC(bool, bool) __PADMAP_ATOMIC(size_t, size_t) __PADMAP_ATOMICS(char, char) __PADMAP_ATOMICS(short, short)
__PADMAP_ATOMICS(int, int) __PADMAP_ATOMICS(long, long) __PADMAP_ATOMICS(llong, long long)
__PADMAP_SIZED(int8_t) __PADMAP_SIZED(int16_t) __PADMAP_SIZED(int32_t) __PADMAP_SIZED(int64_t) __PADMAP_SIZED(intptr_t)

namespace chrono {
template <class _R, class _P = ratio<1>> class duration { _R count; public: typedef _R rep; typedef _P period; duration(); };
typedef duration<int64_t, nano> nanoseconds;
typedef duration<int64_t, micro> microseconds;
typedef duration<int64_t, milli> milliseconds;
typedef duration<int64_t> seconds;
typedef duration<__long_count, ratio<60>> minutes;
typedef duration<__long_count, ratio<3600>> hours;
template <class _C, class _D = typename _C::duration> class time_point { _D since_epoch; public: typedef _D duration; time_point(); };
struct system_clock { typedef chrono::duration<int64_t, __system_tick> duration; typedef int64_t rep; typedef chrono::time_point<system_clock, duration> time_point; };
struct steady_clock { typedef nanoseconds duration; typedef int64_t rep; typedef chrono::time_point<steady_clock, duration> time_point; };
typedef steady_clock high_resolution_clock;
}

class exception { public: virtual ~exception(); };
class bad_alloc : public exception {};
class bad_cast : public exception {};
class logic_error : public exception { const char *message; };
class runtime_error : public exception { const char *message; };
class domain_error : public logic_error {};
class invalid_argument : public logic_error {};
class length_error : public logic_error {};
class out_of_range : public logic_error {};
class range_error : public runtime_error {};
class overflow_error : public runtime_error {};
class underflow_error : public runtime_error {};
class error_category { public: virtual ~error_category(); };
class error_code { int value; const error_category *category; public: error_code(); };
class system_error : public runtime_error { error_code code; };
class exception_ptr { void *object; public: exception_ptr(); };
class type_info;
class type_index { const type_info *type; public: type_index(); };

typedef ptrdiff_t streamsize;
typedef int64_t streamoff;
template <class _C, class = char_traits<_C>> class basic_ios : public __ios<_C> {};
template <class _C, class = char_traits<_C>> class basic_streambuf : public __buffer<_C> {};
template <class _C, class _R = char_traits<_C>> class basic_istream : virtual public basic_ios<_C, _R> { streamsize count; };
template <class _C, class _R = char_traits<_C>> class basic_ostream : virtual public basic_ios<_C, _R> {};
template <class _C, class _R = char_traits<_C>> class basic_iostream : public basic_istream<_C, _R>, public basic_ostream<_C, _R> {};
template <class _C, class _R = char_traits<_C>, class _A = allocator<_C>>
class basic_stringbuf : public basic_streambuf<_C, _R>, __string_buffer<_C, basic_string<_C, _R, _A>> {};
#define __PADMAP_STREAM(name, base) \
  template <class _C, class _R = char_traits<_C>, class _A = allocator<_C>> \
  class basic_##name : public basic_##base<_C, _R> { basic_stringbuf<_C, _R, _A> buffer; }; \
  typedef basic_##base<char> base; typedef basic_##base<wchar_t> w##base; \
  typedef basic_##name<char> name; typedef basic_##name<wchar_t> w##name;
__PADMAP_STREAM(istringstream, istream) __PADMAP_STREAM(ostringstream, ostream) __PADMAP_STREAM(stringstream, iostream)
typedef basic_ios<char> ios;
typedef basic_streambuf<char> streambuf;
typedef basic_stringbuf<char> stringbuf;

#ifndef _WIN32
namespace filesystem { class path { __path<string> data; public: path(); }; }
#endif
}
#endif
