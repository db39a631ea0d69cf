//! A binary as it lies in memory: its sections, its variables, and its addresses.

use std::ops::Range;

use serde::Serialize;

use crate::{Field, Location, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum ImageFormat {
    #[serde(rename = "elf")]
    Elf,
    #[serde(rename = "pe")]
    Pe,
    #[serde(rename = "mach-o")]
    MachO,
}

/// How a loader maps a file. All is in bytes, and addresses are those of an image loaded at `base`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub format: ImageFormat,
    pub base: u64,
    pub sections: Vec<Section>,
    /// Empty for a file that is not linked yet.
    pub mappings: Vec<Mapping>,
}

/// A section that is loaded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Section {
    pub name: Text,
    pub address: u64,
    pub size: u64,
    /// `None` if it has no bytes in the file.
    pub offset: Option<u64>,
    pub file_size: u64,
    /// What its address is a multiple of.
    pub align: u64,
    /// PE's `FileAlignment`; else the section's own alignment, which its offset keeps too.
    pub file_align: u64,
    /// Whether it only sizes each thread's copy, and shares its addresses with the sections after it.
    pub takes_no_room: bool,
}

impl Section {
    pub fn holds(&self, address: u64) -> bool {
        address.checked_sub(self.address).is_some_and(|within| within < self.size)
    }
}

/// A stretch that the loader maps as one. Its first `file_size` bytes come from the file, and the rest are zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mapping {
    /// Such as `section .text`, `segment 2` or `the headers`.
    pub title: String,
    pub address: u64,
    pub size: u64,
    pub offset: u64,
    pub file_size: u64,
    /// What its address is a multiple of; Mach-O does not say.
    pub align: Option<u64>,
    /// The offset as the header gives it, where the loader rounds that down.
    pub rounded_from: Option<u64>,
}

/// One of the three ways to name a byte of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    Virtual(u64),
    /// From the image's base.
    Relative(u64),
    /// In the file.
    Offset(u64),
}

/// A byte of an image, by all its names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub asked: Address,
    /// Where the image is loaded.
    pub base: u64,
    pub va: u64,
    pub rva: u64,
    pub offset: Option<u64>,
    pub mapping: Mapping,
    /// How far into `mapping` it is.
    pub within: u64,
    pub section: Option<Text>,
    pub variable: Option<VariableAt>,
}

/// The variable that holds a byte.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariableAt {
    pub global: Global,
    /// How far into it the byte is.
    pub within: u64,
    /// Empty where its type is not known, or has no parts.
    pub parts: Vec<Part>,
}

/// The innermost member or element that holds a byte, or the padding that does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// Such as `header.flags[2]`. For padding, the path of the record that it is in.
    pub path: String,
    /// `None` for padding.
    pub type_name: Option<Text>,
    /// From the start of the outermost record or variable.
    pub bits: Range<u64>,
    /// False where the binary only settles that the member lies somewhere in `bits`.
    pub is_certain: bool,
}

/// The variables of one section, in address order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SectionGlobals {
    /// The member of an archive that has the section.
    pub object: Option<Text>,
    pub section: Section,
    /// False in an object file, and for what each thread has a copy of.
    pub has_final_address: bool,
    /// The size of a cache line; zero if there is no cache, or if linking may yet move the section within a line.
    pub cache_line: u64,
    pub globals: Vec<Global>,
}

/// A variable with static storage.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Global {
    pub name: Text,
    /// Its name in the symbol table, where that is another.
    pub symbol: Option<Text>,
    /// The function that it is local to.
    pub function: Option<Text>,
    pub address: u64,
    pub size: u64,
    /// Whether `size` is only the distance to whatever comes next.
    pub size_is_bound: bool,
    /// Its alignment, if the compiler recorded it.
    pub align: Option<u32>,
    /// Its type, as if it were a record's first member.
    pub value: Option<Field>,
    pub location: Option<Location>,
}

impl Global {
    pub fn end(&self) -> u64 {
        self.address.saturating_add(self.size)
    }
}
