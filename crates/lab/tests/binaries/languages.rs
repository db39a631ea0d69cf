//! What each language's compiler records, against what its programs say of themselves.

use anyhow::{Result, ensure};
use padmap::{Input, Layouts, Options, Role};
use padmap_lab::binaries::{self, Build};

use crate::line;

/// The program `out` prints `Name size: member@offset+size ...` for some of its records.
fn agrees_with_itself(build: &Build, layouts: &Layouts) -> Result<()> {
    let printed = build.run("", "./out")?;
    ensure!(printed.lines().count() >= 2, "the program prints too little");
    for (name, expected) in printed.lines().filter_map(|printed| printed.split_once(' ')) {
        assert_eq!(line(layouts, name), expected, "{name}");
    }
    Ok(())
}

const CLASSES: &str = "
    namespace ns {
    struct Empty {};
    struct Base { int a; char b; Base(); };
    struct Derived : Base, Empty { char c; };
    struct V { virtual void f(); int v; };
    struct Left : virtual V { char l; };
    struct Right : virtual V { char r; };
    struct Diamond : Left, Right { short d; };
    struct Outer { struct Inner; static int count; int Outer::*data; void (Outer::*call)(); decltype(nullptr) null; };
    struct Outer::Inner { long long x; };
    template <class T, int N> struct Ring { T items[N]; };
    struct Elsewhere { virtual void f(); int e; };
    struct Holder { char c; Elsewhere held[2]; int last; };
    struct Nowhere { virtual void f(); int n; };
    struct Orphan : Nowhere { char o; virtual void g(); };
    }
";

const USES: &str = "
    ns::Base::Base() {}
    void ns::V::f() {}
    void ns::Orphan::g() {}
    ns::Derived derived; ns::Diamond diamond; ns::Outer outer; ns::Outer::Inner inner; ns::Ring<char, 5> ring; ns::Holder holder;
    int main() { return 0; }
";

fn classes(compiler: &str, script: &str) -> Result<Layouts> {
    let (a, b) = (format!("{CLASSES}{USES}"), format!("{CLASSES} void ns::Elsewhere::f() {{}}"));
    Build::new(&[("a.cpp", &a), ("b.cpp", &b)], compiler, script)?.layouts("out")
}

#[test]
fn itanium_classes() -> Result<()> {
    let flags = [
        "-gdwarf-2",
        "-gdwarf-5",
        "-gdwarf-4 -fdebug-types-section",
        "-g -fdebug-types-section -gsplit-dwarf",
    ];
    for (compiler, flags) in
        ["g++", "clang++-19"].iter().flat_map(|compiler| flags.map(|flags| (compiler, flags)))
    {
        let layouts = classes(compiler, &format!("$CC {flags} -c a.cpp b.cpp && ld -r a.o b.o -o out"))?;
        let is =
            |name: &str, expected: &str| assert_eq!(line(&layouts, name), expected, "{compiler} {flags}");
        is("ns::Derived", "8: ns::Base@0+5 ns::Empty@0+0 c@5+1");
        is("ns::Left", "32: (vptr)@0+8 l@8+1 ns::V@?+?");
        is("ns::Diamond", "48: ns::Left@0+9 ns::Right@16+9 d@26+2 ns::V@?+?");
        is("ns::Outer", "32: data@0+8 call@8+16 null@24+8");
        is("ns::Outer::Inner", "8: x@0+8");
        is("ns::Ring<char, 5>", "5: items@0+5");
        // The unit that has these only declares what they hold.
        is("ns::Holder", "48: c@0+1 held@8+32 last@40+4");
        is("ns::Orphan", "16: ns::Nowhere@0+? o@12+1");

        let padding = |name| layouts.record(name).map(|record| layouts.padding(record));
        assert_eq!(padding("ns::Derived"), Some(vec![std::ops::Range { start: 48, end: 64 }]));
        assert_eq!(padding("ns::Left"), Some(Vec::new()));
        assert_eq!(
            layouts.records().filter(|record| record.name.as_deref() == Some("ns::Holder")).count(),
            1
        );

        // The compiler has the last word on every size, and on the offsets of the data members.
        let assertions = padmap::report::assertions(&[layouts])?;
        Build::new(
            &[("c.cpp", &format!("{CLASSES}{assertions}"))],
            compiler,
            "$CC -w -Wno-invalid-offsetof -fsyntax-only c.cpp",
        )?;
    }
    Ok(())
}

