//! Where MSVC and Clang's imitation of it part. Each MSVC value follows a rule seen in MSVC 19.28's results.

use crate::show;

#[track_caller]
fn assert_layouts(cpu: &str, source: &str, msvc: &str, clang: &str) {
    assert_eq!(show(&format!("{cpu}-pc-windows-msvc"), source).succeeds().layout("t"), msvc);
    assert_eq!(show(&format!("{cpu}-pc-windows-msvc:clang"), source).succeeds().layout("t"), clang);
}

#[test]
fn only_the_alignment_that_was_asked_for_outranks_a_pack() {
    let source = "struct __declspec(align(4)) stamp { double seconds; };\n#pragma pack(2)\nstruct t { char tag; struct stamp at; };";
    assert_layouts("x86_64", source, "12/4: 0 4", "16/8: 0 8");
}

#[test]
fn a_typedef_cannot_lower_an_earlier_typedefs_alignment() {
    let source = "typedef __declspec(align(16)) short wide; typedef __declspec(align(4)) wide less; struct t { char tag; less value; };";
    assert_layouts("x86_64", source, "32/16: 0 16", "8/4: 0 4");
}

#[test]
fn an_aligned_bit_field_aligns_its_record_but_the_pack_rounds_the_size() {
    assert_layouts(
        "x86_64",
        "#pragma pack(2)\nstruct t { __declspec(align(16)) char on : 1; };",
        "2/16: 0",
        "16/16: 0",
    );
}

#[test]
fn arm64_packs_to_eight_unless_told_sixteen() {
    let record = "struct t { __declspec(align(32)) short on : 3; };";
    assert_layouts("aarch64", record, "8/32: 0", "32/32: 0");
    assert_layouts("aarch64", &format!("#pragma pack(16)\n{record}"), "32/32: 0", "32/32: 0");
}

#[test]
fn an_empty_union_is_as_large_as_its_alignment() {
    assert_layouts("x86_64", "union t { short rest[]; };", "2/2: 0", "4/2: 0");
}

#[test]
fn an_array_of_over_aligned_elements_is_not_padded() {
    let source = "typedef __declspec(align(8)) short spaced; struct t { spaced three[3]; char after; };";
    assert_eq!(show("x86_64-pc-windows-msvc", source).succeeds().layout("t"), "8/8: 0 6");
}

#[test]
fn msvc_has_its_own_macros_and_none_of_gccs() {
    let source = "#include <stdint.h>\n#include <stddef.h>\n#if _MSC_VER != 1928 || defined __GNUC__ || defined __SIZE_TYPE__\n#error\n#endif\n\
                  struct t { char a; int_fast16_t b; wchar_t c; uintptr_t d; max_align_t e; enum { BIG = 0x100000001 } f; };";
    assert_eq!(show("i686-pc-windows-msvc", source).succeeds().layout("t"), "32/8: 0 4 8 12 16 24");
}
