/* What the standard itself settles, in any library. */
#ifndef __PADMAP_STANDARD
#define __PADMAP_STANDARD
#include <padmap/version.h>
#include <stddef.h>
#include <stdint.h>

namespace std {
typedef decltype(nullptr) nullptr_t;
enum class byte : unsigned char {};
enum class align_val_t : size_t {};

template <class _T, _T _V> struct integral_constant { static constexpr _T value = _V; typedef _T value_type; typedef integral_constant type; };
template <bool _V> using bool_constant = integral_constant<bool, _V>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;
template <class...> using void_t = void;

template <bool, class _T, class> struct conditional { typedef _T type; };
template <class _T, class _F> struct conditional<false, _T, _F> { typedef _F type; };
template <bool _B, class _T, class _F> using conditional_t = typename conditional<_B, _T, _F>::type;
template <bool, class = void> struct enable_if {};
template <class _T> struct enable_if<true, _T> { typedef _T type; };
template <bool _B, class _T = void> using enable_if_t = typename enable_if<_B, _T>::type;
template <class _T, class _U> struct is_same : bool_constant<__is_same(_T, _U)> {};
template <class _T, class _U> constexpr bool is_same_v = __is_same(_T, _U);

#define __PADMAP_MAKES(name, ...) \
  template <class _T> struct name { typedef __VA_ARGS__ type; }; \
  template <class _T> using name##_t = typename name<_T>::type;
#define __PADMAP_FROM(name, pattern) template <class _T> struct name<pattern> { typedef _T type; };
__PADMAP_MAKES(type_identity, _T)
__PADMAP_MAKES(remove_const, _T) __PADMAP_FROM(remove_const, const _T)
__PADMAP_MAKES(remove_volatile, _T) __PADMAP_FROM(remove_volatile, volatile _T)
__PADMAP_MAKES(remove_reference, _T) __PADMAP_FROM(remove_reference, _T &) __PADMAP_FROM(remove_reference, _T &&)
__PADMAP_MAKES(remove_pointer, _T) __PADMAP_FROM(remove_pointer, _T *) __PADMAP_FROM(remove_pointer, _T *const)
__PADMAP_MAKES(remove_extent, _T) __PADMAP_FROM(remove_extent, _T[])
template <class _T, size_t _N> struct remove_extent<_T[_N]> { typedef _T type; };
__PADMAP_MAKES(remove_cv, remove_const_t<remove_volatile_t<_T>>)
__PADMAP_MAKES(remove_cvref, remove_cv_t<remove_reference_t<_T>>)
__PADMAP_MAKES(add_const, const _T)
__PADMAP_MAKES(add_pointer, remove_reference_t<_T> *)
__PADMAP_MAKES(underlying_type, __underlying_type(_T))

#define __PADMAP_SAYS(name, ...) \
  template <class _T> struct name : bool_constant<(__VA_ARGS__)> {}; \
  template <class _T> constexpr bool name##_v = name<_T>::value;
__PADMAP_SAYS(is_enum, __is_enum(_T)) __PADMAP_SAYS(is_class, __is_class(_T)) __PADMAP_SAYS(is_union, __is_union(_T))
__PADMAP_SAYS(is_empty, __is_empty(_T)) __PADMAP_SAYS(is_final, __is_final(_T)) __PADMAP_SAYS(is_polymorphic, __is_polymorphic(_T))
__PADMAP_SAYS(is_integral, __is_integral(_T)) __PADMAP_SAYS(is_floating_point, __is_floating_point(_T))
__PADMAP_SAYS(is_arithmetic, __is_integral(_T) || __is_floating_point(_T))
__PADMAP_SAYS(is_trivially_copyable, __is_trivially_copyable(_T))
__PADMAP_SAYS(is_trivially_destructible, __is_trivially_destructible(_T))
__PADMAP_SAYS(is_void, __is_same(remove_cv_t<_T>, void))
__PADMAP_SAYS(is_const, !__is_same(_T, remove_const_t<_T>))
__PADMAP_SAYS(is_reference, !__is_same(_T, remove_reference_t<_T>))
__PADMAP_SAYS(is_pointer, !__is_same(remove_cv_t<_T>, remove_pointer_t<remove_cv_t<_T>>))
__PADMAP_SAYS(is_array, !__is_same(_T, remove_extent_t<_T>))
__PADMAP_SAYS(is_signed, is_arithmetic_v<_T> && _T(-1) < _T(0))
__PADMAP_SAYS(is_unsigned, __is_integral(_T) && _T(-1) > _T(0))
#undef __PADMAP_SAYS

template <class _T> struct __decay { typedef remove_cv_t<_T> type; };
template <class _T> struct __decay<_T[]> { typedef _T *type; };
template <class _T, size_t _N> struct __decay<_T[_N]> { typedef _T *type; };
template <class _R, class... _A> struct __decay<_R(_A...)> { typedef _R (*type)(_A...); };
__PADMAP_MAKES(decay, typename __decay<remove_reference_t<_T>>::type)
template <class _T, class _C, class _S, class _I, class _L, class _Q> using __of_size = conditional_t<__is_same(_T, long long) || __is_same(_T, unsigned long long), _Q,
  conditional_t<__is_same(_T, long) || __is_same(_T, unsigned long), _L, conditional_t<sizeof(_T) == 1, _C,
  conditional_t<sizeof(_T) == sizeof(short), _S, conditional_t<sizeof(_T) == sizeof(int), _I, conditional_t<sizeof(_T) == sizeof(long), _L, _Q>>>>>>;
__PADMAP_MAKES(make_signed, enable_if_t<sizeof(_T) <= 8, __of_size<_T, signed char, short, int, long, long long>>)
__PADMAP_MAKES(make_unsigned, enable_if_t<sizeof(_T) <= 8, __of_size<_T, unsigned char, unsigned short, unsigned, unsigned long, unsigned long long>>)
#undef __PADMAP_MAKES
#undef __PADMAP_FROM

template <class _T> struct alignment_of : integral_constant<size_t, alignof(_T)> {};
template <class _T> constexpr size_t alignment_of_v = alignof(_T);
template <class _T> constexpr _T max(_T __a, _T __b) { return __a < __b ? __b : __a; }
template <class _T> constexpr _T min(_T __a, _T __b) { return __b < __a ? __b : __a; }
template <class _T, bool = __is_integral(_T)> struct __limits {};
template <class _T> struct __limits<_T, true> {
  static constexpr bool is_signed = _T(-1) < _T(0), is_integer = true;
  static constexpr int digits = __is_same(remove_cv_t<_T>, bool) ? 1 : 8 * sizeof(_T) - is_signed;
  static constexpr _T max() { return _T(((_T(1) << (digits - 1)) - 1) * 2 + 1); }
  static constexpr _T min() { return is_signed ? -max() - 1 : 0; }
  static constexpr _T lowest() { return min(); }
};
template <class _T> struct numeric_limits : __limits<_T> {};

template <class _T, _T...> struct integer_sequence {};
template <size_t... _I> using index_sequence = integer_sequence<size_t, _I...>;
template <size_t _N, size_t... _I> struct __count_to : __count_to<_N - 1, _N - 1, _I...> {};
template <size_t... _I> struct __count_to<0, _I...> { typedef index_sequence<_I...> type; };
template <size_t _N> using make_index_sequence = typename __count_to<_N>::type;

template <intmax_t _N, intmax_t _D = 1> struct ratio {};
typedef ratio<1, 1000000000> nano;
typedef ratio<1, 1000000> micro;
typedef ratio<1, 1000> milli;

template <class _T> class initializer_list { const _T *begin; size_t size; public: initializer_list(); };
template <class _T, size_t _N> struct __elements;
template <class _T, size_t _N> struct array {
  typedef _T value_type;
  typedef size_t size_type;
  _T elements[_N];
};
template <class _T> struct array<_T, 0> { __elements<_T, 0> elements; };
template <class _T> class complex { _T real, imaginary; public: complex(); };

#if defined _MSC_VER && !defined _LIBCPP_VERSION && !defined __GLIBCXX__
template <class _A, class _B> struct pair { _A first; _B second; pair(); };
#endif
}
#endif