#[test]
fn microsoft_classes() -> Result<()> {
    let link = "lld-link-19 /debug /nodefaultlib /force /entry:main a.o b.o /out:app.exe /pdb:out";
    let compile = "$CC -g -gcodeview -fno-rtti -c a.cpp b.cpp";
    for script in [format!("{compile} && {link}"), format!("{compile} && llvm-lib-19 a.o b.o /out:out")] {
        let layouts = classes("clang++-19 --target=x86_64-pc-windows-msvc", &script)?;
        assert_eq!(line(&layouts, "ns::Derived"), "12: ns::Base@0+8 ns::Empty@8+0 c@8+1");
        assert_eq!(line(&layouts, "ns::V"), "16: (vptr)@0+8 v@8+4");
        assert_eq!(line(&layouts, "ns::Left"), "32: (vbptr)@0+8 l@8+1 ns::V@?+?");
        assert_eq!(line(&layouts, "ns::Diamond"), "56: ns::Left@0+9 ns::Right@16+9 d@32+2 ns::V@?+?");
        assert_eq!(line(&layouts, "ns::Outer"), "24: data@0+4 call@8+8 null@16+8");
        assert_eq!(line(&layouts, "ns::Holder"), "48: c@0+1 held@8+32 last@40+4");
    }
    Ok(())
}

#[test]
fn a_pdb_flattens_anonymous_unions_without_false_holes() -> Result<()> {
    let source =
        "struct S { char tag; union { long long wide; struct { short a, b; }; char c; }; char last; } s;";
    let layouts = Build::new(
        &[("a.c", source)],
        "clang-19 --target=x86_64-pc-windows-msvc",
        "$CC -g -gcodeview -c a.c",
    )?
    .layouts("a.o")?;
    assert_eq!(line(&layouts, "S"), "24: tag@0+1 wide@8+8 a@8+2 b@10+2 c@8+1 last@16+1");
    assert_eq!(layouts.record("S").map(|record| layouts.padding(record)), Some(vec![8..64, 136..192]));
    Ok(())
}

#[test]
fn objective_c() -> Result<()> {
    let source = "
        @interface Root { void *isa; } @end
        @interface Box : Root { char c; double d; int low : 4; int high : 12; } @end
        @implementation Root @end
        @implementation Box @end
        Box *box;";
    let read = |compiler| Build::new(&[("a.m", source)], compiler, "$CC -w -g -c a.m")?.layouts("a.o");
    let placed = "32: Root@0+8 c@8+1 d@16+8 low@24+0.5 high@24.5+1.5";
    assert_eq!(line(&read("clang-19 --target=arm64-apple-macos")?, "Box"), placed);
    assert_eq!(line(&read("clang-19 -fobjc-runtime=gcc")?, "Box"), placed);
    assert_eq!(line(&read("gcc")?, "Box"), placed.replace("Root", "isa"));
    // Here the debug info puts every member in the first byte.
    assert_eq!(
        line(&read("clang-19 -fobjc-runtime=gnustep-2.0")?, "Box"),
        "32: Root@0+8 c@?+? d@?+? low@?+? high@?+?"
    );
    Ok(())
}

