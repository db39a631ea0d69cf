//! `addr` on PE files that are written here byte by byte, since no linker makes the odd ones.

use serde_json::{Value, json};

use crate::{Run, run};

struct Pe {
    is_64: bool,
    subsystem: u16,
    /// In memory, and in the file.
    aligns: [u32; 2],
    /// Name; virtual size, RVA, raw size and raw pointer.
    sections: &'static [(&'static str, [u32; 4])],
}

const WINDOWS: Pe = Pe {
    is_64: false,
    subsystem: 3,
    aligns: [0x1000, 0x200],
    sections: &[
        (".text", [0x21000, 0x1000, 0x21000, 0x400]),
        (".rdata", [0x1800, 0x22000, 0x1800, 0x21400]),
        (".data", [0x5000, 0x24000, 0x1000, 0x22c00]),
        ("nosize", [0, 0x29000, 0x200, 0x23c00]),
        ("odd", [0x200, 0x2a000, 0x200, 0x23e10]),
    ],
};

impl Pe {
    fn bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; 0x25000];
        let mut put = |at: usize, value: &[u8]| bytes[at..at + value.len()].copy_from_slice(value);
        let (optional, optional_size) = (0x58, if self.is_64 { 0xf0u16 } else { 0xe0 });
        put(0, b"MZ");
        put(0x3c, &[0x40]);
        put(0x40, if self.is_64 { b"PE\0\0\x64\x86" } else { b"PE\0\0\x4c\x01" });
        put(0x46, &[self.sections.len() as u8]);
        put(0x54, &optional_size.to_le_bytes());
        put(optional, if self.is_64 { b"\x0b\x02" } else { b"\x0b\x01" });
        match self.is_64 {
            true => put(optional + 24, &0x1_4000_0000u64.to_le_bytes()),
            false => put(optional + 28, &0x40_0000u32.to_le_bytes()),
        }
        let end =
            self.sections.iter().map(|(_, [size, rva, raw_size, _])| rva + size.max(raw_size)).max().unwrap();
        for (at, number) in [(32, self.aligns[0]), (36, self.aligns[1]), (56, end), (60, 0x240)] {
            put(optional + at, &number.to_le_bytes());
        }
        put(optional + 68, &self.subsystem.to_le_bytes());
        for (index, (name, numbers)) in self.sections.iter().enumerate() {
            let at = optional + usize::from(optional_size) + 40 * index;
            put(at, name.as_bytes());
            put(at + 8, numbers.map(u32::to_le_bytes).as_flattened());
        }
        bytes
    }

    fn addr(&self, arguments: &str) -> Run {
        run(
            &[vec!["addr", "-", "--format", "json"], arguments.split_whitespace().collect()].concat(),
            self.bytes(),
        )
    }

    /// The VA, the RVA, the offset and the section.
    fn place(&self, arguments: &str) -> Value {
        let place = self.addr(arguments).succeeds().json();
        ["va", "rva", "offset", "section"].iter().map(|&key| place[key].clone()).collect()
    }
}

/// A row of the textbook.
#[test]
fn any_of_the_three_gives_the_others() {
    for asked in [
        "--va 0x424D8C",
        "--va 424D8Ch",
        "--va 4345228",
        "--va 0x0042`4d8c",
        "--rva 0x24D8C",
        "--offset 0x2398C",
    ] {
        assert_eq!(WINDOWS.place(asked), json!([0x424D8C, 0x24D8C, 0x2398C, ".data"]), "{asked}");
    }
    assert_eq!(
        WINDOWS.place("--va 0x10024D8C --base 0x10000000"),
        json!([0x1002_4D8C, 0x24D8C, 0x2398C, ".data"])
    );
    assert_eq!(
        Pe { is_64: true, ..WINDOWS }.place("--rva 0x1000"),
        json!([0x1_4000_1000u64, 0x1000, 0x400, ".text"])
    );
}

#[test]
fn the_loader_s_rules_hold() {
    let offset_and_section =
        |rva: u32| json!(WINDOWS.place(&format!("--rva {rva}")).as_array().unwrap()[2..]);
    assert_eq!(offset_and_section(0x3c), json!([0x3c, null]));
    assert_eq!(offset_and_section(0x800), json!([null, null]));
    // A section's end is the next one's start, or padding.
    assert_eq!(offset_and_section(0x21fff), json!([0x213ff, ".text"]));
    assert_eq!(offset_and_section(0x22000), json!([0x21400, ".rdata"]));
    assert_eq!(offset_and_section(0x23800), json!([null, null]));
    assert_eq!(offset_and_section(0x24fff), json!([0x23bff, ".data"]));
    assert_eq!(offset_and_section(0x25000), json!([null, ".data"]));
    assert_eq!(offset_and_section(0x291ff), json!([0x23dff, "nosize"]));
    assert_eq!(offset_and_section(0x2a004), json!([0x23e04, "odd"]));
}

#[test]
fn a_raw_pointer_is_not_rounded_in_a_low_alignment_or_uefi_image() {
    let low = Pe { aligns: [0x20, 0x20], sections: &[(".text", [0x100, 0x260, 0x100, 0x260])], ..WINDOWS };
    assert_eq!(low.place("--rva 0x264")[2], 0x264);
    assert_eq!(Pe { subsystem: 10, ..WINDOWS }.place("--rva 0x2a004")[2], 0x23e14);
}

#[test]
fn what_is_outside_the_image_is_an_error() {
    WINDOWS.addr("--va 0x3fffff").fails_with("outside the image, which runs from 0x400000 up to 0x42B000");
    WINDOWS.addr("--rva 0x2b000").fails_with("outside the image");
    WINDOWS.addr("--offset 0x24f00").fails_with("in no part of the file that is loaded");
    WINDOWS.addr("--va 424D8C").fails_with("write 0x424D8C");
    WINDOWS.addr("--va 1 --rva 1").fails_with("cannot be used with");
    run(&["addr", "-"], "int x;").fails_with("is not an ELF, PE or Mach-O file");
}

#[test]
fn with_no_address_the_sections_are_listed() {
    let table = WINDOWS.addr("").succeeds().json();
    let expected = json!({ "name": ".data", "va": 0x424000, "rva": 0x24000, "size": 0x5000, "offset": 0x22c00,
        "file_size": 0x1000, "align": 0x1000, "file_align": 0x200 });
    assert_eq!(table["sections"][2], expected);
}

#[test]
fn offset_names_every_member_at_a_byte() {
    let source =
        "struct S { char c; struct { short a[2][3]; } in[2]; union { int i; char b; }; char x : 3, y : 6; };";
    let at = |offset: &str| crate::show_with(crate::LINUX, source, &["--type", "S", "--offset", offset]);
    let paths = |offset: &str| {
        let record = at(offset).succeeds().record("S");
        json!([
            record["members"].as_array().unwrap().iter().map(|member| &member["path"]).collect::<Vec<_>>(),
            record["padding"]
        ])
    };
    assert_eq!(paths("1"), json!([[], true]));
    assert_eq!(paths("23"), json!([["in[1].a[1][1]"], false]));
    assert_eq!(paths("28"), json!([["i", "b"], false]));
    assert_eq!(paths("0x1D"), json!([["i"], false]));
    assert_eq!(paths("32"), json!([["x"], false]));
    at("36").fails_with("byte 36 is outside struct S, whose size is 36");
}
