//! The `targets` command's output.

use std::io::{self, Write};

use padmap_abi::{Scalar, Target, TypeLayout, Version};
use serde::Serialize;

use crate::json::write_value;
use crate::paint::Canvas;

#[derive(Serialize)]
struct Sized {
    size: u64,
    align: u32,
}

#[derive(Serialize)]
struct Row {
    target: String,
    triple: &'static str,
    compiler: &'static str,
    version: String,
    default: bool,
    checked: bool,
    endian: &'static str,
    char_signed: bool,
    cache_line: Option<u32>,
    short_enums: bool,
    bit_fields: &'static str,
    short: Sized,
    int: Sized,
    long: Sized,
    long_long: Sized,
    pointer: Sized,
    double: Sized,
    long_double: Sized,
    wchar_t: Sized,
}

impl Row {
    fn new(target: &Target) -> Self {
        let sized = |layout: TypeLayout| Sized { size: layout.size, align: target.align_of(layout) };
        let scalar = |scalar| sized(target.scalar(scalar));
        let (platform, abi, Version { major, minor, .. }) = (target.platform, &target.abi, target.version);
        Self {
            target: target.to_string(),
            triple: platform.triple,
            compiler: target.compiler.name(),
            version: format!("{major}.{minor}"),
            default: platform.compilers[0].0 == target.compiler,
            checked: platform.checked && target.has_checked_version(),
            endian: abi.endian.name(),
            char_signed: abi.char_is_signed,
            cache_line: Some(platform.cache_line).filter(|&size| size != 0),
            short_enums: abi.short_enums,
            bit_fields: if abi.microsoft || abi.ms_bitfields { "microsoft" } else { "system-v" },
            short: scalar(Scalar::Short),
            int: scalar(Scalar::Int),
            long: scalar(Scalar::Long),
            long_long: scalar(Scalar::LongLong),
            pointer: sized(target.pointer()),
            double: scalar(Scalar::Double),
            long_double: scalar(Scalar::LongDouble),
            wchar_t: scalar(abi.wchar),
        }
    }

    fn cells(self) -> Vec<String> {
        let sizes =
            [self.int, self.long, self.long_long, self.pointer, self.double, self.long_double, self.wchar_t]
                .map(
                    |Sized { size, align }| {
                        if size == u64::from(align) { size.to_string() } else { format!("{size}/{align}") }
                    },
                );
        let notes = [
            (!self.checked, "not checked against a compiler"),
            (!self.char_signed, "unsigned char"),
            (self.short_enums, "short enums"),
            (self.bit_fields == "microsoft", "Microsoft bit-fields"),
        ];
        let notes: Vec<_> = notes.iter().filter(|(holds, _)| *holds).map(|(_, note)| *note).collect();
        let name = format!("{}{}", self.target, if self.default { " *" } else { "" });
        let cache_line = self.cache_line.map_or("-".to_owned(), |size| size.to_string());
        [name, self.version, self.endian.to_owned()]
            .into_iter()
            .chain(sizes)
            .chain([cache_line, notes.join(", ")])
            .collect()
    }
}

pub fn write_targets_text(targets: &[Target], color: bool, out: &mut dyn Write) -> io::Result<()> {
    let heading = [
        "target", "version", "endian", "int", "long", "llong", "ptr", "double", "ldouble", "wchar", "line",
        "notes",
    ];
    let mut rows = vec![heading.map(str::to_owned).to_vec()];
    rows.extend(targets.iter().map(|target| Row::new(target).cells()));
    let mut canvas = Canvas::new(color);
    canvas.table(&rows);
    canvas.put("\nSizes are in bytes, with the alignment after a slash where it differs. * marks a triple's default compiler.\n");
    out.write_all(canvas.text.as_bytes())
}

pub fn write_targets_json(targets: &[Target], out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document {
        targets: Vec<Row>,
    }
    write_value(&Document { targets: targets.iter().map(Row::new).collect() }, out)
}