#[test]
fn rust() -> Result<()> {
    let source = r#"
        use std::mem::{offset_of, size_of};
        #[derive(Default)] struct Mixed { a: u8, b: u64, c: u16 }
        #[derive(Default)] #[repr(C)] struct Plain { a: u8, b: u64 }
        #[allow(dead_code)] enum Niche { Nothing, Boxed(&'static u8) }
        fn main() {
            let all = (Mixed::default(), Plain::default(), Niche::Nothing);
            std::hint::black_box(&all);
            let (a, b, c) = (offset_of!(Mixed, a), offset_of!(Mixed, b), offset_of!(Mixed, c));
            println!("a::Mixed {}: b@{b}+8 c@{c}+2 a@{a}+1", size_of::<Mixed>());
            println!("a::Plain {}: a@0+1 b@{}+8", size_of::<Plain>(), offset_of!(Plain, b));
            println!("a::Niche {}: (discriminant)@0+8 __0@0+8", size_of::<Niche>());
        }"#;
    let build = Build::new(&[("a.rs", source)], "", "rustc -Awarnings -g a.rs -o out")?;
    let layouts = build.layouts("out")?;
    agrees_with_itself(&build, &layouts)?;
    let niche = layouts
        .record("a::Niche")
        .map(|record| (record.align, record.fields.iter().map(|field| field.role).collect()));
    assert_eq!(niche, Some((Some(8), [Role::Discriminant, Role::Variant, Role::Variant].map(Some).to_vec())));
    assert_eq!(line(&layouts, "a::Niche::Boxed"), "no a::Niche::Boxed");
    Ok(())
}

fn named(build: &Build, file: &str, name: &str) -> Result<Layouts> {
    binaries::layouts(&build.path(file), &Options { types: vec![name.to_owned()], ..Options::default() })
}

#[test]
fn go() -> Result<()> {
    let source = r#"
        package main
        import ("fmt"; "unsafe")
        type Inner struct { X int16; F func() }
        type Outer struct { A byte; S string; L [3]uint16; In Inner }
        var O Outer
        func main() {
            fmt.Sprint(&O)
            fmt.Printf("main.Inner %d: X@0+2 F@%d+8\n", unsafe.Sizeof(O.In), unsafe.Offsetof(O.In.F))
            fmt.Printf("main.Outer %d: A@0+1 S@%d+16 L@%d+6 In@%d+16\n", unsafe.Sizeof(O), unsafe.Offsetof(O.S), unsafe.Offsetof(O.L), unsafe.Offsetof(O.In))
        }"#;
    let script = "export GOCACHE=$PWD/cache GOPATH=$PWD/path CGO_ENABLED=0; go build -o out a.go; GOOS=windows go build -o out.exe a.go";
    let build = Build::new(&[("a.go", source)], "", script)?;
    agrees_with_itself(&build, &build.layouts("out")?)?;
    agrees_with_itself(&build, &build.layouts("out.exe")?)?;
    assert_eq!(named(&build, "out", "Outer")?.listed.len(), 1);
    Ok(())
}

/// A row of the textbook: Delphi's `packed record` has no padding.
#[test]
fn free_pascal() -> Result<()> {
    let source = "
        program out;
        type TPLAIN = record A: Byte; B: LongInt; C: Byte end;
             TPACKED = packed record A: Byte; B: LongInt; C: Byte end;
             TBITS = bitpacked record A: 0..15; B: 0..4095 end;
             TMORE = record G: array[1..3, -2..2] of Word; S: set of Char; P: procedure end;
        var P: TPLAIN; Q: TPACKED; B: TBITS; M: TMORE;
        begin
            writeln('TPLAIN ', sizeof(P), ': A@0+1 B@', PtrUInt(@P.B) - PtrUInt(@P), '+4 C@', PtrUInt(@P.C) - PtrUInt(@P), '+1');
            writeln('TPACKED ', sizeof(Q), ': A@0+1 B@', PtrUInt(@Q.B) - PtrUInt(@Q), '+4 C@', PtrUInt(@Q.C) - PtrUInt(@Q), '+1');
            writeln('TBITS ', sizeof(B), ': A@0+0.5 B@0.5+1.5');
            writeln('TMORE ', sizeof(M), ': G@0+', sizeof(M.G), ' S@', PtrUInt(@M.S) - PtrUInt(@M), '+32 P@', sizeof(M) - 8, '+8');
        end.";
    for flag in ["-gw2", "-gw3"] {
        let build = Build::new(&[("out.pas", source)], "", &format!("fpc {flag} out.pas"))?;
        agrees_with_itself(&build, &build.layouts("out")?)?;
        let packed = named(&build, "out", "TPacked")?;
        assert_eq!(
            packed.records().map(|record| (record.size, packed.padding_bits(record))).collect::<Vec<_>>(),
            [(6, 0)]
        );
    }
    Ok(())
}

