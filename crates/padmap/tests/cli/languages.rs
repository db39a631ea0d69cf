//! Whole programs as people paste them: C, plain C++, Objective-C and CUDA, with no SDK.

use padmap::{Input, Options, Target};

use crate::{LINUX, Run, folder, run_in, show};

fn show_file(name: &str, source: &str, target: &str) -> Run {
    run_in(
        folder(&[(name, source)]).path(),
        &[name, "-t", target, "--format", "json", "--", "--sysroot=nowhere"],
        b"",
    )
}

const C_PROGRAM: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct { int a; char b; } t;
main() {
    struct local { char c; short s; } l = { 'a', 1 };
    printf("%d\n", sizeof(struct local));
    system("pause");
}"#;

const CPP_PROGRAM: &str = r#"#include <iostream>
#include <cstdint>
#include <vector>
using namespace std;
const int N = 3;
enum class Color : std::uint8_t { Red, Green, Count };
using Id = uint16_t;
struct Empty {};
struct Node { char c; Node *next; bool ok; Id id; Color k; char name[N + (int)Color::Count]; };
struct Outer { struct Inner { char c; double d; }; Inner a; enum { M = 5 }; };
struct Uses { Outer::Inner i; Empty e; char s[sizeof('a') + sizeof(1 < 2) + Outer::M]; };
template <typename T> T biggest(T a, T b) { return a > b ? a : b; }
ostream &operator<<(ostream &o, const Node &n) { return o << n.c; }
vector<int> table{1, 2, 3};
int main() {
    struct local { char c; short s; };
    local l{}; vector<pair<int, int>> v(3);
    auto f = [&] { struct in_lambda { int i; }; };
    for (auto &x : v) { std::cout << x.first << sizeof(local) << endl; }
}"#;

#[test]
fn teaching_programs_work_on_every_target() {
    for (target, (name, source)) in Target::all()
        .flat_map(|target| [("a.c", C_PROGRAM), ("a.CPP", CPP_PROGRAM)].map(|file| (target, file)))
    {
        let options = Options {
            target: Some(target),
            flags: vec!["--sysroot=nowhere".to_owned()],
            ..Options::default()
        };
        let report = padmap::show(vec![Input::text(name, source)], &options).unwrap();
        assert_eq!(report.diagnostics, [], "{name} on {target}");
        let local = report.layouts.record("local").unwrap();
        assert_eq!(local.size, 2 + u64::from(local.align.unwrap()), "{name} on {target}");
    }
}

/// The numbers are those of G++ 12.
#[test]
fn plain_cpp_structs() {
    let run = show_file("a.cpp", CPP_PROGRAM, LINUX).succeeds();
    let layouts = ["Empty", "Node", "Outer", "Outer::Inner", "Uses"].map(|name| run.layout(name));
    assert_eq!(run.layout("in_lambda"), "4/4: 0");
    assert_eq!(layouts, ["1/1:", "32/8: 0 8 16 18 20 21", "16/8: 0", "16/8: 0 8", "24/8: 0 16 17"]);
}

#[test]
fn a_header_that_is_plainly_cpp_is_read_so_and_a_c_file_is_not() {
    let source = "struct A { int i; }; struct B { A a; };";
    assert_eq!(show(LINUX, source).succeeds().layout("B"), "4/4: 0");
    assert_eq!(show_file("a.H", CPP_PROGRAM, LINUX).succeeds().layout("Empty"), "1/1:");
    show_file("a.c", source, LINUX).fails_with("-x c++");
    show_file("a.c", CPP_PROGRAM, LINUX).fails_with("-x c++");
    assert_eq!(show_file("a.h", "struct Empty {};", LINUX).succeeds().layout("Empty"), "0/1:");
}

#[test]
fn objective_c() {
    let source = r#"#import <Foundation/Foundation.h>
typedef NS_ENUM(NSUInteger, Kind) { KindA };
@protocol Bar <NSObject>
@optional
- (void)bar;
@end
@interface Person : NSObject <Bar> { @public int _age; }
@property (nonatomic, strong) NSArray<NSString *> *list;
@end
@implementation Person
- (void)run:(int)x { struct in_method { char a; NSInteger b; BOOL c; CGFloat d; Kind k; id<Bar> o; }; NSLog(@"%d", [self age]); }
@end
int main() { @autoreleasepool { struct in_pool { char c; CGRect r; }; } }"#;
    for (target, in_method, in_pool) in [
        ("arm64-apple-ios", "48/8: 0 8 16 24 32 40", "40/8: 0 8"),
        ("armv7-apple-ios", "24/4: 0 4 8 12 16 20", "20/4: 0 4"),
    ] {
        let run = show_file("main.m", source, target).succeeds();
        assert_eq!([run.layout("in_method"), run.layout("in_pool")], [in_method, in_pool]);
    }
}

#[test]
fn cuda() {
    let source = "struct __align__(16) p { float x, y, z; };\nstruct q { char c; float3 a; float4 b; int2 i; uchar4 u; };\n\
                  __global__ void kernel(p *all) { __shared__ float s[32]; all[threadIdx.x].x = 1; }\nint main() { kernel<<<1, 32>>>(0); }";
    let run = show_file("a.cu", source, LINUX).succeeds();
    assert_eq!([run.layout("p"), run.layout("q")], ["16/16: 0 4 8", "48/16: 0 4 16 32 40"]);
}

#[test]
fn windows_base_types() {
    let source = "#include <Windows.h>\n#include <pshpack2.h>\ntypedef struct { WORD a; DWORD b; HANDLE h; BYTE c; LARGE_INTEGER l; } t;\n#include <poppack.h>";
    assert_eq!(
        show_file("a.c", source, "x86_64-pc-windows-msvc").succeeds().layout("t"),
        "24/2: 0 2 6 14 16"
    );
    assert_eq!(show_file("a.c", source, "i686-pc-windows-msvc").succeeds().layout("t"), "20/2: 0 2 6 10 12");
    show_file("a.c", source, LINUX).fails_with("-t x86_64-pc-windows-msvc");
}
