//! A source that holds each modelled class of the C++ library, derives from it, and overlaps it.

use std::fmt::Write;

const START: &str = "
struct Empty {};
struct Odd { char c[3]; };
struct alignas(32) Wide { char c; };
struct Loose { int i; char c; Loose(); };
struct Stateful { short n; bool operator()(int, int) const; unsigned long operator()(int) const; void operator()(int *) const; };
struct Stateless { void operator()(int *) const; };
struct Sealed final { bool operator()(int, int) const; unsigned long operator()(int) const; void operator()(int *) const; };
struct Closer { struct pointer { long long handle[2]; pointer(decltype(nullptr) = nullptr); }; void operator()(pointer) const; };
template <class T> struct Arena { typedef T value_type; char *pool; T *allocate(unsigned long); void deallocate(T *, unsigned long); Arena(); template <class U> Arena(const Arena<U> &); };
typedef std::pair<const int, int> Entry;
using namespace std;
using namespace std::chrono;
";

pub const HEADERS: &str = "any array atomic bitset chrono complex deque forward_list functional limits list map memory optional queue set span sstream stack \
    stdexcept string string_view system_error tuple type_traits typeindex unordered_map unordered_set variant vector";

const CLASSES: &str = "string; wstring; u16string; u32string; basic_string<char, char_traits<char>, Arena<char>>; string_view; wstring_view; vector<int>; vector<bool>;
    vector<int, Arena<int>>; vector<bool, Arena<bool>>; vector<int>::iterator; vector<bool>::iterator; vector<int>::reverse_iterator; deque<int>::iterator; map<int, int>::iterator;
    array<char, 3>; array<Wide, 2>; array<int, 0>; array<Loose, 1>; pair<int, char>; pair<Empty, Empty>; pair<Loose, char>; pair<int &, char>; tuple<>; tuple<char>;
    tuple<char, int, char>; tuple<double, char, short>; tuple<Empty, int>; tuple<int, Empty, Empty>; tuple<Empty, Empty, char>; tuple<Loose, char>; tuple<char, Loose>;
    tuple<Sealed, char>; tuple<tuple<>, char>; tuple<int &, tuple<char, int>, Wide>; optional<int>; optional<char>; optional<Empty>; optional<Loose>; optional<string>;
    optional<optional<double>>; optional<optional<char>>; optional<pair<optional<int>, int>>; optional<variant<int>>; variant<char>; variant<int, Odd>; variant<monostate, string, char>; variant<Odd, short>; variant<Wide, Loose>; span<int>; span<int, 3>;
    unique_ptr<int>; unique_ptr<int[]>; unique_ptr<int, Stateless>; unique_ptr<int, Stateful>; unique_ptr<int, Sealed>; unique_ptr<int, void (*)(int *)>;
    unique_ptr<int, Closer>; unique_ptr<int, function<void(int *)>>; shared_ptr<int>; weak_ptr<int>; enable_shared_from_this<Odd>; function<int(char, double)>; any;
    reference_wrapper<int>; initializer_list<int>; atomic<bool>; atomic<int>; atomic<long long>; atomic<double>; atomic<void *>; atomic<Odd>; atomic<array<int, 2>>;
    atomic<array<char, 16>>; atomic<array<char, 6>>; atomic_flag; atomic_uint64_t; nanoseconds; seconds; minutes; duration<float>; steady_clock::time_point; system_clock::time_point;
    time_point<steady_clock, duration<short>>; list<int>; list<int, Arena<int>>; forward_list<int>; deque<int>; deque<int, Arena<int>>; queue<int>; stack<int, vector<int>>;
    priority_queue<int>; set<int>; multiset<int, Stateful>; set<int, Sealed>; set<int, bool (*)(int, int)>; map<string, Wide>; multimap<int, int, greater<>>;
    map<int, int, less<int>, Arena<Entry>>; map<int, int, Stateful>; unordered_set<int>; unordered_set<int, Stateful>; unordered_multiset<int, Sealed, Sealed>;
    unordered_map<string, int>; unordered_map<int, int, Stateful, Stateful>; unordered_multimap<int, int, hash<int>, equal_to<int>, Arena<Entry>>; bitset<1>; bitset<65>;
    complex<float>; complex<double>; array<aligned_storage<5, 4>::type, 1>; array<aligned_storage_t<24>, 1>; exception; runtime_error; out_of_range; system_error; error_code; exception_ptr;
    type_index; locale; streambuf; stringbuf; ostream; istream; iostream; ostringstream; istringstream; stringstream; wstringstream; allocator<int>; less<int>;
    array<make_unsigned_t<wchar_t>, numeric_limits<signed char>::max()>; array<conditional_t<is_signed_v<char>, char, decay_t<const int &>>, std::max(2, 3)>";

const OF_THREADS: &str = "mutex; recursive_mutex; timed_mutex; shared_mutex; condition_variable; once_flag; thread; array<thread::id, 1>; unique_lock<mutex>; lock_guard<mutex>;
    future<int>; shared_future<int>; filebuf; ifstream; ofstream; fstream; filesystem::path";

/// Also returns how many classes it has. It needs C++20.
pub fn source(has_threads: bool) -> (String, usize) {
    let (headers, classes) = if has_threads {
        ("condition_variable filesystem fstream future mutex shared_mutex thread", OF_THREADS)
    } else {
        ("", "")
    };
    let mut text = crate::header_sets::including(&format!("{HEADERS} {headers}")) + START;
    let all: Vec<_> = CLASSES
        .split(';')
        .chain(classes.split(';'))
        .map(str::trim)
        .filter(|class| !class.is_empty())
        .collect();
    for (index, class) in all.iter().enumerate() {
        let _ = writeln!(text, "struct Holds{index} {{ char a; {class} m; char z; }};");
        let _ = writeln!(text, "struct Overlaps{index} {{ [[no_unique_address]] {class} m; char z; }};");
        let _ = writeln!(text, "struct Derives{index} : {class} {{ char z; }};");
    }
    (text, 3 * all.len())
}