#[test]
fn namesakes_are_all_listed_and_equal_records_once() -> Result<()> {
    let (a, b) = (
        "struct same { long x; } s; struct own { int i; } a;",
        "\nstruct same { long x; } t; struct own { float f; } b;",
    );
    let script = "gcc -g -c a.c && clang-19 -g -c b.c && ar rcs out a.o b.o";
    let layouts = Build::new(&[("a.c", a), ("b.c", b)], "", script)?.layouts("out")?;
    let listed: Vec<_> =
        layouts.records().map(|record| (record.title(), record.unit.as_deref(), record.align)).collect();
    let expected = [("struct same", None), ("struct own", Some("a.c")), ("struct own", Some("b.c"))];
    assert_eq!(listed, expected.map(|(title, unit)| (title.to_owned(), unit, None)));
    Ok(())
}

/// Only another unit defines what the typedef names.
#[test]
fn a_handle_is_found_by_its_typedef() -> Result<()> {
    let files = [("a.c", "typedef struct impl handle_t; handle_t *h;"), ("b.c", "struct impl { int x; } i;")];
    let build = Build::new(&files, "gcc", "$CC -g -c a.c b.c && ld -r a.o b.o -o out")?;
    assert_eq!(line(&named(&build, "out", "handle_t")?, "impl"), "4: x@0+4");
    Ok(())
}

#[test]
fn an_old_clang_s_alignment_is_given_only_where_it_must_be_true() -> Result<()> {
    let source = "struct __attribute__((aligned(2))) Low { int x; } l; struct __attribute__((aligned(16))) High { int x; } h;";
    let layouts = Build::new(&[("a.c", source)], "clang-14", "$CC -g -c a.c")?.layouts("a.o")?;
    assert_eq!(layouts.records().map(|record| record.align).collect::<Vec<_>>(), [None, Some(16)]);
    Ok(())
}

#[test]
fn split_btf() -> Result<()> {
    let (base, module) =
        ("struct list { struct list *next; long n; } l;", "struct device { char c; struct list all; } d;");
    let script = "
        $CC -g -c base.c module.c
        pahole -J --btf_encode_detached vmlinux base.o
        pahole -J --btf_base vmlinux --btf_encode_detached module.btf module.o";
    let build = Build::new(&[("base.c", base), ("module.c", &format!("{base}{module}"))], "gcc", script)?;
    let layouts = build.layouts("module.btf")?;
    assert_eq!((line(&layouts, "device"), layouts.listed.len()), ("24: c@0+1 all@8+16".to_owned(), 1));
    Ok(())
}

/// The C library's debug file is compressed, and found by its build id.
#[test]
fn the_system_s_c_library_agrees_with_pahole() -> Result<()> {
    let library = std::path::Path::new("/usr/lib/x86_64-linux-gnu/libc.so.6");
    ensure!(binaries::agrees_with_pahole(library)? > 400);
    // The result does not depend on how the units are shared out.
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        anyhow::Ok(
            pool.install(|| padmap::show(vec![Input::File(library.to_owned())], &Options::default()))?
                .layouts,
        )
    };
    ensure!(on(1)? == on(7)?, "the result depends on the number of threads");
    Ok(())
}
